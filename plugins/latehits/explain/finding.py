"""One thing that stands out on a day."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

_MOST_NAMED = 3


@dataclass(frozen=True, kw_only=True)
class Finding:
    """`latehits explain --json` prints these fields."""

    kind: Literal["tracking", "change", "late", "restated"]
    property_id: str
    text: str
    # Those that it accounts for. An event's name is a metric too.
    metrics: list[str] = field(default_factory=list)
    events: list[str] = field(default_factory=list)
    params: list[str] = field(default_factory=list)
    dimension: str = "all"
    segment: str = ""
    observed: float | None = None
    expected: float | None = None
    # The higher, the less likely by chance. It compares only findings of one kind.
    score: float = 0
    # Of a break: its first day, and whether it pages.
    since: date | None = None
    is_urgent: bool = False


def listed(names: Sequence[str], joint: str = "and") -> str:
    if len(names) > _MOST_NAMED + 1:
        names = [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} more"]
    return f"{', '.join(names[:-1])} {joint} {names[-1]}" if names[1:] else names[0]
