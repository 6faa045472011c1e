"""Dry runs of a pipeline's models, each on empty stand-ins for its parents. No table need exist."""

import tempfile
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from latehits.cli.doctor.bigquery import BigQueryEngine
from latehits.cli.doctor.duckdb import DuckDBEngine
from latehits.cli.doctor.finding import Finding
from latehits.dates import DateRange
from latehits.errors import LatehitsError
from latehits.facts import Facts
from latehits.pipeline import Pipeline
from latehits.plan.batches import Batch
from latehits.plan.graph import Model
from latehits.plan.plan import Plan
from latehits.plan.planning import plan_batch
from latehits.plan.request import Request
from latehits.plan.state import State
from latehits.run.plan_var import dbt_vars
from latehits.shards import Shard
from latehits.timeline import Timeline

Engine = BigQueryEngine | DuckDBEngine


def rehearse(pipeline: Pipeline, engine: Engine, newest: Mapping[str, Shard]) -> Iterator[Finding]:
    """`newest` maps the id of each property to its newest shard."""
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if not pipeline.project.is_compiled:
            project = replace(pipeline.project, compiled_dir=scratch / "compiled")
            try:
                project.compile()
            except LatehitsError as error:
                yield Finding("fail", f"{pipeline.name} staging", str(error))
                return
            pipeline = replace(pipeline, project=project)
        yield from _Rehearsal(pipeline, engine, _first_load(pipeline, newest), scratch).findings()


class _Rehearsal:
    def __init__(self, pipeline: Pipeline, engine: Engine, plan: Plan, scratch: Path) -> None:
        self.pipeline, self.engine, self.plan, self.scratch = pipeline, engine, plan, scratch
        self.models = [each for each in plan.models if each.shape != "seed"]
        # By model, a query with its columns and no row. latehits' own seeds hold only text.
        self.stand_ins = {
            each.name: "select " + ", ".join(f"'' as {column}" for column in each.columns)
            for each in plan.graph.models.values()
            if each.shape == "seed" and not each.is_custom
        }

    def findings(self) -> Iterator[Finding]:
        name, graph = self.pipeline.name, self.plan.graph
        staging = [n for n in graph.readers if not graph.models[n].parents]
        try:
            sql = self._compiled()
            for each in staging:
                self._dry_run(graph.models[each], sql[each])
        except LatehitsError as error:
            yield Finding("fail", f"{name} staging", str(error))
            return
        accepts = f"{self.engine.name} accepts"
        yield Finding(
            "ok", f"{name} staging", f"{accepts} {', '.join(staging)} for the newest day."
        )

        later, refused = [each for each in self.models if each.name not in staging], []
        for model in later:
            if model.name in sql and all(parent in self.stand_ins for parent in model.parents):
                try:
                    self._dry_run(model, sql[model.name])
                except LatehitsError as error:
                    refused.append(model.name)
                    yield Finding("fail", f"{name} models", f"{model.name}: {error}")
        untried = [each.name for each in later if each.name not in {*self.stand_ins, *refused}]
        if not refused:
            text = f"{accepts} {len(later) - len(untried)} of the {len(later)} later models."
            rest = f" Only a build can try {', '.join(untried)}." * bool(untried)
            yield Finding("note" if untried else "ok", f"{name} models", text + rest)

    def _compiled(self) -> Mapping[str, str]:
        """A custom model may query tables to compile, or read some that this cannot see."""
        wanted = [
            each
            for each in self.models
            if not (each.is_direct or each.is_volatile or each.outside_tables)
        ]
        try:
            return self._compile(wanted)
        except LatehitsError:
            if not any(each.is_custom for each in wanted):
                raise
            return self._compile([each for each in wanted if not each.is_custom])

    def _compile(self, models: Collection[Model]) -> Mapping[str, str]:
        from latehits.project.runner import run_command

        arguments = ["compile", "--log-level", "none", "--indirect-selection", "empty"]
        compiled = run_command(
            self.pipeline.project,
            [*arguments, "--select", *(f"file:{each.file_name}" for each in models)],
            run_vars=dbt_vars(self.plan),
            credentials=self.engine.compile_credentials(self.scratch),
            target=self.scratch / "target",
        )
        if not compiled.success:
            said = " ".join(compiled.error.split())
            raise LatehitsError(f"A run would fail on the newest day. dbt says: {said}")
        return compiled.sql

    def _dry_run(self, model: Model, sql: str) -> None:
        # Each goes by its table's name, since people's SQL qualifies columns by it.
        parents = [self.plan.graph.models[name] for name in model.parents]
        for parent in parents:
            sql = sql.replace(str(parent.relation), parent.table)
        if parents:
            named = ", ".join(f"{each.table} as ({self.stand_ins[each.name]})" for each in parents)
            sql = f"with {named} select * from ({sql}\n) as model_rows"
        self.stand_ins[model.name] = self.engine.dry_run(model.name, sql, self.scratch)


def _first_load(pipeline: Pipeline, newest: Mapping[str, Shard]) -> Plan:
    """Of those shards into an empty warehouse, so that compiling it needs no query."""
    listed = [
        Timeline(each, {shard.day: shard}, DateRange(shard.day, shard.day), datetime.now(UTC))
        for each in pipeline.properties
        for shard in [newest[each.id]]
    ]
    days, graph = {shard.day for shard in newest.values()}, pipeline.graph.as_stored([])
    batch = Batch(Request(DateRange.spanning(days)), days)
    return plan_batch(State(graph, listed, Facts(), []), batch, dict.fromkeys(graph.models, days))
