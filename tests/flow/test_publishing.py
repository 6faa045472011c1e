"""Plan, draft, audit, publish and undo, through real dbt on DuckDB."""

import json
import subprocess
import sys
from dataclasses import replace
from datetime import date

import duckdb
import pytest

from latehits.cli.building import run_daily
from latehits.cli.undo import run_undo
from latehits.dates import DateRange
from latehits.errors import BadInput, LatehitsError
from latehits.plan.planning import plan_batch
from latehits.plan.request import Request
from latehits.project import runner
from latehits.run.caller import Caller
from latehits.run.run import Run
from latehits.run.status import status_of
from tests.flow.shop import DAYS, built_shop, copy_of, rebuild_of
from tests.promise.world import day, differences, edge_rows
from tests.support.events import page_view, purchase, write_shard

LAST = DAYS - 1
POLLER = """
import duckdb, sys, time
while True:
    try:
        with duckdb.connect(sys.argv[1], read_only=True) as database:
            database.execute("select count(*) from fct_sessions").fetchall()
            time.sleep(0.1)
    except duckdb.IOException:
        pass
    time.sleep(0.05)
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return built_shop(tmp_path_factory.mktemp("built"))


@pytest.fixture
def site(built, tmp_path):
    return copy_of(built, tmp_path / "site")


def restate(site, number, *extra):
    return write_shard(site.export, day(number), [*edge_rows(number), *extra])[0]


def visit(number, device):
    return page_view(f"{day(number)} 15:00", device=device)


def drafts(site):
    return site.rows(
        "select table_name from information_schema.tables where table_name like 'ops_draft%'"
        " or (table_schema != 'main' and table_type = 'VIEW')"
    )


def watched(site, during=lambda: None):
    """The site's pipeline, and for each call of dbt the models and the shards' days."""
    calls = []

    def build(project, models, tests, **options):
        shards = options["run_vars"]["latehits_plan"]["shards"]
        calls.append(([each.name for each in models], [each["day"] for each in shards]))
        outcome = runner.build(project, models, tests, **options)
        during()
        return outcome

    return replace(site.pipeline(), build=build), calls


def blocked(site):
    bad = restate(site, 4, purchase(f"{day(4)} 15:00", "huge", 9999.0, session=None))
    with pytest.raises(LatehitsError, match="purchase_without_session failed"):
        site.reprocess(day(4), day(4))
    return bad


def test_what_a_blocking_test_rejects_reaches_no_reader(site, built):
    blocked(site)
    assert site.tables() == built.tables()
    assert site.rows("select transaction_id from ops_purchase_without_session") == [
        {"transaction_id": "huge"}
    ]


@pytest.mark.slow
def test_a_blocked_day_holds_no_other_back_and_may_be_deleted(site, tmp_path):
    bad, first_version = blocked(site), (site.export / f"events_{day(4):%Y%m%d}.parquet")
    restate(site, 5, visit(5, "nearby"))
    site.reprocess(day(5), day(5))
    assert site.rows("from fct_transactions where transaction_id = 'huge'") == []
    assert drafts(site) == []

    bad.unlink()
    site.reprocess(day(4), day(4))
    assert [each for each in site.checks() if each.level == "block"] == []
    assert restate(site, 4) == first_version
    assert differences(site.tables(), rebuild_of(site, tmp_path / "rebuild").tables()) == {}


@pytest.mark.slow
def test_a_collapsed_day_is_not_published_and_a_newer_day_is(site):
    before = site.rows(f"from fct_channel_daily where date_day = '{day(7)}' order by all")
    write_shard(site.export, day(7), [visit(7, "alone")])
    with pytest.raises(LatehitsError, match="daily_events_collapsed failed"):
        site.run(day(7))
    assert site.rows(f"from fct_channel_daily where date_day = '{day(7)}' order by all") == before

    restate(site, 8, visit(8, "newer"))
    with pytest.raises(LatehitsError, match=f"daily_events_collapsed failed on {day(7)}:"):
        site.run(day(8))
    devices = site.rows("select user_pseudo_id from fct_sessions where len(user_pseudo_id) = 5")
    assert {"newer", "alone"} & {row["user_pseudo_id"] for row in devices} == {"newer"}


def test_a_custom_model_holds_back_only_itself_and_its_dependants(site):
    before = site.tables()
    restate(site, LAST, visit(LAST, "boom"))
    with pytest.raises(LatehitsError, match="fragile failed"):
        site.run(day(LAST))
    changed = differences(site.tables(), before)
    assert {"fct_sessions", "dim_users", "buyers", "recent"} <= set(changed)
    assert not {"fragile", "after_fragile"} & set(changed)
    assert site.rows("select pending_models from ops_ledger where status != 'built'") == [
        {"pending_models": '["after_fragile", "fragile"]'}
    ]


@pytest.mark.slow
def test_a_custom_model_that_reads_all_history_follows_it(site, tmp_path):
    """A purchase changes what `buyers` says of the same user's sessions on any date."""
    restate(site, LAST, purchase(f"{day(LAST)} 15:00", "more", 7.0, device="buyer", session=LAST))
    site.run(day(LAST))
    assert differences(site.tables(), rebuild_of(site, tmp_path / "rebuild").tables()) == {}


