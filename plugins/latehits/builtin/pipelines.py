"""Assembles the two built-in pipelines from the settings."""

from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Any

from latehits.builtin.feeds import feed_names, feeds_of
from latehits.builtin.streams import format_vars, stream_location, stream_property, table_location
from latehits.errors import BadInput
from latehits.explain.explanation import with_findings
from latehits.pipeline import Pipeline
from latehits.project.bundled import BundledProject, part_of
from latehits.settings import Settings
from latehits.settings.ga4 import PropertySettings
from latehits.settings.telemetry import TelemetrySettings
from latehits.shards import Source
from latehits.sources.bigquery import ShardTables, TablePartitions
from latehits.sources.export_folder import ExportFolder
from latehits.sources.telemetry import TelemetryFiles
from latehits.timeline import Property
from latehits.warehouses.base import Warehouse
from latehits.warehouses.bigquery import BigQueryWarehouse, Identity


def configured(settings: Settings) -> list[str]:
    """GA4 is left out only where there is telemetry and no export is named."""
    if not settings.telemetry:
        return ["ga4"]
    locations = [_ga4_location(settings, each) for each in settings.ga4.properties]
    has_export = any(each.get("export") or each.get("dataset") for each in locations)
    return ["ga4", "telemetry"] if has_export else ["telemetry"]


def builtin_pipeline(
    name: str, settings: Settings, identity: Identity | None = None, cli_options: str = ""
) -> Pipeline:
    """Touches neither source nor warehouse. `identity` overrides the Google credentials."""
    if name not in configured(settings):
        raise BadInput(
            f"The {name} pipeline is not configured. Add a `{name}:` block to the settings."
        )
    warehouse = _warehouse(settings, identity)
    if name == "telemetry" and settings.telemetry:
        properties = [_telemetry_property(settings, settings.telemetry, warehouse)]
        cli_options += " --pipeline telemetry"
    else:
        properties = _ga4_properties(settings, warehouse)
    return Pipeline(
        name=name,
        properties=properties,
        project=bundled_project(settings, warehouse),
        warehouse=warehouse,
        settings=getattr(settings, name),
        alerts=settings.alerts,
        airflow=settings.airflow,
        part=partial(part_of, pipeline=name),
        counts_model=f"int_{name}__daily_counts",
        cli_options=cli_options.strip(),
        explain=with_findings if name == "ga4" and settings.ga4.marts.tracking else None,
    )


def bundled_project(settings: Settings, warehouse: Warehouse | None = None) -> BundledProject:
    values = settings.ga4.dbt_vars() | format_vars(settings.ga4)
    values["feeds"] = feed_names(settings.ga4)
    values["properties"] = [
        {"id": each.id, **_span(each), **_ga4_location(settings, each)}
        for each in settings.ga4.properties
    ]
    values["separate_ops_schema"] = settings.separate_ops_schema
    if telemetry := settings.telemetry:
        values["telemetry"] = telemetry.dbt_vars()
        values["telemetry_source"] = _span(telemetry) | (
            table_location(telemetry.table)
            if settings.bigquery
            else {"folder": str(telemetry.folder or "")}
        )
    return BundledProject(
        settings=settings,
        compiled_dir=settings.compiled_dir,
        dbt=settings.dbt,
        vars={"latehits": values},
        env=(warehouse or _warehouse(settings, None)).dbt_target(),
    )


def _span(of: PropertySettings | TelemetrySettings) -> dict[str, str]:
    return {"start_date": str(of.start_date or ""), "end_date": str(of.end_date or "")}


def _warehouse(settings: Settings, identity: Identity | None) -> Warehouse:
    if settings.bigquery:
        return BigQueryWarehouse(settings.bigquery, identity, settings.separate_ops_schema)
    from latehits.warehouses.duckdb import DuckDBWarehouse  # Slow to import.

    own = settings.duckdb
    return DuckDBWarehouse(
        own.path,
        own.memory_limit,
        keeps_copy=own.published_copy,
        separates_ops=settings.separate_ops_schema,
    )


def _ga4_properties(settings: Settings, warehouse: Any) -> list[Property]:
    listed = settings.ga4.properties
    properties = [
        stream_property(settings, each, each.stream, warehouse)
        if each.stream
        else _ga4_property(settings, each, warehouse)
        for each in listed
    ]
    names = {each.id: each.source.name for each in properties}
    for one, other in combinations(listed, 2):
        are_apart = one.stream and other.stream and not one.stream.shares_rows_with(other.stream)
        if names[one.id] == names[other.id] and not are_apart:
            raise BadInput(
                f"The properties {one.id} and {other.id} would both load {names[one.id]}."
                " Give each its own `export` (DuckDB), or `dataset` or `table` (BigQuery)."
            )
    return [
        replace(own, feeds=feeds_of(settings.ga4, each, _ga4_location(settings, each), warehouse))
        for each, own in zip(listed, properties, strict=True)
    ]


def _ga4_property(settings: Settings, of: PropertySettings, warehouse: Any) -> Property:
    source: Source
    location = _ga4_location(settings, of)
    if location.get("dataset"):
        source = ShardTables(warehouse, location["project"], location["dataset"])
    elif settings.bigquery:
        raise BadInput(f"The property {of.id} has no export. Set bigquery.export_dataset.")
    elif folder := of.export or settings.ga4.export:
        source = ExportFolder(folder)
    else:
        raise BadInput(
            "No export is named. Pass --export FOLDER, or set ga4.export in the settings."
        )
    return Property(
        source,
        of.id,
        of.timezone,
        of.start_date,
        of.lookback_days,
        end_date=of.end_date,
        format="ga4",
    )


def _ga4_location(settings: Settings, of: PropertySettings) -> dict[str, Any]:
    if of.stream:
        return stream_location(settings, of, of.stream)
    if google := settings.bigquery:
        return {
            "project": of.project or google.export_project or google.project,
            "dataset": of.dataset or google.export_dataset or "",
        }
    return {"export": str(of.export or settings.ga4.export or "")}


def _telemetry_property(settings: Settings, of: TelemetrySettings, warehouse: Any) -> Property:
    source: Source
    if settings.bigquery and of.table:
        source = TablePartitions(warehouse, of.table, of.columns.inserted_at)
    elif not settings.bigquery and of.folder:
        source = TelemetryFiles(of.folder, of.columns.inserted_at)
    else:
        key = "table" if settings.bigquery else "folder"
        raise BadInput(f"Set telemetry.{key} in the settings.")
    return Property(source, start_date=of.start_date, end_date=of.end_date)
