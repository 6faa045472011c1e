"""Where things go on BigQuery, who can read them there, and that nothing there expires."""

from datetime import UTC, date, datetime

import pytest

from latehits.errors import LatehitsError
from latehits.facts import DayRow, Erased, Told
from latehits.ledger.store import Ledger, table_of
from latehits.plan.graph import Place

from .path_support import warehouse_with
from .standin.catalog import CREATOR, Table
from .standin.sql.values import field

LIST = table_of(Erased)
KEY = {"kmsKeyName": "projects/acme/locations/us/keyRings/r/cryptoKeys/k"}
OWNER = {"role": "OWNER", "userByEmail": "etl@acme.example"}
ANALYSTS = {"role": "READER", "groupByEmail": "analysts@acme.example"}


def marts(standin, **more):
    properties = {"access": [OWNER, ANALYSTS], "defaultEncryptionConfiguration": KEY, **more}
    standin.catalog.add_dataset("acme.latehits", properties=properties)


def readers(standin, name):
    access = standin.catalog.dataset(f"acme.{name}").properties["access"]
    return [each for each in access if each["role"] == "READER"]


def key(standin, name):
    return standin.catalog.dataset(f"acme.{name}").properties.get("defaultEncryptionConfiguration")


@pytest.mark.parametrize(("first", "home"), [(True, "latehits_ops"), (False, "latehits")])
def test_the_ledger_and_the_lease_stay_where_they_began(standin, first, home):
    for day, separates_ops in [(1, first), (2, not first)]:
        warehouse = warehouse_with(standin, separates_ops)
        lease = warehouse.lease("ga4")
        assert lease.try_acquire()
        row = DayRow(property_id="a", day=date(2024, 3, day), status="built")
        Ledger(warehouse, "ga4").write([row])
        lease.release()
    assert list(standin.catalog.datasets) == [f"acme.{home}"]
    assert len(standin.catalog.table(f"acme.{home}.ops_ledger").rows) == 2


@pytest.mark.parametrize("before", ["nothing", "marts", "both"])
@pytest.mark.parametrize("separates_ops", [False, True])
def test_the_ops_dataset_has_no_readers_and_the_marts_key(standin, before, separates_ops):
    if before != "nothing":
        marts(standin)
    if before == "both":
        standin.catalog.add_dataset("acme.latehits_ops")
    warehouse = warehouse_with(standin, separates_ops, work_dataset="scratch")
    warehouse.lease("ga4").reserve(1)
    warehouse.prepare(LIST)
    assert readers(standin, "latehits")
    for name in ("latehits_ops", "scratch"):
        assert readers(standin, name) == []
        assert key(standin, name) == (None if before == "nothing" else KEY)


def test_an_open_ops_dataset_that_cannot_be_closed_is_refused_with_the_commands(standin, warehouse):
    marts(standin)
    standin.catalog.add_dataset("acme.latehits_ops").denied.add("bigquery.datasets.update")
    with pytest.raises(LatehitsError, match=r"revoke .*projectReaders.*default_kms_key_name"):
        warehouse.prepare(LIST)


def test_drafts_never_fall_back_to_the_marts_dataset(standin, warehouse):
    marts(standin)
    standin.catalog.denied.add("bigquery.datasets.create")
    with pytest.raises(LatehitsError, match=r"create the dataset acme.latehits_ops.*Grant roles/"):
        warehouse.prepare(LIST)
    with pytest.raises(ValueError, match="would show drafts"):
        warehouse_with(standin, work_dataset="latehits")


