"""Modelled BigQuery bytes of a daily run. Nothing here runs on BigQuery.

The pipeline sends its statements to the stand-in, whose analyzer finds the columns and partitions
that each one reads. Their sizes come from a DuckDB build. Clustering is given no credit.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.billing_model import RAW, History, draft_scans, model_of
from benchmarks.billing_runs import Runs, Sent, on_standin
from benchmarks.billing_sizes import built_sizes, column_bytes, export_sizes, per_day
from benchmarks.site import Site
from benchmarks.snowplow import as_snowplow
from latehits.dates import ONE_DAY, DateRange
from latehits.demo.export import write_export
from latehits.demo.schema import EXPORT_SCHEMA
from latehits.demo.telemetry import write_telemetry
from latehits.errors import BadInput, LatehitsError
from latehits.settings.ga4 import Ga4Settings
from latehits.settings.marts import Marts
from latehits.settings.telemetry import TelemetrySettings
from latehits.sources.files import GA4_SHARD_FILE, DatedFiles
from tests.bigquery.plain_dbt import EXPORT_DATASET, dbt, on_duckdb
from tests.bigquery.standin.arrow import table_from_arrow
from tests.bigquery.standin.billing import MINIMUM_BYTES

LAST_DAY = date(2025, 12, 31)
MONTH, YEAR = 30, 365
GA4_WINDOW = Ga4Settings().lookback_days + 1
TELEMETRY_WINDOW = TelemetrySettings().lookback_days + 1
_GA4 = "--select source:ga4+ ga4_source_categories"
_TELEMETRY = "--select source:telemetry+"
_TELEMETRY_TABLE, _SNOWPLOW_TABLE = "device_records", "snowplow_events"
_FLOOR_TARGET_BYTES = 600 * 2**20


@dataclass(frozen=True)
class Figure:
    name: str
    modelled_bytes: int
    baseline_bytes: int
    target: float | None
    """The highest ratio that is wanted."""
    spenders: Mapping[str, int] = field(default_factory=dict)
    """The modelled bytes by statement and by the table that it reads or rewrites."""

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
    shards = sorted(DatedFiles(export, GA4_SHARD_FILE).shards().items())[-MONTH:]
    if not shards:
        raise BadInput(f"{export} holds no GA4 shards. Name a folder of events_YYYYMMDD files.")
    days = DateRange.spanning(dict(shards))
    sizes = _build_and_size(_GA4, export, scratch, (days.start, days.end), {})
    daily_bytes = per_day({**sizes, RAW: export_sizes(export, dict(shards))}, len(shards))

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

    def sent_with(settings: Mapping[str, Any]) -> list[list[Sent]]:
        with on_standin("ga4", scratch, {"ga4": settings}) as runs:
            return [
                with_shards(runs, loaded).rebuild(loaded),
                with_shards(runs, [second]).daily(second),
                with_shards(runs, window).daily(third),
                runs.daily(third),
            ]

    def spent(statements: Sequence[Sent], last_day: date, length: int) -> Counter[str]:
        return _spent(statements, History(daily_bytes, last_day, length))

    raw_window = round(sum(daily_bytes[RAW].values()) * GA4_WINDOW)

    def figures_of(sent: Sequence[Sequence[Sent]], title: str) -> Iterator[Figure]:
        rebuild, one_new, all_changed, unchanged = sent
        for length, target in [(MONTH, 0.33), (YEAR, 0.03)]:
            yield Figure(
                f"{title}: a daily run at {length} days, against a rebuild",
                spent(all_changed, third, length).total(),
                # One batch reads each of its days alike.
                spent(rebuild, LAST_DAY, MONTH).total() * length // MONTH,
                target,
            )
        yield _growth(title, *(spent(one_new, second, length) for length in (YEAR, MONTH)))
        for case, spenders, target in [
            ("all four changed", spent(all_changed, third, YEAR), 7),
            ("one new", spent(one_new, second, YEAR), 4),
            ("none changed", spent(unchanged, third, YEAR), 0),
        ]:
            name = f"{title}: a daily run at 365 days, against its raw shards, {case}"
            yield Figure(name, spenders.total(), raw_window, target, +spenders)
        floor = _floor(all_changed)
        name = f"{title}: per-query minimums, against their target"
        yield Figure(name, floor.total(), _FLOOR_TARGET_BYTES, 1, floor)

    usual = sent_with({})
    bare = sent_with({"marts": dict.fromkeys(Marts.model_fields, False)})
    with_marts, without = (spent(each[2], third, YEAR).total() for each in (usual, bare))
    rereading = [
        (label, replace(each, scans=[scan for scan in each.scans if not scan.is_merge_target]))
        for label, each in usual[2]
        if label == "publish"
    ]
    direct = with_marts - spent(rereading, third, YEAR).total()
    return [
        *figures_of(usual, "GA4"),
        *figures_of(bare, "GA4 without the analysts' marts"),
        Figure("With those marts, against without", with_marts, without, 1.25),
        Figure("With publishing, against not reading the drafts again", with_marts, direct, 1.1),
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
    blocks = {"ga4": {"properties": [{"format": "snowplow", "table": table}]}}
    with on_standin("ga4", scratch, blocks) as runs:
        runs.standin.catalog.create(table_from_arrow(table, rows, "collector_tstamp"))
        runs.rebuild(DateRange(_last(MONTH)[0], LAST_DAY - ONE_DAY))
        daily = runs.daily(LAST_DAY)
    daily_bytes = per_day(sizes, len(site.days))
    year, month = (_spent(daily, History(daily_bytes, LAST_DAY, n)) for n in (YEAR, MONTH))
    return [_growth("Snowplow", year, month)]


def _growth(title: str, year: Counter[str], month: Counter[str]) -> Figure:
    name = f"{title}: one new day at 365 days, against at 30"
    return Figure(name, year.total(), month.total(), None, year - month)


def _telemetry_figures(scratch: Path) -> list[Figure]:
    folder = scratch / "records"
    records = pq.read_table(write_telemetry(folder, *_last(YEAR)))
    settings = {"telemetry": {}, "telemetry_source": {"folder": str(folder)}}
    sizes = _build_and_size(_TELEMETRY, folder, scratch, _last(YEAR), settings)
    sizes[_TELEMETRY_TABLE] = column_bytes(records.to_batches())

    table = f"{EXPORT_DATASET}.{_TELEMETRY_TABLE}"
    rows = _same_dates(records)
    with on_standin("telemetry", scratch, {"telemetry": {"table": table}}) as runs:
        runs.standin.catalog.create(table_from_arrow(table, rows, "inserted_at"))
        rebuild = runs.rebuild(DateRange(*_last(YEAR)))
    # These statements depend on the rows, so the daily run must meet its newest day unbuilt.
    with on_standin("telemetry", scratch, {"telemetry": {"table": table}}) as runs:
        runs.standin.catalog.create(table_from_arrow(table, rows, "inserted_at"))
        runs.rebuild(DateRange(_last(YEAR)[0], LAST_DAY - ONE_DAY))
        daily = runs.daily(LAST_DAY)

    year = History(per_day(sizes, YEAR), LAST_DAY, YEAR)
    spent = _spent(daily, year)
    return [
        Figure(
            f"Telemetry daily run ({TELEMETRY_WINDOW}-day window) at 365 days, against a rebuild",
            spent.total(),
            _spent(rebuild, year).total(),
            0.03,
            spent,
        ),
        Figure(
            "Telemetry per-query minimums, against that run",
            _floor(daily).total(),
            spent.total(),
            None,
        ),
    ]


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


def _build_and_size(
    selection: str,
    source: Path,
    scratch: Path,
    days: tuple[date, date],
    settings: Mapping[str, Any],
) -> dict[str, Counter[str]]:
    scratch.mkdir(exist_ok=True)
    warehouse = scratch / "sizes.duckdb"
    command = f"build {selection} --exclude-resource-type test"
    _check(dbt(command, on_duckdb(source, warehouse), scratch, days, settings))
    return built_sizes(warehouse)


def _check(ran: Any) -> None:
    if ran.returncode:
        raise LatehitsError(f"dbt failed:\n{ran.stdout}")


def _kind(label: str, statement: Any) -> str:
    """Who spends it: publishing, a data test, or else the job's label."""
    creates = statement.statement_type == "CREATE_TABLE_AS_SELECT"
    return "tests" if creates and model_of(statement.target) != label else label


def _spent(statements: Sequence[Sent], history: History) -> Counter[str]:
    published = [statement for label, statement in statements if label == "publish"]
    history = replace(history, drafts=draft_scans(published))
    spent: Counter[str] = Counter()
    for label, statement in statements:
        for table, size in history.read_by(statement).items():
            spent[f"{_kind(label, statement)}: {table}"] += size
    return spent


def _floor(statements: Sequence[Sent]) -> Counter[str]:
    """What the run bills however little data there is: 10 MiB for each table of each query."""
    floor: Counter[str] = Counter()
    for label, statement in statements:
        kind = _kind(label, statement)
        tables = {scan.table for scan in statement.scans if scan.columns}
        is_model = kind.startswith(("stg_", "int_", "fct_", "dim_"))
        floor["models" if is_model else kind] += len(tables) * int(MINIMUM_BYTES)
    return +floor


def describe(figures: Sequence[Figure], most_spenders: int = 25) -> str:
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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("export", nargs="?", type=Path, help="a folder of GA4 shards")
    try:
        print(describe(measure(parser.parse_args().export)))
    except LatehitsError as error:
        parser.exit(1, f"{error}\n")
