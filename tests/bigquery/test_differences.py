"""The queries that explain a preview or a failing test, on tables made without dbt."""

from datetime import date
from types import SimpleNamespace

import pytest

from latehits.plan.graph import DataTest, Graph, Model, Place
from latehits.run.checks import failing_days
from latehits.run.preview.differences import differences

DAYS = {date(2024, 3, 1), date(2024, 3, 2)}
TABLES = {
    "pages": ["date '2024-03-01' as day, 'a' as id, 'x' as page, [1] as tags, 1 as old"],
    "draft": [
        "date '2024-03-01' as day, 'a' as id, 'y' as page, [1] as tags, cast(null as int64) as n"
    ],
    "failing": ["'y' as value_field"],
}


def building_of(standin, warehouse, key):
    standin.catalog.add_dataset("acme.d")
    for name, [row] in TABLES.items():
        warehouse.query(f"create table {warehouse.quoted(Place('d', name))} as select {row}")
    own = {"schema": "d", "table": "pages", "is_custom": True, "key": key}
    model = Model("pages", "", None, [], [], [], "day", 0, 0, "", **own)
    draft = Place("d", "draft")
    plan = SimpleNamespace(
        graph=Graph([model], []),
        state=SimpleNamespace(has_table=lambda _: True),
        targets={"pages": DAYS},
        writes=lambda _: DAYS,
        judges=lambda _: DAYS,
    )
    results = {"pages": SimpleNamespace(status="success"), "known": SimpleNamespace(status="warn")}
    return SimpleNamespace(
        warehouse=warehouse,
        plan=plan,
        pipeline=SimpleNamespace(settings=None),
        drafts=SimpleNamespace(models=[model], tables={"pages": draft}),
        outcome=SimpleNamespace(results=results),
        present=lambda: [draft],
        relation=lambda _: warehouse.quoted(draft),
        run_id="",
    )


@pytest.mark.parametrize(
    ("key", "changed", "row"),
    [
        ("id", "page (1)", "pages, id 'a': page 'x' -> 'y'"),
        (None, "page", "pages, after: day 2024-03-01, page 'y'"),
    ],
)
def test_columns_and_rows_are_named(standin, warehouse, key, changed, row):
    _, columns, rows = differences(building_of(standin, warehouse, key))
    assert columns.lines[:3] == ["pages adds n", "pages removes old", f"pages changes {changed}"]
    assert "n is always null" in columns.lines[3]
    assert rows.lines[-1] == row


def test_a_failing_value_is_traced_to_its_day(standin, warehouse):
    stored_in = warehouse.quoted(Place("d", "failing"))
    test = DataTest("known", "", ["pages"], "warn", stored_in, "pages", column="page")
    [check] = failing_days(building_of(standin, warehouse, None), test)
    assert (check.day, check.failing_rows) == (min(DAYS), 1)
