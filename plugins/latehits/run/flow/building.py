"""Has dbt build and test a plan: as drafts where it can, and in place where it must."""

import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import date

from latehits.pipeline import Pipeline
from latehits.plan.graph import DataTest, Graph, Model, Place
from latehits.plan.plan import Plan
from latehits.plan.planning import plan_batch
from latehits.project.outcome import Failure, NodeResult, Outcome
from latehits.run.flow.drafts import Drafts
from latehits.run.flow.plan_var import dbt_vars
from latehits.run.flow.run import Run
from latehits.shards import fingerprint_of
from latehits.warehouses.base import on_dates

dbt_log = logging.getLogger("latehits.dbt")
_REUSED = NodeResult("success", "Drafted by the attempt before.", 0, 0)


class Building:
    """One attempt at one plan. `number` is the publication that it is meant to become."""

    def __init__(
        self,
        pipeline: Pipeline,
        run: Run,
        plan: Plan,
        number: int,
        *,
        stores_failures_aside: bool = False,
    ) -> None:
        self.pipeline, self.run, self.warehouse = pipeline, run, pipeline.warehouse
        self.outcome = Outcome({})
        # Hears of each model and test as it ends.
        self.on_result: Callable[[str, NodeResult], None] | None = None
        is_drafting = any(not model.is_direct for model in plan.graph.models.values())
        self.drafts = Drafts(
            plan,
            pipeline.name,
            fingerprint_of(run.id, number)[:8],
            self.warehouse.work_schema() if is_drafting else "",
            self.warehouse.renames_drafts,
        )
        self._stores_failures_aside = stores_failures_aside
        self._attempted: list[str] = []
        self._tests: dict[str, DataTest] = {}

    @property
    def plan(self) -> Plan:
        return self.drafts.plan

    @property
    def failures(self) -> list[Failure]:
        return self.outcome.failures(self._tested_graph, self._attempted)

    @property
    def is_stopped(self) -> bool:
        """Whether a model of latehits' own has failed, so that nothing may be published."""
        models = self.plan.graph.models
        return any(not (models[name].is_custom or models[name].is_direct) for name in self._failed)

    @property
    def held_back(self) -> set[str]:
        """What has failed, and what depends on it."""
        return set(self.plan.graph.downstream(self._failed))

    def draft(self) -> None:
        """Builds the drafts and audits them. A model that lists dates makes the plan grow."""
        if not self.drafts.models:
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
            self.drafts = replace(self.drafts, plan=plan_batch(plan.inventory, plan.order, listed))

    def write_in_place(self) -> list[Model]:
        """Builds the models that cannot be drafted, on what is published. Returns them."""
        skipped = {*self.drafts.tables, *self.held_back}
        models = [each for each in self.plan.models if each.name not in skipped]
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

    @property
    def failed_drafts(self) -> list[Place]:
        """A retry of this run takes up the others."""
        return [place for name, place in self.drafts.tables.items() if name not in self._passed]

    def present(self) -> Collection[Place]:
        schemas = {self.drafts.work_schema, *(m.schema for m in self.plan.graph.models.values())}
        return self.warehouse.tables(schemas)

    @property
    def _passed(self) -> list[str]:
        return self.outcome.rebuilt(self._tested_graph, self._attempted)

    @property
    def _failed(self) -> set[str]:
        return set(self._attempted).difference(self._passed) | {f.model for f in self.failures}

    @property
    def _tested_graph(self) -> Graph:
        return Graph(self.plan.graph.models.values(), self._tests.values())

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
        if self._stores_failures_aside:
            aside |= {each.name: self.drafts.failures_of(each) for each in tests}
        labels = self.run.labels(self.pipeline.name)
        self.warehouse.let_go()
        try:
            return self.pipeline.build(
                self.pipeline.project,
                models,
                tests,
                run_vars={**dbt_vars(self.plan, drafts), "latehits_run": labels},
                credentials=self.warehouse.dbt_credentials(),
                on_log=dbt_log.info,
                on_result=self.on_result,
                aside=aside,
            )
        except BaseException:
            self.warehouse.cancel_jobs(labels)
            raise

    def _note(self, models: Sequence[Model], tests: Sequence[DataTest], outcome: Outcome) -> None:
        again = {each.name for each in models} | {each.name for each in tests}
        earlier = {name: each for name, each in self.outcome.results.items() if name not in again}
        self.outcome = Outcome(earlier | dict(outcome.results), outcome.error or self.outcome.error)
        self._attempted += [each.name for each in models if each.name not in self._attempted]
        self._tests |= {each.name: each for each in tests}
