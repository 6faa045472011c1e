"""Where a pipeline stands: its days, its last runs, and what would bring it up to date."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from enum import IntEnum
from functools import cached_property

from latehits.alerts.notices import missing_days
from latehits.commands import reprocess_command
from latehits.dates import ONE_DAY, DateRange
from latehits.facts import Attempt
from latehits.pipeline import Pipeline
from latehits.plan.attempts import troubles
from latehits.plan.request import Request
from latehits.plan.state import DayState, State
from latehits.run.changes import what_changed
from latehits.settings import Freshness
from latehits.timeline import Timeline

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
        return max(self.timeline.loads, default=None)

    @property
    def checkpoint(self) -> date | None:
        """The newest day up to which all are past the lookback and built, or closed as empty."""
        checkpoint, lookback = None, self.timeline.lookback
        for day, state in self.states.items():
            if state not in (DayState.FINAL, DayState.EMPTY, DayState.STALE) or day in lookback:
                break
            checkpoint = day
        return checkpoint

    def freshness(self, limits: Freshness) -> Health:
        """By the days that readers lack, whether the export has stopped or the runs have."""
        timeline, newest = self.timeline, self.newest_loaded_day
        # A hole in old history is no news.
        gaps = [n for n in missing_days(timeline, limits) if not timeline.is_closed(n.dates.end)]
        lacking = [each.dates.start for each in gaps]
        last = max(timeline.shards, default=date.min) if timeline.has_ended else None
        if newest and newest < (last or timeline.property.last_day):
            lacking.append(newest + ONE_DAY)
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
    state: State
    # Whether the readers' copy has all that is published.
    is_shared: bool = True
    # Since when a run has been writing to the warehouse, if one is.
    writing_since: datetime | None = None

    @cached_property
    def properties(self) -> list[PropertyStatus]:
        return [
            PropertyStatus(each, {day: self.state.day_state(each, day) for day in each.days})
            for each in self.state.events
        ]

    def days_in(self, *states: DayState) -> list[date]:
        return sorted(
            {day for each in self.properties for day, its in each.states.items() if its in states}
        )

    @cached_property
    def remedy(self) -> Request | None:
        """It builds the targets that are behind and no others, so nothing is cheaper."""
        state = self.state
        days = state.days_to_build(state.graph.models, is_named=True)
        days |= {each.day for each in state.leftovers}
        if not days and state.days_with_data and (state.erasures or not self.is_shared):
            days = {state.days_with_data[-1]}  # Any run sees to these as it closes.
        if not days:
            return None
        today = max(each.today for each in state.events)
        dates = DateRange.spanning(min(day, today) for day in days)
        return Request(dates, only_outstanding=True, prune=bool(state.leftovers))

    @property
    def command(self) -> str | None:
        return reprocess_command(self.pipeline, self.remedy) if self.remedy else None

    @property
    def is_up_to_date(self) -> bool:
        """Whether every table equals a rebuild."""
        is_doubted = self.beyond_restaging or self.faults or self.unvouched or self.state.erasures
        return not (self.remedy or is_doubted)

    @cached_property
    def freshness(self) -> Health:
        return max(each.freshness(self.pipeline.settings.freshness) for each in self.properties)

    @property
    def health(self) -> Health:
        failed_on = {cause for each in self.state.attempts for cause in each.causes}
        unreadable = (t.cause_of(fault) for t in self.state.events for fault in t.undated_faults)
        if self.failed_days or failed_on.intersection(unreadable):
            return Health.RED
        is_done = bool(self.state.loads) and self.is_up_to_date
        return max(self.freshness, Health.GREEN if is_done else Health.AMBER)

    @property
    def failed_days(self) -> list[date]:
        """Those whose last build failed, and that have not been built since."""
        return sorted(day for day, left in self.state.unfinished.items() if left.failed)

    @property
    def faults(self) -> list[str]:
        """Why files are not loaded."""
        found = (f for t in self.state.timelines for f in (*t.faults.values(), *t.undated_faults))
        return list(dict.fromkeys(found))

    @property
    def changes(self) -> list[str]:
        return what_changed(self.state)

    @property
    def beyond_restaging(self) -> list[date]:
        """The days whose staging is stale and whose shard has expired."""
        state = self.state
        return sorted({d for t in state.timelines for d in state.stale_loads(t) & t.expired})

    @property
    def held_days(self) -> list[date]:
        """Those whose loading was undone."""
        return sorted({day for t in self.state.timelines for day in t.held if t.is_held(day)})

    @property
    def unvouched(self) -> list[str]:
        """The user's models that read something of which nothing tells whether it has changed."""
        return [
            name for name, m in self.state.graph.models.items() if m.is_custom and m.is_volatile
        ]

    def runs(self, most: int = _RUNS_SHOWN) -> list[RunSummary]:
        """Newest first."""
        runs = defaultdict(list)
        for each in self.state.attempts:
            runs[each.run_id].append(each)
        return [_summary(self.pipeline, each) for each in reversed(list(runs.values())[-most:])]


def status_of(pipeline: Pipeline) -> Status:
    """Lists the sources and reads the ledger, during a build too. Writes nothing."""
    pipeline = replace(pipeline, warehouse=pipeline.warehouse.for_readers())
    events, lease = pipeline.list_events(), pipeline.warehouse.lease(pipeline.name)
    with pipeline.warehouse.kept_open():
        # Asked on both sides of the reading, since a batch may begin or end during it.
        before, state = lease.held_since(), pipeline.state([*events, *pipeline.list_feeds(events)])
        after = lease.held_since()
        is_shared = bool(after) or not state.loads or pipeline.warehouse.is_shared()
    # A batch begins and ends within one holding of the lease.
    since = before or after
    dead = [
        replace(each, status="interrupted")
        for each in state.attempts
        if each.status == "running" and not (since and since <= each.started_at)
    ]
    return Status(pipeline, state.after(dead) if dead else state, is_shared, after)


def _summary(pipeline: Pipeline, attempts: Sequence[Attempt]) -> RunSummary:
    first, trouble = attempts[0], next(iter(troubles(attempts)), None)
    billed = sum(each.bytes_billed for each in attempts)  # Every attempt is paid for.
    return RunSummary(
        id=first.run_id,
        operation=first.operation,
        actor=first.actor,
        reason=first.reason,
        dates=DateRange.spanning(day for e in attempts for day in (e.start_date, e.end_date)),
        outcome=trouble.status if trouble else "succeeded",
        started_at=first.started_at,
        seconds=sum(each.seconds for each in attempts),
        bytes_billed=billed,
        usd=pipeline.warehouse.price_usd(billed),
        error=trouble.error if trouble else None,
    )
