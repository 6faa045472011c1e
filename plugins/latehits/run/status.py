"""Where a pipeline stands: its days, its last runs, and what would bring it up to date."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from enum import IntEnum
from functools import cached_property

from latehits.alerts.notices import missing_days
from latehits.dates import ONE_DAY, DateRange
from latehits.errors import BadInput
from latehits.ledger import BatchRecord
from latehits.pipeline import Pipeline
from latehits.plan.inventory import Inventory
from latehits.plan.planner import BATCH_DAYS, LONGEST_RANGE_DAYS, Reprocess, plan_reprocess
from latehits.plan.records import DefinitionRecord
from latehits.run.changes import what_changed
from latehits.run.commands import refresh_of_stale, reprocess_command
from latehits.settings import Freshness
from latehits.timeline import DayState, Timeline

_RUNS_SHOWN = 5
OUTSTANDING = (DayState.NEW, DayState.UNFINISHED, DayState.RESTATED)


class Health(IntEnum):
    """The values are the exit statuses of `latehits status --check`. Errors have 1 and 2."""

    GREEN = 0
    AMBER = 3
    RED = 4


@dataclass(frozen=True)
class PropertyStatus:
    timeline: Timeline
    states: Mapping[date, DayState]

    @property
    def counts(self) -> dict[DayState, int]:
        """Only of the states that occur."""
        counts = Counter(self.states.values())
        return {state: counts[state] for state in DayState if counts[state]}

    @property
    def newest_loaded_day(self) -> date | None:
        return max(filter(self.timeline.is_loaded, self.timeline.records), default=None)

    def freshness(self, limits: Freshness) -> Health:
        """By the days that readers lack, whether the export has stopped or the runs have."""
        timeline, newest = self.timeline, self.newest_loaded_day
        # A hole in old history is no news.
        gaps = [n for n in missing_days(timeline, limits) if not timeline.is_closed(n.dates.end)]
        lacking = [each.dates.start for each in gaps] + ([newest + ONE_DAY] if newest else [])
        hours = max(map(timeline.age, lacking), default=timedelta.min) / timedelta(hours=1)
        if limits.page_after_hours is not None and hours >= limits.page_after_hours:
            return Health.RED
        return Health.AMBER if hours >= limits.warn_after_hours else Health.GREEN


@dataclass(frozen=True)
class RunSummary:
    id: str
    operation: str
    actor: str
    reason: str
    dates: DateRange
    outcome: str
    started_at: datetime
    seconds: float
    bytes_billed: int
    usd: float | None
    error: str | None


@dataclass(frozen=True)
class Status:
    pipeline: Pipeline
    properties: Sequence[PropertyStatus]
    # Newest first.
    runs: Sequence[RunSummary]
    inventory: Inventory
    # What made days stale, in sentences.
    changes: Sequence[str] = ()
    # Oldest first.
    batches: Sequence[BatchRecord] = ()
    # Since when a run has been writing to the warehouse, if one is.
    writing_since: datetime | None = None

    def days_in(self, *states: DayState) -> list[date]:
        return sorted(
            {day for each in self.properties for day, its in each.states.items() if its in states}
        )

    @cached_property
    def steps(self) -> list[Reprocess]:
        """The least work that leaves no day outstanding or stale, and no row that is not wanted."""
        timelines = [each.timeline for each in self.properties]
        steps = []
        if self.leftover_days:
            steps.append(Reprocess(DateRange.spanning(self.leftover_days), prune=True))
        outstanding = set(self.days_in(*OUTSTANDING)) - set(self.held_days)
        refresh = refresh_of_stale(self.pipeline, timelines)
        if request := self.stopped_request:
            steps.append(request)
            left = set[date]().union(*plan_reprocess(request, timelines, self.batches))
            # A selection may leave out what else those days need.
            if request.select:
                left &= self._days_pending_within(self.pipeline.graph.select(request.select))
            elif refresh and left.issuperset(refresh.dates):
                refresh = None
            outstanding -= left
        if outstanding:
            steps.append(Reprocess(DateRange.spanning(outstanding), only_outstanding=True))
        if self.held_days:
            steps.append(Reprocess(DateRange.spanning(self.held_days)))
        if refresh:
            steps.append(refresh)
        return steps

    @cached_property
    def stopped_request(self) -> Reprocess | None:
        """What finishes the last reprocess, if it stopped at a batch that is still unfinished."""
        asked = [each for each in self.batches if Reprocess.named(each.request)]
        if not asked or asked[-1].status not in ("failed", "interrupted"):
            return None
        last, request = asked[-1], Reprocess.named(asked[-1].request)
        if not (request and set(last.dates).intersection(self.days_in(DayState.UNFINISHED))):
            return None
        # The ledger has no batch_days, but every batch before the last was that long.
        own = [each.dates for each in asked if each.run_id == last.run_id]
        is_known = any(each.end < request.dates.end for each in own)
        with suppress(BadInput):  # What it selected may be gone.
            self.pipeline.graph.select(request.select)
            days = max(map(len, own)) if is_known else BATCH_DAYS
            return replace(request, batch_days=days, resume=True)
        return None

    @property
    def failed_days(self) -> list[date]:
        """Those whose last build failed, and that have not been built since."""
        return sorted({each.day for each in self.inventory.records if each.failure_causes})

    @cached_property
    def freshness(self) -> Health:
        return max(each.freshness(self.pipeline.settings.freshness) for each in self.properties)

    @property
    def health(self) -> Health:
        if self.failed_days:
            return Health.RED
        is_loaded = any(each.newest_loaded_day for each in self.properties)
        is_done = is_loaded and self.is_up_to_date
        return max(self.freshness, Health.GREEN if is_done else Health.AMBER)

    @property
    def is_up_to_date(self) -> bool:
        """Whether every table equals a rebuild."""
        return not (self.steps or self.beyond_restaging or self.faults)

    @property
    def faults(self) -> list[str]:
        """Why files are not loaded."""
        return [fault for each in self.properties for fault in each.timeline.faults()]

    @property
    def step_commands(self) -> list[str]:
        return [reprocess_command(self.pipeline, step) for step in self.steps]

    @property
    def command(self) -> str | None:
        """Does all the steps at once, at the price of rebuilding every model and day between."""
        if len(self.steps) > 1:
            dates = DateRange.spanning(d for s in self.steps for d in (s.dates.start, s.dates.end))
            if len(dates) <= LONGEST_RANGE_DAYS:
                request = Reprocess(dates, prune=bool(self.leftover_days))
                return reprocess_command(self.pipeline, request)
        return " && ".join(self.step_commands) or None

    @property
    def beyond_restaging(self) -> list[date]:
        """The days whose staging is stale and whose shard has expired."""
        return sorted({day for _, day in self.inventory.beyond_restaging})

    @property
    def leftover_days(self) -> list[date]:
        """Those with rows that the settings leave out, by their property or a start date."""
        return sorted({each.day for each in self.inventory.leftovers})

    @cached_property
    def held_days(self) -> list[date]:
        """Those whose loading was undone."""
        return sorted({d for t in self.inventory.listed for d in t.held if t.is_held(d)})

    def _days_pending_within(self, models: Iterable[str]) -> set[date]:
        """Those that lack some of these models, and nothing else."""
        inventory, own = self.inventory, set(models)
        others = {each.day for each in inventory.records if not own.issuperset(each.pending_models)}
        others |= {day for t in inventory.listed for day in t.shards if t.newer_shard(day)}
        for name in inventory.outstanding.keys() - own:
            others.update(map(inventory.home, inventory.outstanding[name]))
        return {each.day for each in inventory.records if each.pending_models} - others


def status_of(pipeline: Pipeline) -> Status:
    """Lists the source and reads the ledger, during a build too. Writes nothing."""
    pipeline = replace(pipeline, warehouse=pipeline.warehouse.for_readers())
    inventory, digests = pipeline.inventory(pipeline.timelines(records={})), pipeline.graph.digests
    properties = [
        PropertyStatus(each, {day: each.state(day, digests) for day in each.days})
        for each in inventory.timelines
    ]
    # Asked on both sides of the reading, since a batch may begin or end during it.
    lease = pipeline.warehouse.lease(pipeline.name)
    before, stored, after = (
        lease.held_since(),
        pipeline.ledger.read(BatchRecord),
        lease.held_since(),
    )
    batches = _with_the_dead_marked(stored, before or after)
    changes = what_changed(inventory, pipeline.ledger.read(DefinitionRecord))
    runs = _last_runs(pipeline, batches)
    return Status(pipeline, properties, runs, inventory, changes, batches, after)


def _with_the_dead_marked(
    batches: Iterable[BatchRecord], held_since: datetime | None
) -> list[BatchRecord]:
    """Oldest first. A batch begins and ends within one holding of the lease."""
    return [
        replace(each, status="interrupted")
        if each.status == "running" and not (held_since and held_since <= each.started_at)
        else each
        for each in sorted(batches, key=lambda each: each.started_at)
    ]


def _last_runs(pipeline: Pipeline, batches: Iterable[BatchRecord]) -> list[RunSummary]:
    runs = defaultdict(list)
    for batch in batches:
        runs[batch.run_id].append(batch)
    return [_summary(pipeline, each) for each in reversed(list(runs.values())[-_RUNS_SHOWN:])]


def _summary(pipeline: Pipeline, batches: Sequence[BatchRecord]) -> RunSummary:
    # Every attempt is paid for, but a retry that succeeds makes good the one before.
    last_attempts = {(each.dates, each.models): each for each in batches}.values()
    trouble = next((each for each in last_attempts if each.status != "succeeded"), None)
    billed = sum(each.bytes_billed for each in batches)
    first = batches[0]
    return RunSummary(
        id=first.run_id,
        operation=first.operation,
        actor=first.actor,
        reason=first.reason,
        dates=DateRange.spanning(day for b in batches for day in (b.start_date, b.end_date)),
        outcome=trouble.status if trouble else "succeeded",
        started_at=first.started_at,
        seconds=sum(
            (each.finished_at - each.started_at).total_seconds()
            for each in batches
            if each.finished_at
        ),
        bytes_billed=billed,
        usd=pipeline.warehouse.price_usd(billed),
        error=trouble.error if trouble else None,
    )
