"""Where the `ops_` tables go on BigQuery, and the descriptions of what is published."""

from dataclasses import replace
from datetime import date

import pytest

from latehits.ledger import DayRecord, Ledger
from latehits.ledger.store import table_of
from latehits.plan.graph import Place
from latehits.plan.records import PublicationRecord
from latehits.warehouses.base import Publication, Swap

from .path_support import warehouse_with


@pytest.mark.parametrize(("first", "home"), [(True, "latehits_ops"), (False, "latehits")])
def test_the_ledger_and_the_lease_stay_where_they_began(standin, monkeypatch, first, home):
    for day, separates_ops in [(1, first), (2, not first)]:
        warehouse = warehouse_with(standin, monkeypatch)
        warehouse.separates_ops = separates_ops
        lease = warehouse.lease("ga4")
        assert lease.try_acquire()
        Ledger(warehouse, "ga4").write([DayRecord(property_id="a", day=date(2024, 3, day))])
        lease.release()
    assert list(standin.catalog.datasets) == [f"acme.{home}"]
    assert len(standin.catalog.table(f"acme.{home}.ops_ledger").rows) == 2


def test_descriptions_are_published_and_written_again_only_if_they_differ(standin, monkeypatch):
    warehouse = warehouse_with(standin, monkeypatch)
    client, draft = warehouse.session.client, Place(warehouse.work_schema(), "draft")
    warehouse.query(f"create table {warehouse.quoted(draft)} as select 1 as n, 2 as m")
    swap = Swap(Place("latehits", "mart"), draft, description="A mart.", columns={"n": "It's n."})

    def published(swap):
        warehouse.publish(Publication("ga4", 1, table_of(PublicationRecord), [swap], [], 0))
        table = client.get_table("acme.latehits.mart")
        return table.description, [each.description for each in table.schema]

    assert published(swap) == ("A mart.", ["It's n.", None])
    longer = replace(swap, description="", columns={"m": "m" * 2000})
    assert published(longer) == ("A mart.", ["It's n.", "m" * 1024])
    monkeypatch.setattr(client, "update_table", None)
    assert published(longer) == ("A mart.", ["It's n.", "m" * 1024])
