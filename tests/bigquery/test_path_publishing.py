"""Publishing and undo with real dbt against the stand-in. Staging alone keeps them quick."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from latehits.cli.undo import run_undo
from latehits.facts import Erased, Load, Publication
from latehits.ledger.store import table_of
from latehits.project import runner
from latehits.warehouses.base import Overtaken
from tests.support.events import page_view, write_shard

from .engines import copy_shards
from .plain_dbt import dbt, on_standin
from .test_path_runs import DAYS, STAGING, build
from .test_path_runs import site as site

TABLE = f"acme.latehits.{STAGING[0]}"


def restate(site, standin):
    write_shard(site.export, DAYS.end, [page_view(f"{DAYS.end} 11:00", device="restated")])
    copy_shards(site.export, standin)


def devices(standin):
    return sorted(row["user_pseudo_id"] for row in standin.catalog.table(TABLE).rows)


def fingerprints(pipeline):
    return {each.key: each.fingerprint for each in pipeline.ledger.read(Load)}


def test_a_table_is_swapped_whole_keeps_what_its_owner_gave_it_and_can_be_put_back(site, standin):
    pipeline = site.pipeline()
    build(pipeline, "first")
    table = standin.catalog.table(TABLE)
    table.grants = grants = frozenset(
        {("roles/bigquery.dataViewer", "group:analysts@acme.example")}
    )
    before, loaded = devices(standin), fingerprints(pipeline)
    restate(site, standin)
    build(pipeline, "second")
    table = standin.catalog.table(TABLE)
    assert devices(standin) == [before[0], "restated"]
    assert (table.grants, table.partition_column) == (grants, "event_date")
    assert table.properties["clustering"]["fields"] == ["event_name", "property_id"]
    aside = [each.name for each in standin.catalog.tables("acme.latehits_ops")]
    assert aside == [f"ops_kept_ga4_2_{STAGING[0]}"]

    run_undo(pipeline, "second", yes=True)
    standin.catalog.advance_clock(days=400)
    assert (devices(standin), fingerprints(pipeline)) == (before, loaded)


@pytest.mark.slow
def test_a_draft_that_another_writer_has_overtaken_is_not_published(site, standin):
    pipeline = site.pipeline()
    build(pipeline, "first")
    before = devices(standin)
    restate(site, standin)

    def build_and_be_overtaken(*arguments, **options):
        [first] = pipeline.ledger.read(Publication)
        pipeline.ledger.write([replace(first, run_id="faster", number=2)])
        return runner.build(*arguments, **options)

    with pytest.raises(Overtaken):
        build(replace(pipeline, build=build_and_be_overtaken), "slower")
    assert devices(standin) == before


@pytest.mark.slow
def test_dbt_by_hand_fails_where_it_cannot_tell_whether_ids_are_erased(site, standin, tmp_path):
    pipeline = site.pipeline()
    pipeline.warehouse.prepare(table_of(Erased))
    write_shard(site.export, DAYS.end, [page_view(f"{DAYS.end} 11:00", device="erased")])
    copy_shards(site.export, standin)
    now = datetime.now(UTC)
    pipeline.ledger.write([Erased(kind="device", id="erased", run_id="r", erased_at=now)])
    ops = standin.catalog.dataset("acme.latehits_ops")
    ops.tables["ops_erasures"].rows[0]["property_id"] = None  # As format 2 left it.

    def by_hand():
        days = DAYS.start, DAYS.end
        return dbt(f"run --select {STAGING[0]}", on_standin(standin), tmp_path, days)

    ops.denied = {"bigquery.tables.list", "bigquery.tables.get"}
    assert "Access Denied" in by_hand().stdout
    assert standin.catalog.find(TABLE) is None
    ops.denied = {"bigquery.routines.list"}
    assert by_hand().returncode == 0
    assert len(devices(standin)) == 1
    assert "erased" not in devices(standin)
