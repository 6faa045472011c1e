"""Puts the rows of fct_tracking_breaks into words: one finding for what broke together."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from datetime import date
from typing import TypeVar

from latehits.dates import first_of_spell
from latehits.explain.finding import Finding, listed
from latehits.warehouses.base import Row

T = TypeVar("T")
_OF_ORDERS = ["conversions", "transactions", "revenue"]
# By the name of an event or a param: the metrics that go wrong with it.
_SPOILS = {
    "page_view": ["pageviews"],
    "session_start": ["sessions"],
    "ga_session_id": ["sessions", "pageviews", *_OF_ORDERS],
    "value": ["revenue"],
    "currency": ["revenue"],
    "transaction_id": ["transactions", "revenue"],
}


def grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    """In the order of each group's first item."""
    groups = defaultdict(list)
    for each in items:
        groups[key(each)].append(each)
    return list(groups.values())


def subject_of(row: Row) -> str:
    """The same from day to day, for as long as a break lasts."""
    name = row["param"] or row["event_name"] or row["segment"]
    return f"{'urgent' if row['is_urgent'] else 'other'}/{name}"


def breaks_on(day: date, rows: Sequence[Row]) -> Iterator[tuple[Finding, list[str]]]:
    """Each with its subjects. `rows` are one property's, of that day and those before it."""
    days = {subject_of(own[0]): {r["event_date"] for r in own} for own in grouped(rows, subject_of)}
    today = sorted(
        (row for row in rows if row["event_date"] == day),
        key=lambda r: (not r["new_name"], -r["score"], r["event_name"], r["param"], r["kind"]),
    )
    subjects = [_alike(own) for own in grouped(today, subject_of)]

    def since(own: list[Row]) -> date:
        return first_of_spell(day, days[subject_of(own[0])])

    def together(own: list[Row]) -> Hashable:
        top = own[0]
        if top["kind"] != "vanished" or not top["event_name"]:
            return subject_of(top)
        # Params go together only if the same events lack them.
        lacking = frozenset((r["event_name"], r["events"]) for r in own if r["param"])
        return lacking, top["dimension"], top["segment"], since(own), top["is_urgent"]

    for group in grouped(subjects, together):
        yield _finding(group, since(group[0])), [subject_of(own[0]) for own in group]


def _alike(rows: list[Row]) -> list[Row]:
    """Of one subject: a row for each event that it broke in as it did in the first."""
    same = grouped(rows, lambda row: (row["kind"], row["dimension"], row["segment"]))[0]
    return [own[0] for own in grouped(same, lambda row: row["event_name"])]


def _finding(group: list[list[Row]], since: date) -> Finding:
    top, every = group[0][0], [row for own in group for row in own]
    counted = group[0] if top["param"] else every
    events = [row["event_name"] for row in counted if row["event_name"]]
    params = [own[0]["param"] for own in group if top["param"]]
    came, expected = (sum(row[name] for row in counted) for name in ("events", "expected_events"))
    metrics = [metric for name in params or events for metric in _SPOILS.get(name, ())]
    if not events:
        metrics += ["events", *_SPOILS["ga_session_id"]]
    elif not params:
        metrics += events + _OF_ORDERS * top["is_urgent"]
        metrics += ["events"] * (top["kind"] == "vanished" and expected - came > top["out_of"] / 2)
    elif not top["is_urgent"]:
        metrics = [each for each in metrics if each not in _OF_ORDERS or "ga_session_id" in params]
    is_version = top["dimension"] == "app_version"
    segment = f"{top['platform']} {top['segment']}" if is_version else top["segment"]
    words = _of_params(counted, events, params) if params else _of_events(counted, events)
    return Finding(
        kind="tracking",
        property_id=top["property_id"],
        text=f"{segment}: {words}." if segment else f"{words}.",
        metrics=list(dict.fromkeys(metrics)),
        events=events,
        params=params,
        dimension=top["dimension"],
        segment=top["segment"],
        observed=came,
        expected=round(expected, 1),
        score=round(sum(row["score"] for row in every), 1),
        since=since,
        is_urgent=top["is_urgent"],
    )


def _of_events(rows: list[Row], events: list[str]) -> str:
    top = rows[0]
    came, expected = (sum(row[name] for row in rows) for name in ("events", "expected_events"))
    if not events:
        return f"{came:,} visitors, where about {expected:,.0f} were expected; its tag may be gone"
    if top["kind"] == "off_plan":
        return f"{events[0]} is in the tracking plan, and has not come for a week"
    if top["kind"] == "renamed":
        return (
            f"{events[0]} has become {top['new_name']}:"
            f" {top['new_events']:,} events have the new name, and {came:,} the old"
        )
    return f"{came:,} {listed(events)} events; the day's traffic should bring {expected:,.0f}"


def _of_params(rows: list[Row], events: list[str], params: list[str]) -> str:
    top = rows[0]
    came, whole, expected, new = (
        sum(row[name] or 0 for row in rows)
        for name in ("events", "out_of", "expected_events", "new_events")
    )
    noun = "purchases" if events == ["purchase"] else f"{listed(events)} events"
    among = f"of {whole:,} {noun}"
    if top["kind"] == "renamed":
        return f"{params[0]} has become {top['new_name']} in {new:,} {among}"
    if top["kind"] == "retyped":
        types = f"a {top['new_type']}, and no longer a {top['param_type']},"
        return f"{params[0]} is {types} in {new:,} {among}"
    if top["kind"] == "off_plan":
        typed = "" if top["param_type"] == "any" else f" as a {top['param_type']}"
        return f"{whole - came:,} {among} lack {params[0]}{typed}, which the tracking plan requires"
    usually = max(whole - expected, 0)
    return f"{whole - came:,} {among} have no {listed(params, 'or')}; usually {usually:,.0f}"
