"""Modelled BigQuery bytes of a daily run. Nothing here runs on BigQuery.

The pipeline sends its statements to the stand-in, whose analyzer finds the columns and partitions
that each one reads. Their sizes come from a DuckDB build. Clustering is given no credit.
"""

import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.billing_runs import RAW, Runs, Sent, Sizes, on_standin, scans_in
from benchmarks.billing_sizes import built_sizes, column_bytes, per_day
from benchmarks.site import Site
from benchmarks.snowplow import as_snowplow
from latehits.dates import ONE_DAY, DateRange
from latehits.demo.export import write_export
from latehits.demo.schema import EXPORT_SCHEMA
from latehits.demo.telemetry import write_telemetry
from latehits.plan.cost import Tariff
from latehits.settings.ga4 import Ga4Settings
from latehits.settings.marts import Marts
from latehits.settings.telemetry import TelemetrySettings
from tests.bigquery.plain_dbt import EXPORT_DATASET
from tests.bigquery.standin.arrow import table_from_arrow
from tests.support.site import Site as TestSite

LAST_DAY = date(2025, 12, 31)
MONTH, YEAR = 30, 365
GA4_WINDOW = Ga4Settings().lookback_days + 1
TELEMETRY_WINDOW = TelemetrySettings().lookback_days + 1
_TELEMETRY_TABLE, _SNOWPLOW_TABLE = "device_records", "snowplow_events"


@dataclass(frozen=True)
class Figure:
    name: str
    modelled_bytes: int
    baseline_bytes: int
    target: float | None
    """The highest ratio that is wanted."""
    spenders: Mapping[str, int] = field(default_factory=dict)
    """The modelled bytes by who spends them."""

    @property
    def ratio(self) -> float:
        return self.modelled_bytes / self.baseline_bytes


def measure(export: Path | None = None) -> list[Figure]:
    """Web events are sized on `export`, if given. All else is generated."""
    with tempfile.TemporaryDirectory() as scratch:
        if export is None:
            export = Path(scratch, "export")
            write_export(export, *_last(MONTH), sessions_per_day=500)
        return [
            *_ga4_figures(export, Path(scratch, "ga4")),
            *_snowplow_figures(export, Path(scratch, "snowplow")),
            *_telemetry_figures(Path(scratch, "telemetry")),
        ]


