"""The ledgers that earlier releases recorded, as tables of BigQuery."""

from dataclasses import replace
from datetime import UTC, datetime

import duckdb
import pytest

from latehits.facts import Attempt, DayRow, Erased, Publication, Record
from latehits.ledger.store import Ledger, table_of
from latehits.warehouses.base import Commit
from latehits.warehouses.duckdb import DuckDBWarehouse
from tests.release import format_1, format_2
from tests.release.recording import restore
from tests.support.site import Site

from .standin.arrow import table_from_arrow


def in_utc(value):
    return value.replace(tzinfo=UTC) if isinstance(value, datetime) else value


@pytest.mark.parametrize("release", [format_1, format_2])
def test_an_earlier_ledger_reads_as_on_duckdb_and_takes_a_commit(
    standin, warehouse, tmp_path, release
):
    site, kinds = restore(release.RECORDING, Site(tmp_path)), Record.__subclasses__()
    standin.catalog.add_dataset("acme.latehits")
    with duckdb.connect(site.warehouse) as database:
        for (name,) in database.sql("show tables").fetchall():
            if name in (kind.table for kind in kinds):
                table = table_from_arrow(
                    f"acme.latehits.{name}", database.table(name).to_arrow_table()
                )
                table.rows = [{n: in_utc(value) for n, value in row.items()} for row in table.rows]
                standin.catalog.create(table)

    def facts(warehouse):
        return {
            (pipeline, kind, each.key): each
            for pipeline in ("ga4", "telemetry")
            for kind in kinds
            for each in Ledger(warehouse, pipeline).read(kind)
        }

    expected = facts(DuckDBWarehouse(site.warehouse))
    assert facts(warehouse) == expected
    assert {Attempt, DayRow} | ({Erased} if release is format_2 else set()) <= {
        kind for _, kind, _ in expected
    }

    ledger = Ledger(warehouse, "ga4")
    attempt = replace(ledger.read(Attempt)[0], unbuilt=["a column of format 3"])
    undo = Publication(
        run_id="new", first_number=99, number=99, published_at=attempt.started_at, undoes="old"
    )
    warehouse.prepare(table_of(Erased))
    changes = ledger._changes([attempt, undo], [])
    warehouse.publish(Commit("ga4", 99, table_of(Publication), [], changes, 0))
    assert facts(warehouse) == expected | {("ga4", type(e), e.key): e for e in (attempt, undo)}
    assert standin.catalog.find("acme.latehits.ops_erasures") is None
