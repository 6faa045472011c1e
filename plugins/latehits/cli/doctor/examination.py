"""The order of the checks. One is left out when an earlier failure would only repeat in it."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from functools import partial

from latehits.airflow.google import HookIdentity
from latehits.builtin.pipelines import builtin_pipeline
from latehits.cli.console import say
from latehits.cli.doctor.airflow import UNSEEN, alert_routes, connections_at_hand
from latehits.cli.doctor.bigquery import BigQueryEngine
from latehits.cli.doctor.duckdb import DuckDBEngine
from latehits.cli.doctor.finding import Finding, check
from latehits.cli.doctor.rehearsal import Engine, rehearse
from latehits.cli.options import Target
from latehits.errors import LatehitsError
from latehits.explain.advice import advice_from, recent_days
from latehits.explain.tables import Tables
from latehits.facts import DayRow
from latehits.pipeline import Pipeline
from latehits.settings import Settings
from latehits.settings.engines import BigQuerySettings
from latehits.settings.layout import HasLayout
from latehits.shards import Shard
from latehits.timeline import Property
from latehits.warehouses.base import Warehouse
from latehits.warehouses.bigquery import BigQueryWarehouse, Identity, SettingsIdentity
from latehits.warehouses.duckdb import DuckDBWarehouse

_MARKS = {"ok": ("ok", None), "note": ("note", "yellow"), "fail": ("FAIL", "red")}


def run_doctor(target: Target, *, pays_for_advice: bool) -> None:
    failures = 0
    for finding in examine(target.settings, target.names, pays_for_advice):
        mark, style = _MARKS[finding.level]
        say(f"{mark:5} {finding.subject + ':':20} {finding.text}", style)
        failures += finding.level == "fail"
    if failures:
        raise LatehitsError(f"{failures} check(s) failed. Fix them, and run this again.")
    say("All is well.", "green")


def examine(
    settings: Settings, names: Sequence[str], pays_for_advice: bool = False
) -> Iterator[Finding]:
    """Raises `BadInput`, before any finding, if the settings do not add up to these pipelines."""
    for name in names:
        builtin_pipeline(name, settings)
    engine_name = "BigQuery" if settings.bigquery else "DuckDB"
    yield Finding("ok", "settings", f"Valid, for {' and '.join(names)} on {engine_name}.")
    with connections_at_hand() as has_database:
        identity = None
        if settings.bigquery:
            identity = yield from _identity(settings.bigquery, has_database)
        pipelines = [builtin_pipeline(name, settings, identity) for name in names]
        for pipeline in pipelines:
            yield from check(f"{pipeline.name} manifest", partial(_manifest, pipeline))
        engine = _engine(pipelines[0].warehouse)
        if engine.name == "DuckDB" or (yield from engine.sign_in()):
            is_writable = yield from check("warehouse", engine.look_at_warehouse)
            for pipeline in pipelines:
                yield from _pipeline(pipeline, engine, is_writable)
                if pipeline.name == "ga4" and is_writable and pipeline.project.is_compiled:
                    yield from _advice(pipeline, settings, pays_for_advice)
        yield alert_routes(settings.alerts, names, has_database)


def _identity(settings: BigQuerySettings, has_database: bool) -> Generator[Finding, None, Identity]:
    """The DAGs' identity if it can be had here, else the command line's."""
    from latehits.airflow.connections import in_airflow

    name = settings.connection
    own = f"the key {settings.key_file}" if settings.key_file else "default credentials"
    if name and in_airflow(name):
        text = f"Checking as the connection {name}, which the DAGs use. Commands use {own}."
        yield Finding("ok", "identity", text)
        return HookIdentity(settings)
    if name:
        text = f"Checking with {own}: found no connection {name}, which the DAGs need."
        fix = "Add it, with the type Google Cloud." if has_database else UNSEEN
        yield Finding("fail" if has_database else "note", "identity", f"{text} {fix}")
    else:
        acting = f", acting as {settings.impersonate}" if settings.impersonate else ""
        yield Finding("ok", "identity", f"The DAGs, commands and dbt use {own}{acting}.")
    return SettingsIdentity(settings)


def _manifest(pipeline: Pipeline) -> str:
    graph = pipeline.graph
    return f"Compiled and current: {len(graph.models)} models, {len(graph.tests)} tests."


def _engine(warehouse: Warehouse) -> Engine:
    if isinstance(warehouse, BigQueryWarehouse):
        return BigQueryEngine(warehouse)
    assert isinstance(warehouse, DuckDBWarehouse)
    return DuckDBEngine(warehouse)


def _pipeline(pipeline: Pipeline, engine: Engine, is_writable: bool) -> Iterator[Finding]:
    newest: dict[str, Shard] = {}

    def look_at(owner: Property) -> str:
        text, shard = engine.look_at(owner.source)
        if not shard:
            raise LatehitsError(f"{text} Check the location, and that the export has begun.")
        newest[owner.id] = shard
        return text

    for each in pipeline.properties:
        yield from check(f"{pipeline.name} source", partial(look_at, each))
        if isinstance(each.source, HasLayout) and each.id in newest:
            yield from check(f"{pipeline.name} columns", partial(_columns, each.source))
    if not (
        is_writable and (yield from check(f"{pipeline.name} ledger", partial(_ledger, pipeline)))
    ):
        return
    if len(newest) == len(pipeline.properties):
        yield from rehearse(pipeline, engine, newest)
        if pipeline.project.is_compiled:
            yield from engine.look_ahead(pipeline)


def _advice(pipeline: Pipeline, settings: Settings, pays: bool) -> Iterator[Finding]:
    if settings.bigquery and not pays:
        yield Finding("ok", "ga4 data", "Not read. `--advice` advises from it, which is billed.")
        return
    try:
        state = replace(pipeline, warehouse=(warehouse := pipeline.warehouse.for_readers())).state()
        if days := recent_days(state):
            for text in advice_from(Tables.of(warehouse, state), settings.ga4, days):
                yield Finding("note", "ga4 data", text)
    except LatehitsError as error:
        yield Finding("note", "ga4 data", f"No advice, since it could not be read: {error}")


def _columns(source: HasLayout) -> str:
    """A run reads a missing optional column as null, which hides a misspelt name."""
    if missing := source.layout.lacking(source.columns()):
        raise LatehitsError(f"{source.name} {missing}")
    return f"{source.name} has every column that is required or named in the settings."


def _ledger(pipeline: Pipeline) -> str:
    return f"{sum(day.status == 'built' for day in pipeline.ledger.read(DayRow)):,} day(s) built."
