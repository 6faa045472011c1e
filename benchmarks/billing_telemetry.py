"""Modelled BigQuery bytes of telemetry's daily run, on generated records."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.billing import LAST_DAY, YEAR, Model, last_days
from benchmarks.billing_runs import on_standin
from benchmarks.billing_sizes import built_sizes, column_bytes, per_day
from benchmarks.row import Row
from latehits.dates import ONE_DAY, DateRange
from latehits.demo.telemetry import write_telemetry
from latehits.settings.telemetry import TelemetrySettings
from tests.bigquery.plain_dbt import EXPORT_DATASET
from tests.bigquery.standin.arrow import table_from_arrow
from tests.support.site import Site

_TABLE = "device_records"


def telemetry_rows(scratch: Path) -> Iterator[Row]:
    folder, days = scratch / "records", last_days(120)
    records = pq.read_table(write_telemetry(folder, days.start, days.end))
    site = Site(scratch / "site", name="telemetry", export=folder, telemetry={})
    site.reprocess(days.start, days.end, batch_days=len(days))
    sizes = built_sizes(site.warehouse) | {_TABLE: column_bytes(records.to_batches())}
    table = f"{EXPORT_DATASET}.{_TABLE}"
    with on_standin("telemetry", scratch, telemetry={"table": table}) as runs:
        runs.standin.catalog.create(table_from_arrow(table, _same_dates(records), "inserted_at"))
        runs.rebuild(DateRange(days.start, LAST_DAY - ONE_DAY))
        daily = runs.daily(LAST_DAY)
    model = Model(per_day(sizes, len(days)))
    old, young = (model.scanned(daily, each).total() / 2**20 for each in (3 * YEAR, len(days)))
    yield Row("telemetry's new day at three years, against at 120 days", old, young, "MiB", 1.1)


def _same_dates(records: pa.Table) -> pa.Table:
    """Few enough rows for the reference engine, from which dbt works out the same dates."""
    histories: dict[str, list[dict[str, Any]]] = {}
    for row in records.to_pylist():
        histories.setdefault(row["primary_key"], []).append(row)
    first_of_window = last_days(TelemetrySettings().lookback_days + 1).start
    kept: dict[object, list[dict[str, Any]]] = {}
    for rows in histories.values():
        dates = [(row["inserted_at"].date(), row["created_at"] // 86_400) for row in rows]
        if max(dates)[0] >= first_of_window:
            kept.setdefault(frozenset(dates), rows)
        elif len(rows) == 1 and (dates[0][0] - date(1970, 1, 1)).days == dates[0][1]:
            kept.setdefault(dates[0], rows)
    return pa.Table.from_pylist([row for rows in kept.values() for row in rows], records.schema)
