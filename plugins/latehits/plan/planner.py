"""Decides which days a run takes up, and in what batches. `plan.py` says what each batch writes."""

import math
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date

from latehits.dates import ONE_DAY, DateRange, ranges_of
from latehits.errors import BadInput
from latehits.plan.records import BatchRecord
from latehits.timeline import Timeline

BATCH_DAYS = 30
LONGEST_RANGE_DAYS = 3_653
MOST_BATCHES = 1_000
# After this many failed runs, a day is built alone, so that it cannot take its neighbours down.
_FAILED_RUNS_TO_ISOLATE = 2


@dataclass(frozen=True)
class Reprocess:
    """What a reprocess was asked to do."""

    dates: DateRange
    batch_days: int = BATCH_DAYS
    select: Sequence[str] = ()
    resume: bool = False
    # Skip the days that are up to date. This is how a daily run hands over its healing.
    only_outstanding: bool = False
    # Delete the rows of properties and days that the settings no longer cover.
    prune: bool = False

    def __post_init__(self) -> None:
        if self.batch_days < 1:
            raise BadInput(f"A batch cannot have {self.batch_days} days. Use 1 or more.")
        if len(self.dates) > LONGEST_RANGE_DAYS and not self.only_outstanding:
            raise BadInput(f"{self.dates} is over ten years. Check the dates, or split the range.")
        _check_count(self.dates, math.ceil(len(self.dates) / self.batch_days))

    @property
    def name(self) -> str:
        """The same for an attempt and for its resumption."""
        if self.only_outstanding:
            return "healing"
        return " ".join([f"{self.dates.start}..{self.dates.end}", *sorted(self.select)])

    @classmethod
    def named(cls, name: str) -> "Reprocess | None":
        """The request that has this `name`. None for that of healing, or of another kind of run."""
        dates, *select = name.split(" ")
        start, dots, end = dates.partition("..")
        return cls(DateRange.parse(start, end), LONGEST_RANGE_DAYS, (*select,)) if dots else None

    def arguments(self) -> str:
        """As `latehits reprocess` takes it."""
        words = [str(self.dates.start), str(self.dates.end)]
        words += ["--batch-days", str(self.batch_days)] * (self.batch_days != BATCH_DAYS)
        words += ["--select", ",".join(self.select)] * bool(self.select)
        words += ["--resume"] * self.resume + ["--only-outstanding"] * self.only_outstanding
        return shlex.join(words + ["--prune"] * self.prune)

    def params(self) -> dict[str, object]:
        """As the reprocess DAG takes it."""
        chosen = {
            "start_date": str(self.dates.start),
            "end_date": str(self.dates.end),
            "batch_days": self.batch_days != BATCH_DAYS and self.batch_days,
            "select": ",".join(self.select),
            "resume": self.resume,
            "only_outstanding": self.only_outstanding,
            "prune": self.prune,
        }
        return {name: value for name, value in chosen.items() if value}


@dataclass(frozen=True)
class DailyPlan:
    # The recent days that the run looks at.
    window: DateRange | None
    # The other outstanding days: those to rebuild, and those that are too many to.
    healing: Reprocess | None = None
    backlog: Sequence[date] = field(default_factory=list)
    # The days of the window that it builds.
    days: Sequence[date] = field(default_factory=list)


def split_names(text: str | None) -> list[str]:
    """`events, Sessions` as people type it."""
    return (text or "").lower().replace(",", " ").split()


def plan_daily(
    timelines: Sequence[Timeline], most_days: int, *, assume_changed: bool = False
) -> DailyPlan:
    """`assume_changed` builds the lookback even where no fingerprint has changed."""
    own = [day for each in timelines for day in each.lookback if each.property.covers(day)]
    if not own:
        return DailyPlan(None)
    window = DateRange.spanning(own)
    outstanding = outstanding_days(timelines)
    recent = [day for day in window if assume_changed or day in outstanding]
    days = _least_failed(recent, timelines)
    healed = older = [day for day in outstanding if day < window.start]
    if len(older) > most_days:
        # A history that was never asked for must not keep loaded days from being healed.
        begun = (day for each in timelines for day in each.known_days if day in each.records)
        first = min(begun, default=date.max)
        healed = [day for day in older if day >= first]
    if len(healed) > most_days:
        healed = []
    backlog = older[: len(older) - len(healed)]
    healed = healed + [day for day in recent if day not in days]
    healing = Reprocess(DateRange.spanning(healed), only_outstanding=True) if healed else None
    return DailyPlan(window, healing, backlog, days)


