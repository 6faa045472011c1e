"""Reads back what a build produced: its row counts, and the days on which its tests failed."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import date

from latehits.pipeline import Pipeline
from latehits.plan.graph import DataTest, Model, Place
from latehits.plan.plan import PropertyDay
from latehits.plan.records import CheckRecord
from latehits.run.flow.building import Building
from latehits.warehouses.base import on_dates

CheckKey = tuple[str, str, date]


@dataclass(frozen=True)
class Counts:
    source_rows: int = 0
    duplicate_rows: int = 0
    excluded_rows: int = 0

    @property
    def loaded_rows(self) -> int:
        return self.source_rows - self.duplicate_rows - self.excluded_rows


def row_counts(building: Building, model: Model) -> dict[PropertyDay, Counts]:
    rows = building.warehouse.query(
        f"select property_id, {model.date_column} as counted_on,"
        f" source_rows, duplicate_rows, excluded_rows from {building.relation(model)}"
        f" where {on_dates(str(model.date_column), building.plan.targets[model.name])}"
    )
    return {(row.pop("property_id"), row.pop("counted_on")): Counts(**row) for row in rows}


def changed_checks(
    building: Building, known: Collection[CheckRecord], tests: Collection[DataTest]
) -> dict[CheckKey, CheckRecord]:
    """Where these tests fail, and where they did before and now pass."""
    checks: dict[CheckKey, CheckRecord] = {}
    plan, run_id = building.plan, building.run.id
    failing = [each for each in known if each.failing_rows]
    for test in tests:
        result = building.outcome.results.get(test.name)
        if result and result.status not in ("pass", "warn", "fail"):
            continue
        judged = (plan.judges(test) or plan.order.days) if result else ()
        for each in (each for each in failing if each.test == test.name):
            # What blocked a day is over once the day is built, even with nothing left to test.
            is_of_batch = each.level == "block" or (result and not each.property_id)
            if each.day in judged or (is_of_batch and each.day in plan.order.days):
                checks[key_of(each)] = replace(each, failing_rows=0, run_id=run_id)
        if result and result.status != "pass":
            for property_id, day, rows in _failing_days(building, test, result.failing_rows):
                checks[test.name, property_id, day] = CheckRecord(
                    test=test.name,
                    property_id=property_id,
                    day=day,
                    level=test.level,
                    failing_rows=rows,
                    stored_in=test.stored_in,
                    run_id=run_id,
                )
    return checks


def stored_failures(pipeline: Pipeline) -> list[Place]:
    """The tables of failing rows, those of tests that have since been removed included."""
    warehouse, graph = pipeline.warehouse, pipeline.graph
    named = {each.stored_in for each in graph.tests.values()}
    named |= {each.stored_in for each in pipeline.ledger.read(CheckRecord)}
    # Each is a quoted database, schema and table.
    schemas = {each.rsplit(".", 2)[1].strip('"`') for each in named if each}
    schemas |= {each.schema for each in graph.models.values()}
    tables = {each.rsplit(".", 1)[1].strip('"`') for each in named if each}
    return [place for place in warehouse.tables(schemas) if place.name in tables]


def key_of(check: CheckRecord) -> CheckKey:
    return check.test, check.property_id, check.day


def _failing_days(
    building: Building, test: DataTest, total: int
) -> Iterator[tuple[str, date, int]]:
    query, plan = building.warehouse.query, building.plan
    sample = query(f"select * from {test.stored_in} limit 1") if test.stored_in else []
    if not sample or not {"property_id", "failed_on"} <= set(sample[0]):
        yield "", max(plan.order.days), total
        return
    judged = plan.judges(test) or plan.order.days
    for row in query(
        f"select property_id, failed_on, count(*) as failing_rows"
        f" from {test.stored_in} group by 1, 2"
    ):
        day = row["failed_on"]
        # Half a day's data always looks like a fault, and a missing day is freshness's to report.
        if day in judged and (row["property_id"], day) in plan.complete_days:
            yield row["property_id"], day, row["failing_rows"]