def _ga4_figures(export: Path, scratch: Path) -> list[Figure]:
    site = Site(scratch / "site", export)
    site.reprocess()
    raw = column_bytes(b for f in site.export.iterdir() for b in pq.ParquetFile(f).iter_batches())
    daily_bytes = per_day({**built_sizes(site.warehouse), RAW: raw}, len(site.days))

    def with_shards(runs: Runs, days: Iterable[date]) -> Runs:
        for day in days:
            name = f"{EXPORT_DATASET}.events_{day:%Y%m%d}"
            shard = table_from_arrow(name, EXPORT_SCHEMA.empty_table())
            runs.standin.catalog.create(shard, replace=True)
        return runs

    # No GA4 statement depends on the rows, nor a daily run's on how many days came before.
    second, third = LAST_DAY + ONE_DAY, LAST_DAY + 2 * ONE_DAY
    loaded = DateRange(*_last(MONTH))
    window = DateRange(third - (GA4_WINDOW - 1) * ONE_DAY, third)

    with on_standin("ga4", scratch) as runs:
        rebuild = with_shards(runs, loaded).rebuild(loaded)
        one_new = with_shards(runs, [second]).daily(second)
        all_changed, unchanged = with_shards(runs, window).daily(third), runs.daily(third)
    with on_standin(
        "ga4", scratch, ga4={"marts": dict.fromkeys(Marts.model_fields, False)}
    ) as runs:
        with_shards(runs, loaded).rebuild(loaded)
        bare = with_shards(runs, window).daily(third)

    def spent(statements: Sequence[Sent], last_day: date = third, days: int = YEAR) -> Counter[str]:
        return _spent(statements, daily_bytes, last_day, days)

    usual, raw_window = spent(all_changed), round(sum(daily_bytes[RAW].values()) * GA4_WINDOW)
    direct = [e for e in all_changed if (e[0], e[1].statement_type) != ("publish", "INSERT")]
    # Each batch of a rebuild is taken to bill as its first does.
    batch = spent(rebuild, LAST_DAY, MONTH).total()
    return [
        Figure("GA4: a daily run, against its raw shards", usual.total(), raw_window, 7, usual),
        *(
            Figure(f"GA4: the same with {case}", own.total(), raw_window, target, own)
            for case, own, target in [
                ("one new shard", spent(one_new, second), 4),
                ("nothing changed", spent(unchanged), None),
            ]
        ),
        Figure("GA4: a daily run, against a rebuild", usual.total(), batch * YEAR // MONTH, 0.03),
        Figure("GA4: the same at 30 days", spent(all_changed, third, MONTH).total(), batch, 0.33),
        Figure("GA4: against no analysts' marts", usual.total(), spent(bare).total(), 1.25),
        Figure("GA4: against not reading drafts again", usual.total(), spent(direct).total(), 1.1),
        _growth("GA4", spent(one_new, second), spent(one_new, second, MONTH)),
    ]


def _snowplow_figures(export: Path, scratch: Path) -> list[Figure]:
    """Of the same events as GA4's."""
    folder = as_snowplow(export, scratch / "rows")
    site = Site(
        scratch / "site", export, properties=[{"format": "snowplow", "export": str(folder)}]
    )
    site.reprocess()
    rows = pq.read_table(folder)
    sizes = built_sizes(site.warehouse) | {_SNOWPLOW_TABLE: column_bytes(rows.to_batches())}

    table = f"{EXPORT_DATASET}.{_SNOWPLOW_TABLE}"
    times = pa.array([datetime.combine(day, time(), UTC) for day in DateRange(*_last(MONTH))])
    rows = rows.slice(0, MONTH)
    for column in ("collector_tstamp", "derived_tstamp"):
        rows = rows.set_column(rows.column_names.index(column), column, times)
    properties = [{"format": "snowplow", "table": table}]
    with on_standin("ga4", scratch, ga4={"properties": properties}) as runs:
        runs.standin.catalog.create(table_from_arrow(table, rows, "collector_tstamp"))
        runs.rebuild(DateRange(_last(MONTH)[0], LAST_DAY - ONE_DAY))
        daily = runs.daily(LAST_DAY)
    daily_bytes = per_day(sizes, len(site.days))
    year, month = (_spent(daily, daily_bytes, LAST_DAY, n) for n in (YEAR, MONTH))
    return [_growth("Snowplow", year, month)]


def _growth(title: str, year: Counter[str], month: Counter[str]) -> Figure:
    name = f"{title}: one new day at 365 days, against at 30"
    return Figure(name, year.total(), month.total(), None, year - month)


def _telemetry_figures(scratch: Path) -> list[Figure]:
    folder = scratch / "records"
    records = pq.read_table(write_telemetry(folder, *_last(YEAR)))
    site = TestSite(scratch / "site", name="telemetry", export=folder, telemetry={})
    site.reprocess(*_last(YEAR), batch_days=YEAR)
    sizes = built_sizes(site.warehouse)
    sizes[_TELEMETRY_TABLE] = column_bytes(records.to_batches())

    table = f"{EXPORT_DATASET}.{_TELEMETRY_TABLE}"
    rows = _same_dates(records)
    with on_standin("telemetry", scratch, telemetry={"table": table}) as runs:
        runs.standin.catalog.create(table_from_arrow(table, rows, "inserted_at"))
        rebuild = runs.rebuild(DateRange(*_last(YEAR)))
    # These statements depend on the rows, so the daily run must meet its newest day unbuilt.
    with on_standin("telemetry", scratch, telemetry={"table": table}) as runs:
        runs.standin.catalog.create(table_from_arrow(table, rows, "inserted_at"))
        runs.rebuild(DateRange(_last(YEAR)[0], LAST_DAY - ONE_DAY))
        daily = runs.daily(LAST_DAY)

    spent, whole = (_spent(e, per_day(sizes, YEAR), LAST_DAY, YEAR) for e in (daily, rebuild))
    name = "Telemetry: a daily run, against a rebuild"
    return [Figure(name, spent.total(), whole.total(), 0.03, spent)]


def _same_dates(records: pa.Table) -> pa.Table:
    """Few enough rows for the reference engine, from which dbt works out the same dates."""
    histories: dict[str, list[dict[str, Any]]] = {}
    for row in records.to_pylist():
        histories.setdefault(row["primary_key"], []).append(row)
    first_of_window = _last(TELEMETRY_WINDOW)[0]
    kept: dict[object, list[dict[str, Any]]] = {}
    for rows in histories.values():
        dates = [(row["inserted_at"].date(), row["created_at"] // 86_400) for row in rows]
        if max(dates)[0] >= first_of_window:
            kept.setdefault(frozenset(dates), rows)
        elif len(rows) == 1 and (dates[0][0] - date(1970, 1, 1)).days == dates[0][1]:
            kept.setdefault(dates[0], rows)
    return pa.Table.from_pylist([row for rows in kept.values() for row in rows], records.schema)


def _last(days: int) -> tuple[date, date]:
    return LAST_DAY - timedelta(days=days - 1), LAST_DAY


def _spent(statements: Sequence[Sent], sizes: Sizes, last_day: date, days: int) -> Counter[str]:
    """By spender, after so many days that are each as large as the average measured one."""
    tariff = Tariff({table: sum(each.values()) for table, each in sizes.items()}, lambda _: 1)
    spent: Counter[str] = Counter()
    held = DateRange(last_day - (days - 1) * ONE_DAY, last_day)
    for spender, scans in scans_in(statements, sizes, held):
        spent[spender] += tariff.billed(scans)
    return +spent


def describe(figures: Sequence[Figure], most_spenders: int = 10) -> str:
    lines = ["Modelled BigQuery bytes, tests included"]
    for figure in figures:
        sides = (
            f"{figure.modelled_bytes / 2**20:,.1f} MiB / {figure.baseline_bytes / 2**20:,.1f} MiB"
        )
        verdict = ""
        if figure.target is not None:
            verdict = (
                f", target {figure.target}: {'met' if figure.ratio <= figure.target else 'missed'}"
            )
        lines.append(f"{figure.name}: {sides} = {figure.ratio:.4f}{verdict}")
        for name, size in Counter(figure.spenders).most_common(most_spenders):
            lines.append(f"  {size / figure.modelled_bytes:6.1%}  {name}")
    return "\n".join(lines)