def plan_intraday(timelines: Sequence[Timeline]) -> DailyPlan:
    """The changed days of the lookback and today. Those that failed before are the daily run's."""
    changed = [
        day
        for each in timelines
        for day in DateRange(each.lookback.start, each.lookback.end + ONE_DAY)
        if each.is_outstanding(day)
    ]
    if not changed:
        return DailyPlan(None)
    return DailyPlan(DateRange.spanning(changed), days=_least_failed(changed, timelines))


def plan_reprocess(
    request: Reprocess,
    timelines: Sequence[Timeline],
    history: Sequence[BatchRecord] = (),
    most_shards: int | None = None,
) -> list[DateRange]:
    """The batches, in the order to build them."""
    longest = request.batch_days
    if most_shards:
        longest = min(longest, max(1, most_shards // len(timelines)))
    if request.only_outstanding:
        return _healing_batches(request.dates, timelines, longest)[:MOST_BATCHES]
    _check_count(request.dates, math.ceil(len(request.dates) / longest))
    done = _days_done(request, history) if request.resume else set()
    unfinished = {d for t in timelines for d, record in t.records.items() if record.failure_causes}
    return ranges_of(set(request.dates) - (done - unfinished), longest)


def outstanding_days(timelines: Iterable[Timeline]) -> list[date]:
    return sorted(
        {day for t in timelines for day in {*t.shards, *t.records} if t.is_outstanding(day)}
    )


def _check_count(dates: DateRange, batches: int) -> None:
    if batches > MOST_BATCHES:
        raise BadInput(
            f"{dates} makes {batches:,} batches, and the limit is {MOST_BATCHES:,}."
            " Make the batches longer, or split the range."
        )


def _failed_runs(day: date, timelines: Sequence[Timeline]) -> int:
    return max(t.records[day].failed_runs if day in t.records else 0 for t in timelines)


def _least_failed(days: Sequence[date], timelines: Sequence[Timeline]) -> list[date]:
    """A build is published whole or not at all, so a day that fails must not hold others back."""
    failed_runs = {day: _failed_runs(day, timelines) for day in days}
    fewest = min(failed_runs.values(), default=0)
    group = sorted(day for day, runs in failed_runs.items() if runs == fewest)
    return group if fewest < _FAILED_RUNS_TO_ISOLATE else group[-1:]


def _healing_batches(
    dates: DateRange, timelines: Sequence[Timeline], longest: int
) -> list[DateRange]:
    """Days that have failed least come first, because a reprocess stops at its first failure."""
    failed_runs = {d: _failed_runs(d, timelines) for d in outstanding_days(timelines) if d in dates}
    # A day with no data costs nothing, so one batch may span it.
    free = {
        day
        for day in dates
        if day not in failed_runs and not any(t.has_data(day) for t in timelines)
    }
    batches = []
    for count in sorted(set(failed_runs.values())):
        days = {day for day, runs in failed_runs.items() if runs == count}
        for stretch in ranges_of(days | free, longest if count < _FAILED_RUNS_TO_ISOLATE else 1):
            if needed := days.intersection(stretch):
                batches.append(DateRange.spanning(needed))
    return batches


def _days_done(request: Reprocess, history: Sequence[BatchRecord]) -> set[date]:
    """What the last attempt from the start has finished, together with its resumptions."""
    done: set[date] = set()
    attempt = None
    for batch in sorted(history, key=lambda each: each.started_at):
        if batch.request == request.name:
            if not batch.is_resume and batch.run_id != attempt:
                attempt, done = batch.run_id, set()
            done = (
                done | set(batch.dates) if batch.status == "succeeded" else done - set(batch.dates)
            )
    return done
