"""The steps of a run. Each step that writes must be called inside `Flow.turn`."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from latehits.dates import DateRange
from latehits.errors import BadInput
from latehits.pipeline import Pipeline
from latehits.plan.inventory import Inventory
from latehits.plan.plan import Order, Plan
from latehits.plan.planner import Reprocess, plan_reprocess
from latehits.plan.planning import plan_batch
from latehits.plan.records import BatchRecord, DayRecord
from latehits.run.flow import days
from latehits.run.flow.batch import Batch, BuildFailed
from latehits.run.flow.run import Run
from latehits.run.flow.turns import take_turn
from latehits.sources.inspection import with_faults_on
from latehits.timeline import Timeline

__all__ = ["BuildFailed", "Flow"]
log = logging.getLogger("latehits")
_OLDEST_LISTING = timedelta(minutes=10)


class Flow:
    def __init__(self, pipeline: Pipeline, run: Run) -> None:
        if last_day := (run.request.dates.end if run.request else run.day):
            pipeline.refuse_future(last_day)
        self.pipeline = pipeline
        self.run = run
        self.ledger = pipeline.ledger
        pipeline.warehouse.label_jobs(run.labels(pipeline.name))

    @contextmanager
    def turn(self, return_within: float = 0) -> Iterator[None]:
        warehouse = self.pipeline.warehouse
        with (
            take_turn(
                warehouse.lease(self.pipeline.name),
                has_priority=self.run.request is None,
                on_wait=lambda: log.info("Another run is writing. Waiting for a turn."),
                return_within=return_within,
            ),
            warehouse.kept_open(),
        ):
            yield

    def listing(self) -> list[Timeline]:
        """The sources alone, with no look at the warehouse."""
        return self.pipeline.timelines(self.run.day, as_of=self.run.as_of, records={})

    def inventory(self, listing: Sequence[Timeline] | None = None) -> Inventory:
        """The warehouse and its ledger as they are now, beside this listing or a new one.

        A listing is made again if it is old, or if another run may have listed since: that one
        may have loaded a newer shard than this one knows of.
        """
        is_fresh = listing and datetime.now(UTC) - listing[0].now < _OLDEST_LISTING
        if listing and is_fresh and not self._has_other_run_begun(since=listing[0].now):
            return self.pipeline.inventory(listing)
        return self.pipeline.inventory(self.listing())

    def timelines(self) -> list[Timeline]:
        return self.inventory().timelines

    def batches(self, request: Reprocess, timelines: Sequence[Timeline]) -> list[DateRange]:
        history = self.ledger.read(BatchRecord) if request.resume else []
        has_begun = any(each.request == request.name for each in history)
        if not (request.prune or request.only_outstanding or has_begun):
            _refuse_range_without_data(request.dates, timelines)
        graph = self.pipeline.graph
        is_staging = set(graph.select(request.select)) & set(graph.readers)
        batches = plan_reprocess(request, timelines, history, self.pipeline.warehouse.most_shards)
        if not is_staging and not any(each.records for each in timelines):
            raise BadInput(
                "Nothing is staged yet to build on. Reprocess without a selection first."
            )
        return batches

    def order(self, dates: DateRange, models: Sequence[str]) -> Order:
        """A reprocess rebuilds all that it names, unless it asks for the outstanding days alone."""
        request = self.run.request
        is_explicit = not (request and request.only_outstanding)
        forced = models if is_explicit else ()
        return Order(set(dates), models, forced, is_explicit, bool(request and request.prune))

    def plan(self, order: Order, inventory: Inventory | None = None) -> Plan:
        inventory = inventory or self.inventory()
        if not order.prune:
            _refuse_renamed_property(inventory)
        return plan_batch(inventory, order)

    def plans(self, request: Reprocess, inventory: Inventory) -> list[Plan]:
        """Of each batch, were it the next to be built."""
        models = self.pipeline.graph.select(request.select)
        batches = self.batches(request, inventory.timelines)
        return [self.plan(self.order(dates, models), inventory) for dates in batches]

    def batch(self, order: Order, inventory: Inventory | None = None) -> Batch:
        inventory = with_faults_on(order.days, inventory or self.inventory())
        return Batch(self.pipeline, self.run, self.plan(order, inventory))

    def build(self, dates: DateRange, models: Sequence[str]) -> BatchRecord:
        """Build, test and publish the models over a range. Raises `BuildFailed`."""
        batch = self.batch(self.order(dates, models))
        batch.carry_out()
        return batch.record

    def begin(
        self, dates: DateRange, models: Sequence[str], timelines: Sequence[Timeline]
    ) -> list[tuple[Timeline, DayRecord]]:
        """Mark the days unfinished, so that some run will build them."""
        begun = [
            (each, days.begun(each, day, self.pipeline.graph, models, self.run))
            for each in timelines
            for day in dates
            if each.property.covers(day)
        ]
        self.ledger.write(r for each, r in begun if r != each.records.get(r.day))
        return begun

    def settle(self, listing: Sequence[Timeline] | None = None) -> list[Timeline]:
        """End a run: record which days are final now. Returns the state that it leaves."""
        inventory = self.inventory(listing)
        taken_up = {each.day for each in inventory.records if each.run_id == self.run.id}
        timelines = with_faults_on(taken_up, inventory).timelines
        self.ledger.write(
            replace(record, is_final=not record.is_final)
            for each in timelines
            for day, record in each.records.items()
            # A run for an old date cannot tell whether later days have left the lookback.
            if (each.is_outstanding(day) if record.is_final else each.is_settled(day))
        )
        return timelines

    def faults(self, timelines: Sequence[Timeline]) -> list[str]:
        """Why files that this run was to load are left out."""
        within = self.run.request.dates if self.run.request else None
        return [fault for each in timelines for fault in each.faults(within)]

    def _has_other_run_begun(self, since: datetime) -> bool:
        batches = self.ledger.read(BatchRecord)
        return any(each.run_id != self.run.id and each.started_at > since for each in batches)


def extent_of(timelines: Sequence[Timeline]) -> str:
    return " ".join(
        f"{t.property.source.name} holds {DateRange.spanning(t.shards) if t.shards else 'no days'}."
        for t in timelines
    )


def _refuse_range_without_data(dates: DateRange, timelines: Sequence[Timeline]) -> None:
    """Days whose shards have expired count, and so does a hole between two days with data."""
    known = [day for each in timelines for day in each.known_days]
    if any(each.undated_faults for each in timelines):
        return  # A file that cannot be read may hold those days.
    if not known or dates.end < min(known) or dates.start > max(known):
        advice = "Check the dates" if known else "Check the location, and that the export has begun"
        raise BadInput(f"There is no data for {dates}. {extent_of(timelines)} {advice}.")


def _refuse_renamed_property(inventory: Inventory) -> None:
    loaded_as = {(each.day, each.fingerprint): each.property_id for each in inventory.leftovers}
    for timeline in inventory.listed if loaded_as else ():
        for day, shard in timeline.shards.items():
            owners = (
                loaded_as.get((day, f)) for f in (shard.fingerprint, *shard.former_fingerprints)
            )
            if (former := next(filter(None, owners), None)) and timeline.newer_shard(day):
                raise BadInput(
                    f"The warehouse holds the property {former}, which the settings do not list,"
                    f" and {timeline.property.id} has the same shards: its days would count twice."
                    " Give it its former id again, or run the command that `latehits status` gives."
                )
