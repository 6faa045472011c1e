"""Holds `maximum_bytes_billed` against the largest job of a full batch, free of charge."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, date, datetime
from statistics import fmean

from rich.filesize import decimal

from latehits.dates import ONE_DAY, DateRange
from latehits.errors import LatehitsError
from latehits.pipeline import Pipeline
from latehits.plan.batches import Batch
from latehits.plan.cost import Estimate
from latehits.plan.planning import plan_batch
from latehits.plan.request import BATCH_DAYS, Request
from latehits.run.dry_run import table_sizes
from latehits.shards import Shard, Source
from latehits.sources.bigquery import ShardTables, TablePartitions
from latehits.timeline import Timeline
from latehits.warehouses.bigquery import BigQueryWarehouse
from latehits.warehouses.bigquery.names import quoted

# As far as the estimate is tested to be off.
_MARGIN = 2
_CALLS_AT_ONCE = 8


def byte_limit(pipeline: Pipeline, warehouse: BigQueryWarehouse) -> str:
    """The limit is a job's, and publishing is one job, so its statements are added up."""
    name, size = max(_heaviest_batch(pipeline).jobs.items(), key=lambda job: job[1])
    limit, needed = warehouse.settings.maximum_bytes_billed, size * _MARGIN
    text = f"The largest job of a {BATCH_DAYS}-day batch, {name}, may bill about {decimal(size)}."
    if not limit:
        return f"{text} To guard against more, set bigquery.maximum_bytes_billed to {needed} or up."
    if limit < needed:
        raise LatehitsError(f"{text} Raise bigquery.maximum_bytes_billed to {needed} or more.")
    return f"{text} The limit of {decimal(limit)} leaves room."


def _heaviest_batch(pipeline: Pipeline) -> Estimate:
    """Of a reprocess that replaces rows, once all of the source is loaded."""
    now = datetime.now(UTC)
    listing = [
        Timeline(each, shards, DateRange.spanning(shards), now)
        for each in pipeline.properties
        for shards in [_filled(_sized_shards(each.source))]
    ]
    days = {day for each in listing for day in each.shards if each.property.covers(day)}
    heaviest = max(
        (_batch_until(day) for day in days or [now.date()]),
        key=lambda dates: sum(
            t.shards[d].size_bytes for t in listing for d in dates if d in t.shards
        ),
    )
    state = pipeline.state(listing)
    plan = plan_batch(state, Batch(Request(heaviest), set(heaviest)))
    return Estimate(plan, table_sizes(pipeline, state), state, loaded_first=days)


def _sized_shards(source: Source) -> dict[date, Shard]:
    if isinstance(source, ShardTables):
        session = source.warehouse.session

        def sized(shard: Shard) -> Shard:
            table = session.find_table(source.project, source.dataset, shard.name)
            return replace(shard, size_bytes=(table and table.num_bytes) or 0)

        with ThreadPoolExecutor(_CALLS_AT_ONCE) as pool:
            return {each.day: each for each in pool.map(sized, source.free_listing().values())}

    # Listing partitions is billed, so the newest days stand for all.
    assert isinstance(source, TablePartitions)
    table = source.checked_table()
    dates = _batch_until((table.modified or datetime.now(UTC)).date())
    recent = source.warehouse.session.dry_run(
        f"select * from {quoted(table.project, table.dataset_id, table.table_id)}"
        f" where {quoted(table.time_partitioning.field)} >= '{dates.start}'",
        model="listing",
        action=f"size {source.name}",
    )
    size = (recent.total_bytes_processed or table.num_bytes or 0) // len(dates)
    return {day: Shard(day, "daily", "", size, table.table_id) for day in dates}


def _filled(shards: Mapping[date, Shard]) -> dict[date, Shard]:
    """A young export will grow to a full batch."""
    usual = round(fmean(each.size_bytes for each in shards.values()))
    made_up = {day: Shard(day, "daily", "", usual, "") for day in _batch_until(max(shards))}
    return made_up | dict(shards)


def _batch_until(day: date) -> DateRange:
    return DateRange(day - (BATCH_DAYS - 1) * ONE_DAY, day)
