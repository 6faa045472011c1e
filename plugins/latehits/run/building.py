"""Has dbt build and test a plan: as drafts where it can, and in place where it must."""

import logging
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date

from latehits.facts import Erased
from latehits.ledger.store import table_of
from latehits.pipeline import Pipeline
from latehits.plan.graph import DataTest, Graph, Model, Place
from latehits.plan.plan import Plan
from latehits.plan.planning import plan_batch
from latehits.project.outcome import Failure, NodeResult, Outcome
from latehits.run.drafts import Drafts
from latehits.run.outcome import unreadable
from latehits.run.plan_var import dbt_vars
from latehits.run.publishing import next_number
from latehits.shards import fingerprint_of
from latehits.warehouses.base import on_dates

dbt_log = logging.getLogger("latehits.dbt")
OnResult = Callable[[str, NodeResult], None]
_REUSED = NodeResult("success", "Drafted by the attempt before.", 0, 0)


class Building:
    def __init__(
        self,
        pipeline: Pipeline,
        run_id: str,
        labels: Mapping[str, str],
        plan: Plan,
        *,
        is_preview: bool = False,
    ) -> None:
        self.pipeline, self.run_id, self.warehouse = pipeline, run_id, pipeline.warehouse
        self.outcome = Outcome({})
        attempt = fingerprint_of(run_id, next_number(plan.state))[:8]
        self.drafts = Drafts(plan, pipeline.name, attempt, self.warehouse)
        tables = Counter(e.reader for shard, e in plan.reading if not (shard.lines or shard.query))
        self.warehouse.refuse_too_large(
            written=sum(each.shape != "view" for each in self.drafts.models),
            read=max(tables.values(), default=0),
        )
        self._labels, self._is_preview = labels, is_preview
        self._on_result: OnResult | None = None
        self._attempted: list[str] = []
        self._tests: dict[str, DataTest] = {}
        self._tested_graph = Graph(plan.graph.models.values(), ())
        # Days that a person has named are built whole or not at all. Other runs pass these over.
        batch = plan.batch
        faults = unreadable(batch.request, plan.state) if batch.request.is_forced else []
        self._unreadable = list(dict.fromkeys(fault for day, fault in faults if day in batch.days))

    @property
    def plan(self) -> Plan:
        return self.drafts.plan

    @property
    def failures(self) -> list[Failure]:
        return self._unreadable or self.outcome.failures(self._tested_graph, self._attempted)

    @property
    def is_stopped(self) -> bool:
        """Whether a model of latehits' own has failed, so that nothing may be published."""
        models = self.plan.graph.models
        return bool(self._unreadable) or not all(models[n].fails_alone for n in self._failed)

    @property
    def held_back(self) -> set[str]:
        """What has failed, and what depends on it."""
        return set(self.plan.graph.downstream(self._failed))

    @property
    def publishable(self) -> list[Model]:
        built = set() if self.is_stopped else set(self._attempted) - self.held_back
        return [each for each in self.plan.models if each.name in built]

    def draft_and_audit(self, on_result: OnResult | None = None) -> None:
        """A model that lists dates makes the plan grow."""
        self._on_result = on_result
        if self.is_stopped or not self.drafts.models:
            return
        done = self._drafts_to_reuse()
        while True:
            plan, tables = self.plan, self.drafts.tables
            waiting = plan.graph.downstream([each.name for each in plan.unlisted])
            ready = [each for each in self.drafts.models if each.name not in waiting]
            todo = [each for each in ready if tables[each.name] not in done]
            for each in ready:
                if each not in todo and each.name not in self._attempted:
                    self._note([each], [], Outcome({each.name: _REUSED}))
            direct = {each.name for each in plan.models} - set(tables)
            tests = [
                each
                for each in plan.tests
                if not {*waiting, *direct}.intersection(each.models)
                if each.name not in self._tests or any(m.name in each.models for m in todo)
            ]
            self._run_dbt(todo, tests, self.drafts)
            done |= {tables[each.name] for each in todo}
            if self.is_stopped:
                return
            listed = {m.name: self._listed_dates(m) for m in plan.models if m.dates_listed_by}
            if listed == plan.listed_dates:
                return
            self.drafts = replace(self.drafts, plan=plan_batch(plan.state, plan.batch, listed))

    def write_in_place(self) -> list[Model]:
        """Builds the models that cannot be drafted, on what is published. Returns them."""
        skipped = {*self.drafts.tables, *self.held_back}
        models = [each for each in self.plan.models if each.name not in skipped]
        if self.is_stopped or not models:
            return []
        held_back = self.held_back
        tests = [
            each
            for each in self.plan.tests
            if each.name not in self._tests and not held_back.intersection(each.models)
        ]
        self._run_dbt(models, tests, None)
        return models

    def run_aside(self, test: DataTest) -> str | None:
        """Runs a test that is no part of the audit on the drafts. Returns its error."""
        outcome = self._ask_dbt([], [test], self.drafts)
        result = outcome.results.get(test.name)
        return result.message if result and result.status == "error" else outcome.error

    def relation(self, model: Model) -> str:
        """Where the rows that this attempt wrote are, until they are published."""
        draft = self.drafts.tables.get(model.name)
        return self.warehouse.quoted(draft) if draft else str(model.relation)

    def query_of_view(self, view: Model) -> str:
        """As drafted, but reading its parents where they will be published."""
        sql, warehouse = self.outcome.results[view.name].sql, self.warehouse
        for parent in (self.plan.graph.models[name] for name in view.parents):
            read = self.drafts.views.get(parent.name, parent.place)
            sql = sql.replace(warehouse.quoted(read), warehouse.quoted_in_view(parent.place))
        return sql

    @property
    def failed_drafts(self) -> list[Place]:
        """A retry of this run takes up the others."""
        return [place for name, place in self.drafts.tables.items() if name not in self._passed]

    def present(self) -> dict[Place, bool]:
        """What the warehouse has, and whether each is a view."""
        schemas = {self.warehouse.work_schema, *(m.schema for m in self.plan.graph.models.values())}
        return self.warehouse.tables(schemas)

    @property
    def _passed(self) -> list[str]:
        return self.outcome.rebuilt(self._tested_graph, self._attempted)

    @property
    def _failed(self) -> set[str]:
        return set(self._attempted).difference(self._passed) | {f.model for f in self.failures}

    def _drafts_to_reuse(self) -> set[Place]:
        """Those that an earlier try of this very run left. Any others are abandoned."""
        drafts, graph, present = self.drafts, self.plan.graph, self.present()
        self.warehouse.drop(drafts.leftovers(present, of_this_attempt=False))
        unsure = graph.downstream(
            [
                model.name
                for model in drafts.models
                if model.is_volatile
                or model.shape == "view"
                or drafts.tables[model.name] not in present
                or drafts.views.get(model.name, drafts.tables[model.name]) not in present
            ]
        )
        return {place for name, place in drafts.tables.items() if name not in unsure}

    def _listed_dates(self, model: Model) -> set[date]:
        lister = self.plan.graph.models[str(model.dates_listed_by)]
        arrivals = on_dates(str(lister.date_column), self.plan.targets[model.name])
        rows = self.warehouse.query(
            f"select distinct {model.date_column} from {self.relation(lister)} where {arrivals}"
        )
        return {row[str(model.date_column)] for row in rows}

    def _run_dbt(
        self, models: Sequence[Model], tests: Sequence[DataTest], drafts: Drafts | None
    ) -> None:
        if models or tests:
            self._note(models, tests, self._ask_dbt(models, tests, drafts))

    def _ask_dbt(
        self, models: Sequence[Model], tests: Sequence[DataTest], drafts: Drafts | None
    ) -> Outcome:
        aside = dict(drafts.tables) if drafts else {}
        if self._is_preview:
            aside |= {each.name: self.drafts.failures_of(each) for each in tests}
        erasures = self.warehouse.place_of(table_of(Erased))
        run_vars = dbt_vars(self.plan, drafts, erasures) | {"latehits_run": self._labels}
        self.warehouse.let_go()
        try:
            return self.pipeline.build(
                self.pipeline.project,
                models,
                tests,
                run_vars=run_vars,
                credentials=self.warehouse.dbt_credentials(),
                on_log=dbt_log.info,
                on_result=self._on_result,
                aside=aside,
            )
        except BaseException:
            self.warehouse.cancel_jobs(self._labels)
            raise

    def _note(self, models: Sequence[Model], tests: Sequence[DataTest], outcome: Outcome) -> None:
        again = {each.name for each in models} | {each.name for each in tests}
        earlier = {name: each for name, each in self.outcome.results.items() if name not in again}
        self.outcome = Outcome(earlier | dict(outcome.results), outcome.error or self.outcome.error)
        self._attempted += [each.name for each in models if each.name not in self._attempted]
        self._tests |= {each.name: each for each in tests}
        self._tested_graph = Graph(self.plan.graph.models.values(), self._tests.values())
