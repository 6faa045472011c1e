"""Days laid out as one row a month, with a mark that tells the states apart without colour."""

from collections.abc import Mapping
from datetime import date
from itertools import groupby
from typing import NamedTuple

from latehits.plan.state import DayState

LONGEST_MONTH = 31
_FEWEST_MONTHS_TO_FOLD = 3


class Look(NamedTuple):
    mark: str
    colour: str
    meaning: str


LOOKS = {
    DayState.FINAL: Look("#", "#4caf7d", "built, and past the lookback"),
    DayState.PROVISIONAL: Look("+", "#64b5f6", "built, and may still change"),
    DayState.EMPTY: Look(".", "#b0b7bf", "no data came, and none is awaited"),
    DayState.MISSING: Look("?", "#e0a800", "its data has not arrived"),
    DayState.NEW: Look("N", "#b39ddb", "has data, and was never built"),
    DayState.UNFINISHED: Look("U", "#ef6f6c", "a build failed, was stopped, or is running"),
    DayState.RESTATED: Look("R", "#ff9f5a", "its data changed after it was built"),
    DayState.STALE: Look("S", "#c9a58a", "built with older SQL or settings"),
    DayState.UNREADABLE: Look("!", "#d0679d", "its file cannot be loaded"),
}


class Row(NamedTuple):
    label: str
    # For each day of the month. None where there is no such day.
    cells: list[DayState | None]


def month_rows(states: Mapping[date, DayState]) -> list[Row]:
    """A stretch of months in one state is folded into a row, so that years stay short."""
    months: dict[str, list[DayState | None]] = {}
    for day, state in sorted(states.items()):
        months.setdefault(f"{day:%Y-%m}", [None] * LONGEST_MONTH)[day.day - 1] = state
    # The first and the last month show where the days begin and end.
    inner = set(list(months)[1:-1])

    def sole_state(month: str) -> DayState | None:
        found = set(filter(None, months[month]))
        return found.pop() if len(found) == 1 and month in inner else None

    rows = []
    for sole, group in groupby(months, sole_state):
        labels = list(group)
        if sole and len(labels) >= _FEWEST_MONTHS_TO_FOLD:
            rows.append(Row(f"{labels[0]} to {labels[-1]}", [sole] * LONGEST_MONTH))
        else:
            rows += [Row(label, months[label]) for label in labels]
    return rows
