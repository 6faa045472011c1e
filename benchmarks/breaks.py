"""Seeded breaks of tracking, each as a change to one day's staged events."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from random import Random
from typing import Any

from latehits.settings.marts import DEFAULTS

Query = Callable[[str], list[dict[str, Any]]]
KINDS = [
    "event dropped",
    "event respelt",
    "event renamed",
    "param dropped",
    "param renamed",
    "param retyped",
    "value lost",
    "tag gone",
]
# The part of the day's events that come after the release.
SIZES = [1.0, 1.0, 1.0, 0.8, 0.5]
FEWEST_TOUCHED = 10
_COLUMNS = {"all": "''", "browser": "browser", "hostname": "page_hostname"}


def text(value: str) -> str:
    return "'{}'".format(value.replace("'", "''"))


@dataclass(frozen=True)
class Break:
    kind: str
    day: date
    size: float
    dimension: str
    segment: str
    event: str
    param: str
    # The timestamp of the release.
    begins: int

    def __str__(self) -> str:
        what = " ".join(filter(None, [self.event, self.param]))
        return f"{self.day} {self.kind}: {what} in {self.segment or 'all'}, {self.size:.0%}"

    @property
    def subject(self) -> str:
        """A condition for the rows that it could touch, in any segment and at any time."""
        event = f"event_name = {text(self.event)}" if self.event else "true"
        return f"event_date = '{self.day}' and {event}"

    @property
    def touches(self) -> str:
        inside = within(self.dimension, self.segment)
        return f"({self.subject} and {inside} and event_timestamp >= {self.begins})"

    def applied_to(self, table: str) -> str:
        key = text(self.param)
        without = f"list_filter(event_params, lambda p: p.key != {key})"

        def each_param(change: str) -> dict[str, str]:
            changed = f"lambda p: if(p.key = {key}, struct_update(p, {change}), p)"
            return {"event_params": f"list_transform(event_params, {changed})"}

        as_text = "coalesce(p.value.int_value::varchar, p.value.double_value::varchar)"
        first, *rest = self.event.split("_")
        changes = {
            "event respelt": {
                "event_name": text(first + "".join(map(str.title, rest)) if rest else first.title())
            },
            "event renamed": {"event_name": "'site_action'"},
            "param dropped": {"event_params": without},
            "param renamed": each_param("key := 'field_' || left(md5(p.key), 4)"),
            "param retyped": each_param(
                f"value := struct_update(p.value, string_value := {as_text},"
                " int_value := null::bigint, double_value := null::double)"
            ),
            "value lost": {"event_params": without}
            | dict.fromkeys(["purchase_revenue", "purchase_revenue_usd"], "null"),
        }.get(self.kind)
        day = f"from {table} where event_date = '{self.day}'"
        if not changes:
            return f"{day} and {self.touches} is not true"
        altered = (f"if({self.touches}, {new}, {name}) as {name}" for name, new in changes.items())
        return f"select * replace ({', '.join(altered)}) {day}"


def within(dimension: str, segment: str) -> str:
    return f"{_COLUMNS.get(dimension, dimension)} = {text(segment)}"


def draw(seed: int, days: list[date], query: Query, table: str) -> Break:
    """Kinds take turns. All else is drawn evenly, until the break touches enough events."""
    rng, kind = Random(seed), KINDS[seed % len(KINDS)]
    for _ in range(1000):
        day, size = rng.choice(days), rng.choice(SIZES)
        of_day = f"where event_date = '{day}'"

        def one(sql: str) -> Any:
            values = [value for row in query(f"{sql} order by 1") for value in row.values()]
            return rng.choice(values) if values else None

        dimension = rng.choice(["browser", "hostname"] + ["all", "browser"] * (kind != "tag gone"))
        column = {"all": "''"}.get(dimension, dimension)
        segment = one(
            f"select distinct {column} from fct_event_daily {of_day} and {column} not null"
        )
        event = one(f"select distinct event_name from fct_event_daily {of_day}")
        event, param = {"tag gone": ("", ""), "value lost": ("purchase", "value")}.get(
            kind, (event, "")
        )
        if kind.startswith("param"):
            param = one(
                f"select param from fct_param_daily {of_day} and event_name = {text(event)}"
                f" and param not in {tuple(DEFAULTS['unwatched_names'])}"
                + " and string_events = 0" * (kind == "param retyped")
                + " qualify filled_events > max(events) over () / 2"
            )
        if segment is None or param is None:
            continue
        [row] = query(
            f"select quantile_disc(event_timestamp, {1 - size}) as t from {table} {of_day}"
        )
        found = Break(kind, day, size, dimension, segment, event, param, row["t"])
        [row] = query(f"select count(*) as n from {table} where {found.touches}")
        if row["n"] >= FEWEST_TOUCHED:
            return found
    raise ValueError(f"The export is too small for a break of the kind {kind}.")
