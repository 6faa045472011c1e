"""Which days a property's overview covers, and which of them a reader should doubt."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date

from latehits.dates import ONE_DAY, DateRange
from latehits.facts import Check
from latehits.plan.state import DayState
from latehits.run.status import PropertyStatus
from latehits.timeline import Timeline

NO_DATA, PROVISIONAL, BROKEN = "No data", "Provisional", "Broken tracking"
_BEHIND, _NO_RATE = "Out of date", "No exchange rate"
MEANINGS = {
    NO_DATA: "The totals lack these days.",
    _BEHIND: "These days wait to be built again.",
    BROKEN: "The site may have done better or worse than it recorded.",
    _NO_RATE: "Some revenue or cost is left out.",
    PROVISIONAL: "Late data may still change these days.",
}
_FAILING = dict.fromkeys(["orders_without_rate", "spend_without_rate"], _NO_RATE) | dict.fromkeys(
    [
        *["tracking_broken", "conversion_tracking_broken"],
        *["daily_events_collapsed", "daily_revenue_collapsed", "purchases_without_amount"],
        *["events_without_session_spike", "events_without_device_spike"],
        *["ga_session_id_missing", "user_pseudo_id_missing"],
    ],
    BROKEN,
)
_LAST_WEEKDAY = {"sunday": 5, "monday": 6}


def last_full_week(of: Timeline, week_starts_on: str) -> DateRange:
    """Of the loaded days. Until there is one, the newest seven or fewer."""
    newest = max(filter(of.is_complete, of.loads), default=max(of.loads))
    end = newest - (newest.weekday() - _LAST_WEEKDAY[week_starts_on]) % 7 * ONE_DAY
    if end - 6 * ONE_DAY < min(of.loads):
        return DateRange(max(min(of.loads), newest - 6 * ONE_DAY), newest)
    return DateRange(end - 6 * ONE_DAY, end)


def period_before(period: DateRange, of: Timeline) -> DateRange | None:
    """As many days again, if the history reaches that far back."""
    start = period.start - len(period) * ONE_DAY
    return DateRange(start, period.start - ONE_DAY) if start >= min(of.loads) else None


def doubts(of: PropertyStatus, checks: Iterable[Check], days: DateRange) -> dict[str, set[date]]:
    """By the keys of `MEANINGS`, and in their order."""
    timeline, found = of.timeline, defaultdict(set)
    for day in days:
        if day not in timeline.loads:
            found[NO_DATA].add(day)
            continue
        if of.states.get(day) not in (DayState.FINAL, DayState.PROVISIONAL):
            found[_BEHIND].add(day)
        if day >= timeline.lookback.start:
            found[PROVISIONAL].add(day)
    for each in checks:
        is_own = each.property_id in ("", timeline.property.id) and each.day in days
        if is_own and each.failing_rows and each.test in _FAILING:
            found[_FAILING[each.test]].add(each.day)
    return {name: found[name] for name in MEANINGS if name in found}