@pytest.mark.slow
def test_a_day_is_judged_again_when_an_earlier_day_changes_what_is_expected_of_it(site):
    def outside_band():
        return [each.day for each in site.checks() if each.test == "daily_events_outside_band"]

    # Day 8 has 11 events, and the week before it now has 20: over half, but under 60%.
    restate(site, 1, *(visit(1, f"crowd{number}") for number in range(9)))
    site.reprocess(day(1), day(1))
    assert outside_band() == [day(8)]
    restate(site, 1)
    site.reprocess(day(1), day(1))
    assert outside_band() == []


def test_undo_puts_back_rows_and_ledger_and_the_next_run_leaves_them(site, capsys):
    def ledger():
        return site.rows(
            "select * exclude (updated_at, is_final, operation, run_id) from ops_ledger"
            " where fingerprint is not null order by all"
        )

    before, ledger_before = site.tables(), ledger()
    for number in (6, 7, DAYS):
        restate(site, number, visit(number, "wrong"))
    site.reprocess(day(6), day(DAYS), batch_days=2)
    wrong_run = status_of(site.pipeline()).runs()[0].id
    assert site.cli("undo").returncode == 2
    assert site.tables() != before

    run_undo(site.pipeline(), None, yes=True)
    assert f"The run {wrong_run} is undone." in capsys.readouterr().out
    assert (site.tables(), ledger()) == (before, ledger_before)
    with pytest.raises(BadInput, match="undone already"):
        run_undo(site.pipeline(), wrong_run, yes=True)

    pipeline, calls = watched(site)
    run_daily(pipeline, day(DAYS))
    assert calls == []
    assert status_of(pipeline).remedy == Request(
        DateRange(day(6), day(DAYS)), only_outstanding=True
    )


@pytest.mark.slow
def test_undoing_a_change_of_settings_puts_the_views_back_too(built, tmp_path):
    site = copy_of(built, tmp_path / "site", conversion_events=["page_view"])
    site.reprocess(day(0), day(LAST), only_outstanding=True)
    assert "int_ga4__events_sessionized" in differences(site.tables(), built.tables())
    run_undo(site.pipeline(), None, yes=True)
    assert differences(site.tables(), built.tables()) == {}


@pytest.mark.slow
def test_brief_readers_fail_no_build_and_the_published_copy_can_always_be_read(site):
    seen = {}

    def look():
        seen["status"] = json.loads(site.cli("status", "--json").stdout)["pipelines"][0]
        with duckdb.connect(site.folder / "w.duckdb.published/w.duckdb", True) as copy:
            seen["polled"] = copy.execute(polled).fetchall()

    def look_while_the_file_is_held():
        with site.pipeline().warehouse._file.connect(read_only=False):
            look()

    polled = "select count(*) from recent where user_pseudo_id = 'polled'"
    restate(site, LAST, visit(LAST, "polled"))
    with subprocess.Popen([sys.executable, "-c", POLLER, site.warehouse]) as poller:
        try:
            run_daily(watched(site, look_while_the_file_is_held)[0], day(LAST))
        finally:
            poller.kill()
    assert (seen["status"]["up_to_date"], seen["polled"]) == (False, [(0,)])
    look()
    assert (seen["status"]["up_to_date"], seen["polled"]) == (True, [(1,)])

    site.rows("drop table latehits_work.ops_kept_ga4_2_fct_sessions")
    with pytest.raises(BadInput, match=r"its kept rows, \S+fct_sessions, are gone"):
        run_undo(site.pipeline(), None, yes=True)


def test_dbt_by_hand_writes_the_dates_that_the_planner_would(built, tmp_path):
    pipeline, dates = built.pipeline(), DateRange(day(3), day(4))
    run = Run(pipeline, Request(dates), Caller("test", "test"))
    plan = plan_batch(run.state(), *run.batches())
    windows = """{% for id, node in graph.nodes.items() if node.resource_type == 'model'
        and node.config.materialized != 'ephemeral' -%}
        {{ node.name }} {{ window_of(id).writes }}; {% endfor %}"""
    compiled = runner.run_command(
        pipeline.project,
        ["compile", "--inline", windows, "--log-level", "none"],
        run_vars={"start_date": str(dates.start), "end_date": str(dates.end)},
        credentials=pipeline.warehouse.dbt_credentials(),
        target=tmp_path,
    )
    by_hand = dict(each.split(None, 1) for each in compiled.sql["inline_query"].split(";")[:-1])
    planned = {m.name: plan.writes(m) for m in plan.models if m.shape != "seed"}
    ends = {name: sorted(days or [date.min, date.max]) for name, days in planned.items()}
    assert by_hand == {n: f"between date '{d[0]}' and date '{d[-1]}'" for n, d in ends.items()}
    assert planned["buyers"] is None
    assert len(planned["int_ga4__identity"]) > len(planned["stg_ga4__events"]) == 2
