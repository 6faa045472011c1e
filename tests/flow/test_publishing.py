"""Plan, draft, audit, publish and undo, through real dbt on DuckDB."""

import json
import subprocess
import sys
from dataclasses import replace

import duckdb
import pytest

from latehits.cli.building import run_daily
from latehits.cli.undo import run_undo
from latehits.errors import BadInput, LatehitsError
from latehits.project import runner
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
