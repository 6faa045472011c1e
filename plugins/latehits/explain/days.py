"""Explains days from the marts: what broke, and what has really changed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import cache, cached_property

from latehits.errors import BadInput, suggestion
from latehits.explain.breaks import breaks_on
from latehits.explain.changes import FEWEST_DAYS, HISTORY_DAYS, changes_on
from latehits.explain.finding import Finding
from latehits.explain.tables import IS_UNFLAGGED, Tables
from latehits.warehouses.base import Row, on_dates

_OF_SESSIONS = {
    "sessions": "1",
    "pageviews": "pageviews",
    "conversions": "conversions",
    "transactions": "transactions",
    "revenue": "revenue_base",
}
METRICS = [*_OF_SESSIONS, "events"]
_UNASKED = ["sessions", "conversions", "revenue"]
_SESSION_SEGMENTS = ["channel", "device_category", "browser", "country", "landing_page"]
_EVENT_SEGMENTS = ["event_name", "platform", "browser", "hostname"]
_LARGEST_SEGMENTS = 25
# As long as int_tracking__rates remembers.
_LONGEST_BREAK_DAYS = 63
_LEAST_SPAN = 0.8


class Days:
    """Reads each table once, for all of these days."""

    def __init__(self, tables: Tables, days: Collection[date]) -> None:
        self._tables, self._days = tables, days
        self._counts = cache(self._read_counts)

    def explain(self, owner: str, day: date, metric: str | None = None) -> list[Finding]:
        """The likeliest first: a fault of that day, then a real change, then an older break."""
        breaks = [each for each, _ in self.breaks(owner, day)]
        if metric:
            breaks = [each for each in breaks if metric in each.metrics]
        if cut_short := self._cut_short(owner, day):
            return cut_short + breaks
        # A broken tag only looks like a change.
        spoilt = {name for each in breaks for name in each.metrics}
        names = [name for name in ([metric] if metric else _UNASKED) if name not in spoilt]
        changes = [each for name in names for each in self._changes(owner, day, name)]
        old = [each for each in breaks if each.since != day and not each.metrics]
        changes.sort(key=lambda each: -each.score)
        return [*(each for each in breaks if each not in old), *changes, *old]

    def breaks(self, owner: str, day: date) -> list[tuple[Finding, list[str]]]:
        found = [
            (each if each.since == day else _dated(each), subjects)
            for each, subjects in breaks_on(day, _of(owner, self._breaks))
        ]

        def rank(each: Finding) -> tuple[bool, bool, bool, float]:
            # A segment that is gone shifts the shares of all that is left.
            return each.since != day, not each.is_urgent, bool(each.events), -each.score

        return sorted(found, key=lambda pair: rank(pair[0]))

    def has_history(self, owner: str, day: date) -> bool:
        days = {row["day"] for row in _of(owner, self._counts("sessions")) if row["day"] < day}
        return len(days) >= FEWEST_DAYS

    def refuse_unknown(self, metric: str) -> None:
        if metric not in METRICS and not self._counts(metric):
            rest = f"where {self._since('event_date', HISTORY_DAYS)}"
            seen = self._tables.rows("fct_event_daily", "distinct event_name", rest)
            known = [*METRICS, *(row["event_name"] for row in seen)]
            raise BadInput(f"{metric!r} is no metric or recent event. {suggestion(metric, known)}")

    def _changes(self, owner: str, day: date, metric: str) -> list[Finding]:
        table, column = ("sessions", metric) if metric in _OF_SESSIONS else (metric, "events")
        return changes_on(day, metric, _of(owner, self._counts(table)), column)

    def _cut_short(self, owner: str, day: date) -> list[Finding]:
        spans = {row["day"]: row for row in _of(owner, self._spans)}
        hours = {d: (r["ends"] - r["begins"]) / timedelta(hours=1) for d, r in spans.items()}
        before = sorted(h for each, h in hours.items() if 0 < (day - each).days <= HISTORY_DAYS)
        # A quiet site's days are often short, so it takes less than nearly all of them had.
        if len(before) < FEWEST_DAYS or hours.get(day, 24) >= _LEAST_SPAN * min(before[1], 24):
            return []
        text = (
            f"The events cover only {hours[day]:.0f} hours, from {spans[day]['begins']:%H:%M} to"
            f" {spans[day]['ends']:%H:%M} UTC. The rest is late, or was never collected."
        )
        return [Finding(kind="late", property_id=owner, text=text, observed=round(hours[day], 1))]

    @cached_property
    def _breaks(self) -> list[Row]:
        dates = self._since("event_date", _LONGEST_BREAK_DAYS)
        return self._tables.rows("fct_tracking_breaks", "*", f"where {dates}")

    @cached_property
    def _spans(self) -> list[Row]:
        return self._tables.rows(
            "fct_event_daily",
            "property_id, event_date as day,"
            " min(first_seen_at) as begins, max(last_seen_at) as ends",
            f"where {self._since('event_date', HISTORY_DAYS)} and first_seen_at is not null"
            " group by 1, 2",
        )

    def _read_counts(self, what: str) -> list[Row]:
        """Of sessions, of all events, or of the event of that name."""
        if what == "sessions":
            sums = {name: (x, f"{x} * {x}") for name, x in _OF_SESSIONS.items()}
            return self._by_segment("fct_sessions", "session_date", _SESSION_SEGMENTS, sums)
        sums = {"events": ("events", "events / devices * events")}
        if what == "events":  # Bots too, since the volume tests count them.
            segments = [*_EVENT_SEGMENTS, "is_bot"]
            return self._by_segment("fct_event_daily", "event_date", segments, sums, "true")
        only = f"{IS_UNFLAGGED} and event_name = {self._tables.literal(what)}"
        return self._by_segment("fct_event_daily", "event_date", _EVENT_SEGMENTS[1:], sums, only)

    def _by_segment(
        self,
        model: str,
        date_column: str,
        dimensions: Sequence[str],
        sums: Mapping[str, tuple[str, str]],
        only: str = IS_UNFLAGGED,
    ) -> list[Row]:
        if model not in self._tables.names:
            return []
        cases = " ".join(f"when '{each}' then cast({each} as string)" for each in dimensions)
        listing = " union all ".join(f"select '{e}' as dimension" for e in ["all", *dimensions])
        totals = (f"sum({x}) as {n}, sum({xx}) as {n}_squared" for n, (x, xx) in sums.items())
        return self._tables.query(
            f"select * from (select property_id, {date_column} as day, dimension,"
            f" coalesce(case dimension {cases} else '' end, '(not set)') as segment,"
            f" {', '.join(totals)} from {self._tables.names[model]} cross join ({listing}) as named"
            f" where {self._since(date_column, HISTORY_DAYS)} and {only} group by 1, 2, 3, 4) as t"
            " where true qualify row_number() over (partition by property_id, day, dimension"
            f" order by {next(iter(sums))} desc, segment) <= {_LARGEST_SEGMENTS}"
        )

    def _since(self, column: str, days: int) -> str:
        back = [timedelta(each) for each in range(days + 1)]
        return on_dates(column, {day - each for day in self._days for each in back})


def _of(owner: str, rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if row["property_id"] == owner]


def _dated(found: Finding) -> Finding:
    return replace(found, text=f"{found.text} It began on {found.since}.")
