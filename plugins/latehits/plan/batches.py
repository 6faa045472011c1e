"""Decides which days a run takes up, and in what batches. `plan.py` says what each batch writes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import zip_longest

from latehits.dates import ONE_DAY, DateRange, ranges_of
from latehits.errors import BadInput
from latehits.plan.request import MOST_BATCHES, Request, check_count
from latehits.plan.state import State

# After this many failed runs, a day is built alone, so that it cannot take its neighbours down.
_FAILED_RUNS_TO_ISOLATE = 2


@dataclass(frozen=True)
class Batch:
    request: Request
    days: Collection[date]
    # The first day of the run's next batch, to which this one puts off what it can.
    next_day: date | None = None
    # Models to rebuild on these days even if nothing has changed, as a forced request does all.
    again: Collection[str] = ()
    # It builds only what was put off to its days, by a run that then stopped. These are left out.
    closes_without: Collection[str] | None = None

    @property
    def dates(self) -> DateRange:
        return DateRange.spanning(self.days)


def batches_of(request: Request, state: State, most_shards: int | None = None) -> list[Batch]:
    """Of a request with a range, in the order to build them."""
    assert request.dates
    models = state.graph.select(request.select)
    longest = request.batch_days
    if most_shards:
        longest = min(longest, max(1, most_shards // len(state.events)))
    behind = state.days_to_build(models, is_named=request.is_named)
    if request.prune:
        behind |= {each.day for each in state.leftovers}
    if request.is_named:
        _refuse_pointless(request, state, models)
    if request.is_forced:
        check_count(request.dates, longest)
        done = _days_done(request, state) - behind - state.unfinished.keys()
        ranges = ranges_of(set(request.dates) - done, longest)
    else:
        days = {day for day in behind if day in request.dates}
        ranges = _least_failed_first(days, state, longest)[:MOST_BATCHES]
    return in_order(request, ranges)


def spared_by_pruning(request: Request, state: State) -> set[date]:
    """Whoever prunes a property that they have removed does not mean the others' expired days."""
    dates = request.dates or ()
    if not (request.trusts_source and any(each.day in dates for each in state.leftovers)):
        return set()
    return {day for each in state.timelines for day in each.expired if day in dates}


def in_order(request: Request, ranges: Sequence[DateRange]) -> list[Batch]:
    return [
        Batch(request, set(dates), following.start if following else None)
        for dates, following in zip_longest(ranges, ranges[1:])
    ]


def window_of(request: Request, state: State) -> DateRange | None:
    """The recent days that a scheduled run looks at."""
    extra = request.kind == "intraday"
    days = [
        day
        for each in state.events
        for day in DateRange(each.lookback.start, each.lookback.end + extra * ONE_DAY)
        if each.property.covers(day)
    ]
    return DateRange.spanning(days) if days else None


def recent_batch(request: Request, state: State, again: Collection[str] = ()) -> Batch | None:
    """A scheduled run's one batch. A day that keeps failing must not hold the others back."""
    behind = state.days_to_build(state.graph.models)
    window = window_of(request, state) or ()
    fewest = min((_failed_runs(day, state) for day in window if day in behind), default=0)
    days = [day for day in window if day in behind and _failed_runs(day, state) == fewest]
    if fewest >= _FAILED_RUNS_TO_ISOLATE:
        days = days[-1:]
    elif again:  # Days that are up to date must not take the turn of one that has failed.
        days = [day for day in window if day in days or day not in behind]
    return Batch(request, days, again=again) if days else None


def healing_of(
    state: State, most_days: int, tried: Collection[date]
) -> tuple[Request | None, list[date]]:
    """What a daily run goes on to, and the older days that are too many to build unasked."""
    # A finished export has no recent days, and its older ones can still change.
    window = window_of(Request(kind="daily"), state) or state.events[0].lookback
    behind = sorted(d for d in state.days_to_build(state.graph.models) if d <= window.end)
    healed = older = [day for day in behind if day < window.start]
    if len(older) > most_days:
        # A history that was never asked for must not keep loaded days from being healed.
        begun = [*state.unfinished, *(day for each in state.events for day in each.loads)]
        healed = [day for day in older if day >= min(begun, default=date.max)]
    if len(healed) > most_days:
        healed = []
    backlog = older[: len(older) - len(healed)]
    healed = healed + [day for day in behind if day in window and day not in tried]
    return Request(DateRange.spanning(healed), kind="healing") if healed else None, backlog


def closing_batch(request: Request, state: State, run_id: str) -> Batch | None:
    """What a run that has stopped early had put off, but for what has just failed by itself."""
    own = [each for each in state.attempts if each.run_id == run_id]
    models = state.graph.models
    failed = [{failure["model"] for failure in each.failures} & models.keys() for each in own]
    alone = [n for names in failed if all(models[n].fails_alone for n in names) for n in names]
    without = state.graph.downstream(alone)
    owed_to = {
        target.owed_to
        for name in state.graph.models.keys() - without
        for target in state.targets[name].values()
    }
    days = {each.next_day for each in own if each.next_day and each.next_day in owed_to}
    request = replace(request, only_outstanding=True, prune=False)
    return Batch(request, days, closes_without=without) if days else None


def extent_of(state: State) -> str:
    return " ".join(
        f"{t.source.name} holds {DateRange.spanning(t.shards) if t.shards else 'no days'}."
        for t in state.events
    )


def _failed_runs(day: date, state: State) -> int:
    return state.unfinished[day].failed_runs if day in state.unfinished else 0


def _least_failed_first(days: set[date], state: State, longest: int) -> list[DateRange]:
    """A run stops at its first failure, so the days that are likeliest to fail come last."""
    # A day with no data costs nothing, so one batch may span it.
    free = set(DateRange.spanning(days)) - days - {*state.days_with_data} if days else set()
    ranges = []
    for count in sorted({_failed_runs(day, state) for day in days}):
        group = {day for day in days if _failed_runs(day, state) == count}
        for stretch in ranges_of(group | free, longest if count < _FAILED_RUNS_TO_ISOLATE else 1):
            if needed := group.intersection(stretch):
                ranges.append(DateRange.spanning(needed))
    return ranges


def _days_done(request: Request, state: State) -> set[date]:
    """What the last try from the start has finished, with its resumptions, and is not undone."""
    undone = {each.reason for each in state.attempts if each.operation == "undo"}
    done: set[date] = set()
    first_run = None
    for each in state.attempts if request.resume else ():
        if each.request == request.name:
            if not each.is_resume and each.run_id != first_run:
                first_run, done = each.run_id, set()
            is_done = each.status == "succeeded" and each.run_id not in undone
            done = done | each.days if is_done else done - each.days
    return done


def _refuse_pointless(request: Request, state: State, models: Collection[str]) -> None:
    """Days whose shards have expired count, and so does a hole between two days with data."""
    assert request.dates
    known = [*state.days_with_data, *state.unfinished]
    is_outside = not known or request.dates.end < min(known) or request.dates.start > max(known)
    # A file that cannot be read may hold those days.
    may_have = request.prune or any(each.undated_faults for each in state.events)
    if is_outside and request.is_forced and not may_have:
        advice = "Check the dates" if known else "Check the location, and that the export has begun"
        raise BadInput(f"There is no data for {request.dates}. {extent_of(state)} {advice}.")
    if not state.loads and not set(models).intersection(state.graph.readers):
        raise BadInput("Nothing is staged yet to build on. Reprocess without a selection first.")
