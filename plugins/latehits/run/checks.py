"""Reads back what a build produced: its row counts, and the days on which its tests failed."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import date

from latehits.facts import Check
from latehits.plan.graph import DataTest, Model, place_in
from latehits.plan.plan import PropertyDay
from latehits.plan.state import State
from latehits.run.building import Building
from latehits.warehouses.base import on_dates

# What dbt's unique, accepted_values and relationships call the tested column in their failing rows.
_VALUE_COLUMNS = ("unique_field", "value_field", "from_field")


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


def changed_checks(building: Building, state: State, published: Collection[str]) -> list[Check]:
    """A warning is about published rows. A blocking test is about the rows that it stopped."""
    plan, results, checks = building.plan, building.outcome.results, []
    failing = [each for each in state.facts.of(Check) if each.failing_rows]
    for test in plan.graph.tests.values():
        result, is_blocking = results.get(test.name), test.level == "block"
        is_judged = plan.graph.owner(test) in published or (is_blocking and result)
        if not is_judged or (result and result.status not in ("pass", "warn", "fail")):
            continue
        judged = (plan.judges(test) or plan.batch.days) if result else ()
        for each in (each for each in failing if each.test == test.name):
            # What blocked a day is over once the day is built, even with nothing left to test.
            is_of_batch = each.level == "block" or (result and not each.property_id)
            if each.day in judged or (is_of_batch and each.day in plan.batch.days):
                checks.append(replace(each, failing_rows=0, run_id=building.run_id))
        checks += failing_days(building, test)
    return list({each.key: each for each in checks}.values())


def failing_days(building: Building, test: DataTest) -> Iterator[Check]:
    plan, result = building.plan, building.outcome.results.get(test.name)
    if not result or result.status not in ("warn", "fail"):
        return
    for property_id, day, rows in _by_day(building, test) or [("", None, result.failing_rows)]:
        # Half a day's data always looks like a fault, and a missing day is freshness's to report.
        is_complete = not property_id or (property_id, day) in plan.complete_days
        if not day or (is_complete and day in (plan.judges(test) or plan.batch.days)):
            yield Check(
                test=test.name,
                property_id=property_id,
                day=day or max(plan.batch.days),
                level=test.level,
                failing_rows=rows,
                stored_in=test.stored_in,
                run_id=building.run_id,
            )


def _by_day(building: Building, test: DataTest) -> list[tuple[str, date | None, int]]:
    """Empty unless the failing rows have a date, or values by which the model's rows are found."""
    warehouse = building.warehouse
    columns = warehouse.columns(place_in(test.stored_in)) if test.stored_in else []
    models = [building.plan.graph.models[name] for name in test.judged_models]
    dated = [each for each in models if each.date_column]
    rows, owner = test.stored_in, "''"
    day = next((e for e in ("failed_on", *(m.date_column for m in dated)) if e in columns), None)
    if day == "failed_on" and "property_id" in columns:
        owner = "property_id"
    elif not day and dated:
        rows, day = _rows_behind(building, test, dated[0], columns), dated[0].date_column
    if not (rows and day):
        return []
    found = warehouse.query(
        f"select {owner} as owner, cast({day} as date) as failed_on, count(*) as failing_rows"
        f" from {rows} group by 1, 2"
    )
    return [(each["owner"] or "", each["failed_on"], each["failing_rows"]) for each in found]


def _rows_behind(
    building: Building, test: DataTest, model: Model, stored: Collection[str]
) -> str | None:
    """The model's rows that have a failing value of the tested column, or a failing key."""
    pairs = [(test.column, each) for each in (*_VALUE_COLUMNS, test.column)] + [(model.key,) * 2]
    own, value = next(((own, each) for own, each in pairs if own and each in stored), (None, None))
    if not own or model.name not in building.plan.targets:
        return None
    draft = building.drafts.tables.get(model.name)
    table = building.relation(model) if draft in building.present() else model.relation
    failing = f"select {value} from {test.stored_in}"
    return (
        f"(select {model.date_column} from {table}"
        f" where {on_dates(str(model.date_column), building.plan.judges(test))}"
        f" and ({own} in ({failing}) or {own} is null and exists ({failing} where {value} is null))"
        ") as failing"
    )
