"""What a reprocess would do, without doing it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rich.filesize import decimal

from latehits.dates import in_words
from latehits.pipeline import Pipeline
from latehits.plan.batches import Batch
from latehits.plan.cost import Estimate
from latehits.plan.graph import Model, Place
from latehits.plan.plan import Plan
from latehits.plan.planning import plan_batch
from latehits.plan.state import State
from latehits.plan.targets import months_of
from latehits.run.outcome import unreadable
from latehits.text_table import aligned


def plans_of(state: State, batches: Sequence[Batch]) -> Iterator[Plan]:
    """Each as it will be once those before it are published."""
    for batch in batches:
        yield (plan := plan_batch(state, batch))
        state = published(plan)


def published(plan: Plan) -> State:
    names = {*plan.targets, *plan.put_off}
    targets = {n: {**plan.put_off.get(n, {}), **plan.targets.get(n, {})} for n in names}
    facts = [*(load for _, load in plan.reading), *months_of(plan.state.targets, targets)]
    return plan.state.after(facts, plan.pruned, [each.place for each in plan.models])


def estimates(pipeline: Pipeline, plans: Sequence[Plan]) -> list[Estimate]:
    """None where scanning is free."""
    if not plans or pipeline.warehouse.price_usd(0) is None:
        return []
    first = Estimate(plans[0], table_sizes(pipeline, plans[0].state), plans[0].state)
    return [replace(first, plan=each) for each in plans]


def table_sizes(pipeline: Pipeline, state: State) -> dict[Place, int]:
    stored = filter(state.has_table, state.graph.models.values())
    return pipeline.warehouse.billable_sizes([each.place for each in stored])


def describe(pipeline: Pipeline, state: State, batches: Sequence[Batch]) -> list[str]:
    """Lines for a terminal or a task's log. They end with the batches and their total."""
    plans = list(plans_of(state, batches))
    if not plans:
        return ["Dry run: 0 batch(es). Nothing is written."]
    request = batches[0].request
    written = [
        [name, _written(model, [each for each in plans if name in each.targets])]
        for name, model in state.graph.models.items()
        if any(name in each.targets for each in plans)
    ]
    lines = ["With its reach, each model writes:", *aligned(written, "  ")] if written else []
    if not any(each.shards for each in plans):
        lines.append("This builds on staged rows, and reads no shard.")
    if pruned := {load.day for each in plans for load in each.pruned}:
        lines.append(f"It deletes what was loaded for {in_words(pruned)}.")
    lines += dict.fromkeys(failure.message for _, failure in unreadable(request, state))

    lines.append(f"Dry run: {len(plans)} batch(es). Nothing is written.")
    billed = [each.total for each in estimates(pipeline, plans)]
    for number, plan in enumerate(plans):
        price = f", roughly {_price(pipeline, billed[number])}" if billed else ""
        lines.append(f"  {plan.batch.dates}: {_shards([plan])}{price}")
    price = f", about {_price(pipeline, sum(billed))}" if billed else ""
    return [*lines, f"In all: {_shards(plans)}{price}."]


def _shards(plans: Sequence[Plan]) -> str:
    sizes = [shard.size_bytes for each in plans for shard in each.shards.values()]
    return f"{len(sizes):,} shard(s), {decimal(sum(sizes))}"


def _price(pipeline: Pipeline, billed: int) -> str:
    return f"${pipeline.warehouse.price_usd(billed):,.2f} for {decimal(billed)} billed"


def _written(model: Model, plans: Sequence[Plan]) -> str:
    first = plans[0]
    if model.shape == "view":
        return "nothing: it is a view"
    if model.shape != "dated" or not model.date_column:
        return "any row"
    if model.name in first.graph.downstream([each.name for each in first.unlisted]):
        return "the dates that the batch's rows touch"
    return in_words(first.state.with_data(d for each in plans for d in each.writes(model) or ()))
