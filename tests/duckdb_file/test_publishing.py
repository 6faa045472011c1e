"""A draft that has most of a table's rows takes its place. The result is the same either way."""

import subprocess
import sys

import duckdb
import pytest

from latehits.facts import Publication
from latehits.ledger.store import table_of
from latehits.plan.graph import Place
from latehits.warehouses.base import Commit, LedgerChange, Swap
from latehits.warehouses.duckdb import DuckDBWarehouse
from tests.support.small import day

MART, DRAFT, KEPT = (Place("main", name) for name in ("mart", "ops_draft", "ops_kept"))


def publish(warehouse, *, is_most=True, kept=KEPT):
    """Days 1 and 2 of three. The draft has a stray row of the third."""
    dates, runs = [day(1), day(2)], table_of(Publication)
    swap = Swap(MART, DRAFT, "day", dates, keep_in=kept, keep_dates=dates, is_most=is_most)
    warehouse.publish(Commit("p", 1, runs, [swap], [LedgerChange(runs, [])], 7))


def pages(warehouse, table):
    return [row["page"] for row in warehouse.query(f"from {warehouse.quoted(table)} order by day")]


@pytest.fixture
def warehouse(tmp_path):
    with duckdb.connect(tmp_path / "w.duckdb") as database:
        for table, word in {"mart": "old", "ops_draft": "new"}.items():
            database.execute(
                f"create table {table} as select date '{day(1)}' + range::int as day,"
                f" '{word} ' || (range + 1) as page from range(3)"
            )
        database.execute("create schema work; comment on column mart.page is 'By hand.'")
    return DuckDBWarehouse(tmp_path / "w.duckdb")


@pytest.mark.parametrize("is_most", [True, False])
@pytest.mark.parametrize("kept", [KEPT, Place("work", "ops_kept"), None])
def test_other_dates_and_comments_stay_and_the_replaced_rows_are_kept(warehouse, is_most, kept):
    publish(warehouse, is_most=is_most, kept=kept)
    assert pages(warehouse, MART) == ["new 1", "new 2", "old 3"]
    assert not kept or pages(warehouse, kept) == ["old 1", "old 2"]
    left = {p for p in warehouse.tables(["main", "work"]) if p.name != "ops_publications"}
    assert left == {MART, kept or MART, MART if is_most else DRAFT}
    described = "select comment from duckdb_columns() where table_name = 'mart' order by 1"
    assert warehouse.query(described)[0] == {"comment": "By hand."}


@pytest.mark.parametrize(
    ("change", "left"),
    [
        ("create index mine on mart (page)", "from duckdb_indexes() where table_name = 'mart'"),
        ("alter table mart add column lost int default 1", "from mart where lost = 1"),
    ],
)
def test_a_table_keeps_an_index_or_a_column_that_its_draft_lacks(warehouse, change, left):
    with duckdb.connect(warehouse.path) as database:
        database.execute(change)
    publish(warehouse)
    assert pages(warehouse, MART) == ["new 1", "new 2", "old 3"]
    assert warehouse.query(left)


def test_a_table_and_a_view_take_each_others_place_and_each_is_kept(warehouse):
    runs, query = table_of(Publication), Place("work", "query")
    to_view = Swap(MART, DRAFT, keep_in=KEPT, view_sql="select 1 as day, 'viewed' as page")
    for swap, shown in [(to_view, "viewed"), (Swap(MART, KEPT, keep_in=query), "old 1")]:
        warehouse.publish(Commit("p", 1, runs, [swap], [LedgerChange(runs, [])], 7))
        assert pages(warehouse, MART)[0] == shown
    assert (warehouse.tables(["main"])[MART], pages(warehouse, query)) == (False, ["viewed"])


def test_a_kill_just_after_the_commit_loses_none_of_it(warehouse):
    script = (
        "import os, sys, pathlib; from tests.duckdb_file.test_publishing import *\n"
        "with (warehouse := DuckDBWarehouse(pathlib.Path(sys.argv[1]))).kept_open():\n"
        "    publish(warehouse); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script, warehouse.path], check=True)
    assert warehouse.path.with_suffix(".duckdb.wal").stat().st_size
    assert pages(warehouse, MART) == ["new 1", "new 2", "old 3"]
    assert pages(warehouse, KEPT) == ["old 1", "old 2"]
