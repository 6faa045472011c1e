"""Modelled BigQuery bytes and dollars. Nothing here runs on BigQuery.

The pipeline sends its statements to the stand-in, whose analyzer finds the columns and partitions
that each one reads. Their sizes come from a DuckDB build. Clustering is given no credit.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import pyarrow.parquet as pq

from benchmarks.billing_runs import RAW, Runs, Sent, Sizes, on_standin, scans_in
from benchmarks.billing_sizes import built_sizes, column_bytes, per_day
from benchmarks.row import Row
from benchmarks.site import Site
from latehits.dates import ONE_DAY, DateRange
from latehits.demo.schema import EXPORT_SCHEMA
from latehits.plan.cost import Scan, Tariff
from latehits.plan.request import BATCH_DAYS
from latehits.settings.engines import BigQuerySettings
from latehits.settings.ga4 import Ga4Settings
from tests.bigquery.plain_dbt import EXPORT_DATASET
from tests.bigquery.standin.arrow import table_from_arrow

# Late in its month, where a day rewrites about as much of the totals by month as on average.
LAST_DAY = date(2025, 12, 27)
YEAR = 365
_WINDOW = Ga4Settings().lookback_days + 1
_USD_PER_BYTE = BigQuerySettings.model_fields["usd_per_tib"].default / 2**40
# What readers ask of each view of all history, and the columns that a table would read for it.
_QUESTIONS = {
    "dim_users": (
        "first_channel, count(*) as users, sum(revenue_usd) as revenue",
        ["first_channel", "revenue_usd"],
    ),
    "fct_cohorts": ("age_weeks, sum(users) as users", ["age_weeks", "users"]),
}


def last_days(days: int) -> DateRange:
    return DateRange(LAST_DAY - (days - 1) * ONE_DAY, LAST_DAY)


@dataclass(frozen=True)
class Model:
    """Each day of history is as large as the average measured one, times `scale`."""

    sizes: Sizes
    scale: float = 1

    def scanned(self, sent: Sequence[Sent], days: int) -> Counter[str]:
        """By spender, after so many days."""
        return self._spent(sent, days, lambda scans: round(sum(map(self._tariff.scanned, scans))))

    def usd(self, sent: Sequence[Sent], days: int) -> float:
        """Minimums included."""
        return float(self._spent(sent, days, self._tariff.billed).total() * _USD_PER_BYTE)

    @property
    def _tariff(self) -> Tariff:
        sizes = {table: sum(each.values()) for table, each in self.sizes.items()}
        return Tariff(sizes, lambda _: self.scale)

    def _spent(
        self, sent: Sequence[Sent], days: int, price: Callable[[list[Scan]], int]
    ) -> Counter[str]:
        spent: Counter[str] = Counter()
        for spender, scans in scans_in(sent, self.sizes, last_days(days)):
            spent[spender] += price(scans)
        return spent


def ga4_sizes(site: Site) -> Sizes:
    raw = column_bytes(b for f in site.export.iterdir() for b in pq.ParquetFile(f).iter_batches())
    return per_day({**built_sizes(site.warehouse, _QUESTIONS), RAW: raw}, len(site.days))


def ga4_sent(scratch: Path) -> dict[str, list[Sent]]:
    """No statement depends on the rows, nor on how many days came before."""

    def with_shards(days: Iterable[date]) -> Runs:
        for day in days:
            name = f"{EXPORT_DATASET}.events_{day:%Y%m%d}"
            shard = table_from_arrow(name, EXPORT_SCHEMA.empty_table())
            runs.standin.catalog.create(shard, replace=True)
        return runs

    batch = last_days(BATCH_DAYS)
    with on_standin("ga4", scratch / "standin") as runs:
        earlier = DateRange(batch.start, LAST_DAY - ONE_DAY)
        with_shards(earlier).rebuild(earlier)
        return {
            "one new day": with_shards([LAST_DAY]).daily(LAST_DAY),
            "the window restated": with_shards(last_days(_WINDOW)).daily(LAST_DAY),
            "a batch": runs.rebuild(batch),
            **{view: runs.grouping(view, asked) for view, (asked, _) in _QUESTIONS.items()},
        }


def ga4_rows(sizes: Sizes, sent: Mapping[str, Sequence[Sent]]) -> Iterator[Row]:
    def mebibytes(run: str, days: int) -> float:
        return Model(sizes).scanned(sent[run], days).total() / 2**20

    day, raw = "one new day", sum(sizes[RAW].values()) * _WINDOW / 2**20
    yield Row(f"{day} at a year, against the window's shards", mebibytes(day, YEAR), raw, "MiB", 5)
    spenders = Model(sizes).scanned(sent[day], YEAR)
    for name, size in spenders.most_common(12):
        yield Row(f"  {name}", 100 * size / spenders.total(), None, "%")
    old, young = mebibytes(day, 3 * YEAR), mebibytes(day, 120)
    yield Row("the same at three years, against at 120 days", old, young, "MiB", 1.1)
    for view, (_, columns) in _QUESTIONS.items():
        table = sum(sizes[view][each] for each in columns) * YEAR / 2**20
        yield Row(f"a query on {view}, against a table", mebibytes(view, YEAR), table, "MiB")

    for events in (30_000, 1_000_000):
        # A date takes 8 bytes.
        model = Model(sizes, events / (sizes["stg_ga4__events"]["event_date"] / 8))
        for name, run, times in [
            ("a month of daily runs with one new day", day, YEAR / 12),
            ("the same with the window restated", "the window restated", YEAR / 12),
            ("reprocessing a year", "a batch", YEAR / BATCH_DAYS),
            *((f"a thousand queries on {view}", view, 1000) for view in _QUESTIONS),
        ]:
            usd = times * model.usd(sent[run], YEAR)
            yield Row(f"{events:,} events a day: {name}", usd, None, "USD")
