"""What a reprocess would do, without doing it."""

from collections.abc import Sequence
from datetime import date

from rich.filesize import decimal

from latehits.dates import DateRange, ranges_of
from latehits.pipeline import Pipeline
from latehits.plan.cost import Estimate
from latehits.plan.graph import Model, Place
from latehits.plan.plan import Order, Plan
from latehits.plan.planning import plan_batch
from latehits.timeline import Timeline


def describe(
    pipeline: Pipeline,
    timelines: Sequence[Timeline],
    batches: Sequence[DateRange],
    models: Sequence[str],
) -> list[str]:
    """Of a reprocess that rebuilds these batches."""
    inventory = pipeline.inventory(timelines)
    orders = [Order(set(dates), models, models, is_explicit=True) for dates in batches]
    return describe_plans(pipeline, [plan_batch(inventory, each) for each in orders])


def describe_plans(pipeline: Pipeline, plans: Sequence[Plan]) -> list[str]:
    """Lines for a terminal or a task's log."""
    lines = [f"Dry run: {len(plans)} batch(es). Nothing is written."]
    priced = estimates(pipeline, plans)
    for number, plan in enumerate(plans):
        size = sum(shard.size_bytes for shard in plan.shards.values())
        price = f", roughly {_price(pipeline, priced[number].total)}" if priced else ""
        lines.append(f"  {_asked(plan)}: {len(plan.shards)} shard(s), {decimal(size)}{price}")
    if plans:
        shards = [shard for plan in plans for shard in plan.shards.values()]
        size, billed = sum(each.size_bytes for each in shards), sum(each.total for each in priced)
        price = f", about {_price(pipeline, billed)}" if priced else ""
        lines.append(f"In all: {len(shards):,} shard(s), {decimal(size)}{price}.")
        listed, days = plans[0].inventory.listed, [d for p in plans for d in p.order.days]
        lines += [fault for each in listed for fault in each.faults(DateRange.spanning(days))]
    if plans and not set(plans[0].order.models) & set(pipeline.graph.readers):
        lines.append("This selection builds on staged rows.")
    if plans and (models := plans[0].models):
        lines.append(f"Each model's reach widens a batch. For {_asked(plans[0])}, it writes:")
        width = max(len(each.name) for each in models)
        lines += [f"  {each.name:{width}}  {_written(plans[0], each)}" for each in models]
    return lines


def estimates(pipeline: Pipeline, plans: Sequence[Plan]) -> list[Estimate]:
    """Of batches built in this order. None where scanning is free."""
    if not plans or pipeline.warehouse.price_usd(0) is None:
        return []
    sizes, found = table_sizes(pipeline, plans[0]), []
    loaded: set[date] = set()
    for plan in plans:
        found.append(Estimate(plan, sizes, loaded))
        loaded = loaded | {day for _, day in plan.shards}
    return found


def table_sizes(pipeline: Pipeline, plan: Plan) -> dict[Place, int]:
    stored = filter(plan.inventory.has_table, plan.graph.models.values())
    return pipeline.warehouse.billable_sizes([each.place for each in stored])


def _price(pipeline: Pipeline, billed: int) -> str:
    return f"${pipeline.warehouse.price_usd(billed):,.2f} for {decimal(billed)} billed"


def _asked(plan: Plan) -> DateRange:
    return DateRange.spanning(plan.order.days)


def _written(plan: Plan, model: Model) -> str:
    dates, asked = plan.writes(model), _asked(plan)
    if model.shape == "view":
        return "nothing: it is a view"
    if dates is None or not model.date_column:
        return "any row"
    if model.name in plan.graph.downstream([each.name for each in plan.unlisted]):
        return "the dates that the batch's rows touch"
    if len(ranges := ranges_of(dates)) != 1:
        return ", ".join(map(str, ranges)) or "no date"
    earlier, later = (asked.start - ranges[0].start).days, (ranges[0].end - asked.end).days
    return (
        f"{ranges[0]}  (-{earlier}, +{later} days)" if min(earlier, later) >= 0 else str(ranges[0])
    )
