"""A day's findings, from the ledger and the marts: for `latehits explain`, and for alerts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from latehits.explain.days import Days
from latehits.explain.finding import Finding
from latehits.explain.tables import Tables
from latehits.facts import Arrival, Check
from latehits.plan.state import DayState, State
from latehits.timeline import Timeline
from latehits.warehouses.base import Warehouse

NOTHING = "Nothing stands out."
_NOT_AS_IT_WILL_BE = {
    DayState.MISSING: "Its data has not arrived.",
    DayState.EMPTY: "The source has no data of that day.",
    DayState.NEW: "Its data has arrived, and is not loaded yet.",
    DayState.UNREADABLE: "Its file cannot be loaded. `latehits status` says why.",
}
# Shares of a day's rows: a restatement that is worth a word, and one that comes first.
_SMALL, _LARGE = 0.01, 0.1
# Whether each of the tracking tests is of the urgent breaks.
_OF_BREAKS = {"conversion_tracking_broken": True, "tracking_broken": False}
# The tests that a broken tag also fails, and the metric that each is about.
_SYMPTOMS = {
    "daily_events_collapsed": "events",
    "daily_events_outside_band": "events",
    "daily_revenue_collapsed": "revenue",
    "purchases_without_amount": "revenue",
    "purchases_without_id": "transactions",
    "events_without_session_spike": "sessions",
    "ga_session_id_missing": "sessions",
    "purchase_without_session": "sessions",
    "session_without_start": "sessions",
}


def findings_on(
    day: date, of: Timeline, state: State, days: Days, metric: str | None = None
) -> list[Finding]:
    """The likeliest first."""
    if words := _NOT_AS_IT_WILL_BE.get(state.day_state(of, day)):
        return [Finding(kind="late", property_id=of.id, text=words)]
    if not of.is_complete(day):  # Half a day always looks like a change, but its shares hold.
        words = "Only part of the day has arrived, so its totals are not compared."
        breaks = [each for each, _ in days.breaks(of.id, day)]
        return [Finding(kind="late", property_id=of.id, text=words), *breaks]
    restated = list(_restatements(day, of, state))
    found = days.explain(of.id, day, metric)
    first = [each for each in restated if each.score >= _LARGE]
    return [*first, *found, *(each for each in restated if each not in first)]


def _restatements(day: date, of: Timeline, state: State) -> Iterator[Finding]:
    if day in of.newer:
        text = "The source has a newer version of the day, which is not loaded yet."
        yield Finding(kind="restated", property_id=of.id, text=text, score=1)
    loads = (e for e in state.facts.of(Arrival) if (e.property_id, e.day) == (of.id, day))
    whole = sorted((e for e in loads if e.shard_kind == "daily"), key=lambda each: each.loaded_at)
    if whole[1:]:
        was, now = whole[0].loaded_rows, whole[-1].loaded_rows
        if (change := abs(now - was) / max(was, 1)) >= _SMALL:
            yield Finding(
                kind="restated",
                property_id=of.id,
                text=f"Restated on {whole[-1].loaded_at:%Y-%m-%d}: {was:,} events became {now:,}.",
                observed=now,
                expected=was,
                score=round(change, 2),
            )


def with_findings(warehouse: Warehouse, state: State, checks: Sequence[Check]) -> list[Check]:
    """A tracking test gets its breaks. Any other gets its day's top finding."""
    days = Days(Tables.of(warehouse, state), {each.day for each in checks})

    def findings_of(check: Check, of: Timeline) -> list[list[str]]:
        breaks = days.breaks(of.id, check.day)
        if check.test in _OF_BREAKS:
            breaks = [each for each in breaks if each[0].is_urgent == _OF_BREAKS[check.test]]
            return [[subject, each.text] for each, subjects in breaks for subject in subjects]
        metric = _SYMPTOMS.get(check.test)
        for each, subjects in breaks:
            if metric in each.metrics:
                return [[subjects[0], each.text]]
        found = findings_on(check.day, of, state, days, metric)
        # What was restated is loaded by now, so it is not why a test fails.
        found.sort(key=lambda each: each.kind == "restated")
        return [["", found[0].text if found else NOTHING]]

    owners = {each.id: each for each in state.events}
    return [
        replace(each, findings=findings_of(each, owners.get(each.property_id, state.events[0])))
        for each in checks
        if each.property_id in owners or len(owners) == 1
    ]
