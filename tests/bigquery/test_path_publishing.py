"""Publishing and undo with real dbt against the stand-in. Staging alone keeps them quick."""

from dataclasses import replace

import pytest

from latehits.cli.undo import run_undo
from latehits.errors import LatehitsError
from latehits.plan.records import PublicationRecord
from latehits.project import runner
from latehits.run.flow import Flow, Run
from latehits.warehouses.base import Overtaken
from tests.support.events import page_view, write_shard

from .engines import copy_shards
from .standin.errors import ApiError
from .test_path_runs import DAYS, STAGING
from .test_path_runs import site as site

TABLE = f"acme.latehits.{STAGING[0]}"


def build(pipeline, run):
    flow = Flow(pipeline, Run(run, "test"))
    with flow.turn():
        flow.build(DAYS, STAGING)


def restate(site, standin):
    write_shard(site.export, DAYS.end, [page_view(f"{DAYS.end} 11:00", device="restated")])
    copy_shards(site.export, standin)


def devices(standin):
    return sorted(row["user_pseudo_id"] for row in standin.catalog.table(TABLE).rows)


def fingerprints(pipeline):
    return {key: each.fingerprint for key, each in pipeline.ledger.days().items()}


@pytest.mark.parametrize("may_create_dataset", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_table_is_swapped_whole_keeps_what_its_owner_gave_it_and_can_be_put_back(
    site,
    standin,
    may_create_dataset,
):
    standin.catalog.add_dataset("acme.latehits")
    standin.catalog.denied = set() if may_create_dataset else {"bigquery.datasets.create"}
    pipeline = site.pipeline()
    build(pipeline, "first")
    table = standin.catalog.table(TABLE)
    table.grants = grants = frozenset(
        {("roles/bigquery.dataViewer", "group:analysts@acme.example")}
    )
    before, loaded = devices(standin), fingerprints(pipeline)
    restate(site, standin)

    def fail_at_the_end(job, number, sql):
        if sql.startswith("commit"):
            raise ApiError("invalid", "On purpose")

    standin.before_statement = fail_at_the_end
    with pytest.raises(LatehitsError, match="On purpose"):
        build(pipeline, "second")
    assert (devices(standin), fingerprints(pipeline)) == (before, loaded)

    standin.before_statement = lambda *_: None
    build(pipeline, "second")
    table = standin.catalog.table(TABLE)
    assert devices(standin) == [before[0], "restated"]
    assert (table.grants, table.partition_column) == (grants, "event_date")
    assert table.properties["clustering"]["fields"] == ["event_name", "property_id"]
    work = "acme.latehits_work" if may_create_dataset else "acme.latehits"
    aside = [t.name for t in standin.catalog.tables(work) if t.name[4:9] in ("draft", "kept_")]
    assert aside == [f"ops_kept_ga4_2_{STAGING[0]}"]

    run_undo(pipeline, "second", yes=True)
    assert (devices(standin), fingerprints(pipeline)) == (before, loaded)


@pytest.mark.slow
def test_a_draft_that_another_writer_has_overtaken_is_not_published(site, standin):
    pipeline = site.pipeline()
    build(pipeline, "first")
    before = devices(standin)
    restate(site, standin)

    def build_and_be_overtaken(*arguments, **options):
        [first] = pipeline.ledger.read(PublicationRecord)
        pipeline.ledger.write([replace(first, run_id="faster", number=2)])
        return runner.build(*arguments, **options)

    with pytest.raises(Overtaken):
        build(replace(pipeline, build=build_and_be_overtaken), "slower")
    assert devices(standin) == before
