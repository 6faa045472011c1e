"""What the first tab shows of one property."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import groupby
from math import isclose
from typing import NamedTuple

from latehits.dates import DateRange
from latehits.facts import Check
from latehits.report.figures import Figures, Line, Table, between
from latehits.report.period import NO_DATA, doubts, last_full_week, period_before
from latehits.run.status import PropertyStatus, Status
from latehits.settings.ga4 import Ga4Settings
from latehits.warehouses.base import Row

# The first screen has the first of these that the property has a use for.
_HEADLINE = (
    *("revenue", "orders", "order_value", "conversion_rate", "sessions", "users"),
    *("cost", "roas", "engagement_rate", "new_users", "pageviews", "refunds"),
)
_TILES, _CHANNELS_NAMED = 8, 3
# As many as a phone has room for.
_OLDEST_AGE, _WEEKS = 6, 8
_EXTERNAL = "not (is_bot or is_internal)"


class Mover(NamedTuple):
    name: str
    change: float
    is_page: bool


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


def overviews(status: Status, asked: DateRange | None) -> Iterator["Overview"]:
    """One for each property that has a loaded day in the period."""
    settings = status.pipeline.settings
    for each in status.properties:
        if isinstance(settings, Ga4Settings) and (timeline := each.timeline).loads:
            period = asked or last_full_week(timeline, settings.week_starts_on)
            if any(day in period for day in timeline.loads):
                before = period_before(period, timeline)
                figures = Figures(status, timeline.property.id, period, before)
                yield Overview(each, figures, settings.currency)


@dataclass(frozen=True)
class Overview:
    status: PropertyStatus
    figures: Figures
    currency: str

    @cached_property
    def doubts(self) -> dict[str, set[date]]:
        return doubts(self.status, self.figures.status.state.facts.of(Check), self.figures.days)

    @cached_property
    def totals(self) -> Table:
        return self.figures.table(_HEADLINE)

    @property
    def headline(self) -> list[str]:
        return [name for name in _HEADLINE if name in self.totals.used][:_TILES]

    @property
    def lacks_amounts(self) -> bool:
        """Whether the order value is not simply the revenue over the orders."""
        now = self.totals.lines[0].now
        revenue, orders, value = (
            now.get(each) or 0 for each in ("revenue", "orders", "order_value")
        )
        return not isclose(revenue, orders * value)

    @cached_property
    def daily(self) -> Table:
        """A line for each day of both periods, with its figures as `now`."""
        read = self.figures.table(_HEADLINE, "day")
        found = {day: read.filled({}) for day in self.figures.days}
        found |= {day: {} for day in self.doubts.get(NO_DATA, ())}
        for each in read.lines:
            found[each.key[0]] = each.now if each.key[0] in self.figures.period else each.before
        return Table([Line((day,), values, {}) for day, values in found.items()], read.queries)

    def trend(self, name: str) -> list[str]:
        """SVG paths in a box of 100 by 30, from zero up: the period before, if any, and this."""
        values, days = [each.now.get(name) for each in self.daily.lines], len(self.figures.period)
        highest = max(filter(None, values), default=1)
        paths = []
        for first in range(0, len(values), days):
            own, path = values[first : first + days], ""
            for n, value in enumerate(own):
                if value is not None:
                    pen = "L" if n and own[n - 1] is not None else "M"
                    path += (
                        f"{pen}{100 * n / max(days - 1, 1):.1f} {30 - 30 * value / highest:.1f}h0"
                    )
            paths.append(path)
        return paths

    @cached_property
    def channels(self) -> Table:
        names = ["sessions", "conversion_rate", "orders", "revenue", "cost", "roas"]
        return self.figures.table(names, "channel")

    @cached_property
    def campaigns(self) -> Table:
        names = ["campaign_sessions", "campaign_orders", "campaign_revenue", "cost", "roas"]
        read = self.figures.table(names, "campaign", "source")
        # A name in brackets, such as (organic), stands for no campaign.
        named = [e for e in read.lines if e.now["cost"] or not e.key[0].startswith("(")]
        return Table(named, read.queries)

    @cached_property
    def landing_pages(self) -> Table:
        names = ["sessions", "engagement_rate", "conversion_rate", "orders", "revenue"]
        return self.figures.table(names, "landing_page")

    @cached_property
    def products(self) -> Table:
        names = ["item_views", "item_add_to_carts", "items_sold", "item_revenue"]
        return self.figures.table(names, "item_name")

    def movers(self, name: str) -> list[Mover]:
        """The channels whose figure changed most, and then the one landing page."""
        movers = []
        for table, most in [(self.channels, _CHANNELS_NAMED), (self.landing_pages, 1)]:
            is_page = table is self.landing_pages
            changes = [Mover(e.key[0], e.change(name), is_page) for e in table.lines if e.key[0]]
            changes.sort(key=lambda each: (-abs(each.change), each.name))
            movers += [each for each in changes[:most] if abs(each.change) >= 0.5]
        return movers

    @property
    def mover_queries(self) -> list[str]:
        tables = (self.channels, self.landing_pages)
        return [t.queries[n] for n in ("revenue", "sessions") for t in tables if n in t.queries]

    @cached_property
    def funnels(self) -> tuple[dict[str, list[Step]], str]:
        """Those that some session entered, and the query."""
        found, sql = self._read(
            "fct_funnel_daily",
            "funnel, step_number, step",
            "sum(sessions) as sessions",
            between("date_day", self.figures.period),
        )
        funnels = {}
        for name, group in groupby(found, lambda row: row["funnel"]):
            rows = list(group)
            if first := rows[0]["sessions"]:
                before = [0, *(row["sessions"] for row in rows[:-1])]
                funnels[name] = [
                    Step(r["step"], r["sessions"], r["sessions"] / first, _share(r["sessions"], n))
                    for r, n in zip(rows, before, strict=True)
                ]
        return funnels, sql

    @cached_property
    def cohorts(self) -> tuple[list[Cohort], str]:
        """The newest up to the period's end, and the query."""
        end = self.figures.period.end
        found, sql = self._read(
            "fct_cohorts",
            "cohort_week, age_weeks, is_complete",
            "sum(cohort_users) as cohort_users, sum(users) as users,"
            "\n    sum(cumulative_revenue_base) as revenue",
            between("cohort_week", DateRange(end, end).widened(7 * _WEEKS - 1, 0)),
        )
        cohorts = []
        for week, group in groupby(found, lambda row: row["cohort_week"]):
            ages = list(group)
            size = ages[0]["cohort_users"]
            shares = [row["users"] / size if row["is_complete"] else None for row in ages]
            shares += [None] * _OLDEST_AGE
            cohorts.append(
                Cohort(week, size, shares[1 : _OLDEST_AGE + 1], _share(ages[-1]["revenue"], size))
            )
        return cohorts, sql

    def _read(self, model: str, grain: str, totals: str, dates: str) -> tuple[list[Row], str]:
        """For the tables whose rows overlap, so that no metric could add them up."""
        if not self.figures.is_built(model):
            return [], ""
        sql = (
            f"select {grain},\n    {totals}\nfrom {self.figures.relation(model)}"
            f"\nwhere {self.figures.is_own} and {_EXTERNAL}\n    and {dates}"
            f"\ngroup by {grain}\norder by {grain}"
        )
        return self.figures.rows(model, sql) or [], sql


def _share(part: float | None, whole: int) -> float | None:
    return part / whole if whole and part is not None else None
