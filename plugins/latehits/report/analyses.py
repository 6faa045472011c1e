"""The funnels, the cohorts and the attribution models, without bots and internal traffic."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from latehits.report.facts import Facts
from latehits.warehouses.base import Row

MODELS = {
    "first": "First",
    "last": "Last",
    "linear": "Linear",
    "position": "Position",
    "time_decay": "Time decay",
}
# As many as a phone has room for.
OLDEST_AGE = 6
_MOST_CHANNELS = 12
_EXTERNAL = "not (is_bot or is_internal)"


class Step(NamedTuple):
    name: str
    sessions: int
    of_first: float
    of_previous: float | None


class Cohort(NamedTuple):
    week: date
    users: int
    # The share that was active, by age from week 1. None for a week that is not wholly loaded.
    retention: list[float | None]
    revenue_per_user: float | None


class Credit(NamedTuple):
    channel: str
    # Under `MODELS`.
    revenue: list[float]


@dataclass(frozen=True)
class Analyses:
    facts: Facts

    def funnels(self, property_id: str) -> dict[str, list[Step]]:
        """Those that some session entered."""
        funnels = {}
        for name, group in groupby(_own(self._steps, property_id), lambda row: row["funnel"]):
            rows = list(group)
            if first := rows[0]["sessions"]:
                before = [0, *(row["sessions"] for row in rows[:-1])]
                funnels[name] = [
                    Step(r["step"], r["sessions"], r["sessions"] / first, _share(r["sessions"], n))
                    for r, n in zip(rows, before, strict=True)
                ]
        return funnels

    def cohorts(self, property_id: str) -> list[Cohort]:
        cohorts = []
        for week, group in groupby(_own(self._ages, property_id), lambda row: row["cohort_week"]):
            ages = list(group)
            size = ages[0]["cohort_users"]
            shares = [row["users"] / size if row["is_complete"] else None for row in ages]
            shares += [None] * OLDEST_AGE
            cohorts.append(
                Cohort(week, size, shares[1 : OLDEST_AGE + 1], _share(ages[-1]["revenue"], size))
            )
        return cohorts

    def credits(self, property_id: str) -> list[Credit]:
        """The channels that earned most, and then the others as one."""
        rows = _own(self._credits, property_id)
        earning = [
            Credit(row["channel"], [row[f"{name}_revenue"] or 0 for name in MODELS]) for row in rows
        ]
        earning = sorted((c for c in earning if any(c.revenue)), key=lambda c: -sum(c.revenue))
        if others := [each.revenue for each in earning[_MOST_CHANNELS:]]:
            rest = Credit("All others", [sum(each) for each in zip(*others, strict=True)])
            return [*earning[:_MOST_CHANNELS], rest]
        return earning

    @cached_property
    def _steps(self) -> list[Row]:
        grain = "funnel, step_number, step"
        return self.facts.read("fct_funnel_daily", grain, "sum(sessions) as sessions", _EXTERNAL)

    @cached_property
    def _ages(self) -> list[Row]:
        totals = "sum(cohort_users) as cohort_users, sum(users) as users"
        totals += f", sum({self.facts.amount('fct_cohorts', 'cumulative_revenue')}) as revenue"
        if not (period := self.facts.period):
            return []
        recent = f"{_EXTERNAL} and cohort_week + 6 >= date '{period.start}'"
        return self.facts.read("fct_cohorts", "cohort_week, age_weeks, is_complete", totals, recent)

    @cached_property
    def _credits(self) -> list[Row]:
        revenue = self.facts.amount("fct_attribution", "revenue")
        totals = ", ".join(f"sum({revenue} * {name}_weight) as {name}_revenue" for name in MODELS)
        return self.facts.read("fct_attribution", "channel", totals, _EXTERNAL)


def _own(rows: Sequence[Row], property_id: str) -> list[Row]:
    return [row for row in rows if row["property_id"] == property_id]


def _share(part: float | None, whole: int) -> float | None:
    return part / whole if whole and part is not None else None
