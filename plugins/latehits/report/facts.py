"""What the operations tab reads from the warehouse: a few small tables, over constant dates."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from latehits.dates import ONE_DAY, DateRange
from latehits.explain.tables import Tables
from latehits.facts import Check
from latehits.plan.graph import DataTest
from latehits.run.status import Status
from latehits.warehouses.base import Row, on_dates

DAYS_CHARTED = 90
_LEVELS = ("block", "page", "warn")


@dataclass(frozen=True)
class Verdict:
    test: DataTest
    has_run: bool
    failures: list[Check]

    @property
    def days(self) -> list[date]:
        return sorted({each.day for each in self.failures})


@dataclass(frozen=True)
class Facts:
    """Each list holds the rows of every property, and is empty if its model was never built."""

    status: Status

    @cached_property
    def period(self) -> DateRange | None:
        """The newest loaded days."""
        loaded = [day for each in self.status.state.events for day in each.loads]
        if not loaded:
            return None
        return DateRange(max(min(loaded), max(loaded) - (DAYS_CHARTED - 1) * ONE_DAY), max(loaded))

    @cached_property
    def events(self) -> list[Row]:
        return self._read("int_ga4__daily_counts", "event_date", "sum(events) as events")

    @cached_property
    def expected_events(self) -> list[Row]:
        return self._read("int_ga4__expected_events", "event_date", "max(expected_events) as usual")

    @cached_property
    def records(self) -> list[Row]:
        totals = (
            "sum(versions) as kept, sum(duplicate_rows) as duplicates, sum(excluded_rows) as aside"
        )
        return self._read("int_telemetry__daily_counts", "inserted_date", totals)

    @cached_property
    def verdicts(self) -> list[Verdict]:
        """Of every data test, the gravest first."""
        pipeline = self.status.pipeline
        failing = [each for each in self.status.state.facts.of(Check) if each.failing_rows]
        verdicts = [
            Verdict(
                test,
                pipeline.graph.owner(test) in self._tables.names,
                [each for each in failing if each.test == test.name],
            )
            for test in pipeline.graph.tests.values()
        ]
        return sorted(verdicts, key=lambda each: (_LEVELS.index(each.test.level), each.test.name))

    def _read(self, model: str, day: str, totals: str) -> list[Row]:
        """By property and day, within the period."""
        if not self.period:
            return []
        rest = f"where {on_dates(day, list(self.period))} group by 1, 2 order by 1, 2"
        return self._tables.rows(model, f"property_id, {day}, {totals}", rest)

    @cached_property
    def _tables(self) -> Tables:
        return Tables.of(self.status.pipeline.warehouse, self.status.state)
