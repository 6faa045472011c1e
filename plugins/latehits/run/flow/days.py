"""How a build changes the record of a day. Pure functions.

Before a build, its models and all downstream of them become pending. They stop being so in the
step that publishes them. So whatever fails or is killed, a later run takes the day up again.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import date

from latehits.plan.graph import Graph
from latehits.plan.plan import Plan
from latehits.plan.records import ERASING, DayRecord
from latehits.plan.targets import LOST
from latehits.project.outcome import Failure
from latehits.run.flow.run import Run
from latehits.timeline import Timeline


def begun(
    timeline: Timeline, day: date, graph: Graph, models: Collection[str], run: Run
) -> DayRecord:
    record = timeline.records.get(day) or DayRecord(property_id=timeline.property.id, day=day)
    affected = {*models, *record.pending_models}
    if record.fingerprint is None and timeline.newer_shard(day):
        affected.update(graph.readers_of(timeline.property.format))
    return replace(
        record,
        status=_while_pending(record),
        pending_models=sorted(graph.downstream(affected)),
        is_final=False,
        operation=run.operation,
        run_id=run.id,
    )


def erasing(record: DayRecord, graph: Graph, models: Collection[str], run: Run) -> DayRecord:
    """It stays so until nothing is pending, whichever run gets it there."""
    return replace(
        record,
        status=ERASING,
        pending_models=sorted(graph.downstream({*models, *record.pending_models})),
        is_final=False,
        operation=run.operation,
        run_id=run.id,
    )


def published(
    record: DayRecord, timeline: Timeline, plan: Plan, models: Collection[str]
) -> DayRecord:
    """Once these models of the plan are up to date."""
    shard = plan.shards.get((record.property_id, record.day))
    readers = set(plan.graph.readers_of(timeline.property.format))
    hashes = {
        model.name: model.digest
        for model in plan.models
        if model.name in models and model.digest
        if not model.keeps_rows or (shard and model.name in readers)
        if model.shape == "seed" or record.day in plan.targets[model.name]
    }
    if record.fingerprint and not shard:
        hashes |= dict.fromkeys(_lost_staging(plan, readers.intersection(models), record.day), LOST)
    record = replace(record, model_hashes=record.model_hashes | hashes)
    if shard and timeline.newer_shard(record.day) and readers & set(models):
        record = replace(record, shard_kind=shard.kind, fingerprint=shard.fingerprint)
    if record.day not in plan.order.days:  # Another day's build needed it.
        return record
    return taken_in(record, models)


def _lost_staging(plan: Plan, readers: Collection[str], day: date) -> Iterator[str]:
    """Those that were dropped, and now write the day again with no rows to carry over."""
    for name in readers:
        before = plan.inventory.targets[name].get(day)
        if before and before.inputs == LOST and day in plan.targets.get(name, ()):
            yield name


def taken_in(record: DayRecord, models: Collection[str]) -> DayRecord:
    pending = [name for name in record.pending_models if name not in models]
    status = _while_pending(record) if pending else "built"
    return replace(record, status=status, pending_models=pending)


def _while_pending(record: DayRecord) -> str:
    return ERASING if record.is_erasing else "unfinished"


def judged(record: DayRecord, failures: Sequence[Failure], run: Run) -> DayRecord:
    """With the causes of what is still pending, and the count of the runs that have failed."""
    causes = {n: cause for n, cause in record.failure_causes.items() if n in record.pending_models}
    record = replace(record, failure_causes=causes | {each.model: each.cause for each in failures})
    if failures and record.failed_run_id != run.id:
        return replace(record, failed_runs=record.failed_runs + 1, failed_run_id=run.id)
    return record if record.failure_causes else replace(record, failed_runs=0, failed_run_id=None)