@pytest.mark.parametrize("name", ["latehits", "latehits_ops", None])
@pytest.mark.parametrize("default", ["defaultTableExpirationMs", "defaultPartitionExpirationMs"])
def test_a_dataset_in_which_things_expire_is_refused_with_the_cure(standin, default, name):
    standin.catalog.is_sandbox = name is None
    if name:
        standin.catalog.add_dataset(f"acme.{name}", properties={default: "86400000"})
    name = name or "latehits"
    told = Told(cause="c", level="page", status="sent", summary="", run_id="r")
    for act in (lambda w: w.prepare(LIST), lambda w: Ledger(w, "ga4").write([told])):
        with pytest.raises(LatehitsError, match=f"Run: alter schema `acme`.`{name}` set options"):
            act(warehouse_with(standin, name == "latehits_ops"))
    assert not any(each.tables for each in standin.catalog.datasets.values())


@pytest.mark.parametrize("dataset", ["latehits", "latehits_ops"])
def test_a_list_of_format_2_ends_up_closed_and_whole(standin, warehouse, dataset):
    now = datetime.now(UTC)
    old = {"kind": "user", "id": "ann", "run_id": "r", "erased_at": now}
    row = {"pipeline": "ga4", **old, "format_version": 2, "updated_at": now}
    types = {str: "STRING", int: "INT64", datetime: "TIMESTAMP"}
    standin.catalog.add_dataset(f"acme.{dataset}")
    fields = [field(name, types[type(value)]) for name, value in row.items()]
    standin.catalog.create(Table(f"acme.{dataset}.ops_erasures", fields, [row]))
    ledger = Ledger(warehouse, "ga4")
    assert (warehouse.place_of(LIST).schema, ledger.read(Erased)) == (dataset, [Erased(**old)])

    warehouse.prepare(LIST)
    new = Erased(**old | {"id": "bob"}, property_id="shop")
    ledger.write([new])
    assert ledger.read(Erased) == [Erased(**old), new]
    assert list(warehouse.tables(["latehits", "latehits_ops"])) == [("latehits_ops", LIST.name)]


def test_whether_the_list_exists_is_known_or_is_an_error(standin, warehouse):
    assert warehouse.place_of(LIST) is None
    warehouse.prepare(LIST)
    assert warehouse.place_of(LIST) is None
    standin.catalog.dataset("acme.latehits_ops").denied.add("bigquery.tables.get")
    for act in (lambda: warehouse.place_of(LIST), lambda: Ledger(warehouse, "ga4").read(Erased)):
        with pytest.raises(LatehitsError, match="Access Denied"):
            act()


def test_a_preview_has_a_closed_dataset_of_its_own_and_needs_no_lease(standin, warehouse):
    marts(standin)
    lease = warehouse_with(standin).lease("ga4")
    assert lease.try_acquire()
    with warehouse.sandbox(LIST, keep=False) as one, warehouse.sandbox(LIST, keep=True) as other:
        assert len({warehouse.work_schema, one.work_schema, other.work_schema}) == 3
        assert (readers(standin, one.work_schema), key(standin, one.work_schema)) == ([], KEY)
        access = standin.catalog.dataset(f"acme.{one.work_schema}").properties["access"]
        assert access == [CREATOR, OWNER]
        other.query(f"create table {other.quoted(Place(other.work_schema, 't'))} as select 1 as n")
    lease.release()
    assert set(standin.catalog.datasets) == {"acme.latehits", f"acme.{other.work_schema}"}
    standin.catalog.advance_clock(days=8)
    assert warehouse.tables([other.work_schema]) == {}


def test_an_erasure_ends_previews_and_what_format_2_left_in_its_work_dataset(standin, warehouse):
    standin.catalog.add_dataset("acme.latehits_work")
    for name in ("ops_kept_ga4_1_t", "ops_draft_ga4_ab_t", "ops_kept_telemetry_1_t", "mine"):
        standin.catalog.create(Table(f"acme.latehits_work.{name}", []))
    with warehouse.sandbox(LIST, keep=True):
        pass
    warehouse.lease("ga4")
    warehouse.scrub()
    assert list(standin.catalog.datasets) == ["acme.latehits_work"]
    left = [each.name for each in warehouse.tables(["latehits_work"])]
    assert left == ["mine", "ops_kept_telemetry_1_t"]
