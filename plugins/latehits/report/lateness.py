"""How much each day changed after it was first loaded. Pure functions of the ledger's loads."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from latehits.facts import Arrival


@dataclass(frozen=True)
class LateChange:
    day: date
    # Days after the run that first covers the day: the least lookback_days that takes it in.
    days_late: int
    # Negative if rows were taken away.
    rows: int
    # Of the most rows that the day has had.
    share: float


@dataclass(frozen=True)
class Delay:
    """All the changes that were equally late."""

    days_late: int
    days: int
    rows: int
    largest_share: float


def late_changes(loads: Iterable[Arrival]) -> list[LateChange]:
    """`loads` are those of one property."""
    versions = defaultdict(list)
    for load in sorted(loads, key=lambda each: each.loaded_at):
        versions[load.day].append(load)
    changes = []
    for day, seen in sorted(versions.items()):
        rows: Counter[int] = Counter()
        for before, after in pairwise(seen):
            rows[after.age_days - 1] += after.loaded_rows - before.loaded_rows
        most = max(each.loaded_rows for each in seen)
        changes += [
            LateChange(day, days_late, change, change / most)
            for days_late, change in sorted(rows.items())
            # What comes by the morning after is on time.
            if days_late > 0 and change
        ]
    return changes


def delays(changes: Iterable[LateChange]) -> list[Delay]:
    alike = defaultdict(list)
    for change in changes:
        alike[change.days_late].append(change)
    return [
        Delay(late, len(some), sum(abs(c.rows) for c in some), max(abs(c.share) for c in some))
        for late, some in sorted(alike.items())
    ]
