"""What the second release stored still works."""

import shutil

import pytest

from latehits.errors import BadInput
from latehits.facts import (
    Arrival,
    Attempt,
    Check,
    DayRow,
    Definition,
    Erased,
    Publication,
    TargetMonth,
)
from latehits.ledger.store import table_of
from latehits.run.status import status_of
from tests.cli.calling import call
from tests.erase_and_preview.shop import holders, without_counts
from tests.models.building import values
from tests.promise.world import day, differences, edge_rows
from tests.release import format_2
from tests.release.format_2 import ERASED_METER, EVE, EVES_PHONE, LATE, RESTATED, UNDONE
from tests.release.recording import columns_of, do_as_status_says, lost_from, restore
from tests.support import records
from tests.support.events import write_shard
from tests.support.models import Models

LIST = {"main_ops.ops_erasures"}
LATE_VIEWS = "select count(*) from fct_pageviews where user_pseudo_id = 'late'"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    return restore(format_2.RECORDING, format_2.site_in(tmp_path_factory.mktemp("released")))


@pytest.fixture
def site(released, tmp_path):
    site = format_2.site_in(shutil.copytree(released.folder, tmp_path / "site"))
    site.history = released.history
    return site


def test_it_opens_whole_with_nothing_to_build_unasked_and_no_write(site):
    before = site.warehouse.read_bytes()
    ga4, telemetry = (status_of(site.pipeline(name)) for name in ("ga4", "telemetry"))
    for each in (ga4, telemetry):
        assert each.state.days_to_build(each.state.graph.models) == set()
    assert ga4.held_days == [day(UNDONE)]
    assert [each.operation for each in ga4.runs()] == [
        "undo", "scheduled", "reprocessing", "erase", "reprocessing",
    ]  # fmt: skip
    assert ga4.state.orphans == [("main_crm", "who")]
    # Its ids were of every property, and stay so.
    assert {each.key for each in site.pipeline().ledger.read(Erased)} == {
        ("user", EVE, ""), ("device", EVES_PHONE, ""), ("device", ERASED_METER, ""),
    }  # fmt: skip
    assert site.warehouse.read_bytes() == before


def test_the_first_daily_run_changes_no_row_and_takes_the_list_out_of_sight(site):
    columns, tables = columns_of(site), site.tables()
    site.run(day(UNDONE))
    assert differences(site.tables(), tables) == {}
    assert columns - columns_of(site) == set()
    assert holders(site.warehouse, "secret") == LIST
    assert b"secret" not in site.pipeline().warehouse.copy.path.read_bytes()
    assert lost_from(site, "ops_batches") == lost_from(site, "ops_loads") == []


def test_its_runs_can_be_undone_back_to_its_erasure(site):
    assert values(site, LATE_VIEWS) == [1]
    assert call(site, "undo", "--yes").status == 0
    assert values(site, LATE_VIEWS) == [0]
    assert values(site, "select count(*) from main_crm.who where user_pseudo_id = 'late'") == [0]
    assert status_of(site.pipeline()).held_days == [day(RESTATED), day(UNDONE)]
    [first] = values(site, "select min_by(run_id, started_at) from ops_batches")
    assert "dropped its kept rows" in call(site, "undo", first, "--yes").err


def test_one_command_leaves_what_a_rebuild_gives_and_the_erased_stay_out(site, tmp_path):
    rebuilt = format_2.site_in(tmp_path / "rebuilt", kind=Models)
    for number in range(UNDONE + 1):
        write_shard(rebuilt.export, day(number), edge_rows(number) + [LATE] * (number == RESTATED))
    for name, text in format_2.SPEND.items():
        (rebuilt.folder / "spend" / name).write_text(text)
    records.write_days(rebuilt.folder / "devices", format_2.VERSIONS[:-1])
    rebuilt.load(day(0), records.day(4)).names()

    dropped = {e for e in columns_of(site) - columns_of(rebuilt) if not e[0].startswith("ops_")}
    moved = {"next_page_view_timestamp", "next_screen_view_timestamp"}  # See the changelog.
    assert {table for table, name, _ in dropped if name not in moved} == {"who"}
    for name in moved:
        site.rows(f"alter table int_ga4__session_spans drop column {name}")

    for name in ("ga4", "telemetry"):
        assert do_as_status_says(site, name).is_up_to_date
    # The deleted download's day is as it was loaded, when rows did not yet name their source.
    for each in (site, rebuilt):
        each.rows("alter table stg_spend drop column feed_source")
    assert differences(without_counts(site), without_counts(rebuilt)) == {}
    counts = "select source_rows, events, excluded_rows from int_ga4__daily_counts order by 1"
    assert values(site, counts) == [(12, 11, 1)] * 5 + [(13, 12, 1)]
    assert values(site, "select sum(cost) from fct_campaign_daily") == [17]
    assert holders(site.warehouse, "secret") == LIST


def test_an_erasure_that_it_left_unfinished_is_finished_by_the_next_run(site):
    telemetry = site.pipeline("telemetry")
    models = list(telemetry.graph.models)
    site.rows(f"""
        insert into ops_erasures select * replace ('d1' as id) from ops_erasures
        where pipeline = 'telemetry';
        update ops_ledger set status = 'erasing', pending_models = to_json({models})
        where pipeline = 'telemetry'
    """)
    assert status_of(telemetry).state.erasures
    site.run(records.day(4), pipeline="telemetry")
    assert holders(site.warehouse, '"d1"') == LIST
    assert not status_of(telemetry).state.erasures


def test_someone_can_be_erased_while_every_day_is_stale(site):
    assert "main_crm.who" in holders(site.warehouse, '"ann"')
    called = call(site, "erase", "--user-id", "ann", "--yes")
    assert called.status == 0, called.err
    assert holders(site.warehouse, '"ann"') == LIST
    assert values(site, "select sum(cost) from fct_campaign_daily") == [17]


def test_erasing_its_ids_again_clears_the_removed_table_and_ends_no_undo(site):
    site.rows(f"insert into main_crm.who values ('{day(0)}', '{EVE}', 'missed-by-that-release')")
    called = call(site, "erase", "--user-id", EVE, "--yes")
    assert (called.status, "erased already" in called.out) == (0, True)
    assert b"missed-by-that-release" not in site.warehouse.read_bytes()
    assert call(site, "undo", "--yes").status == 0


def test_the_documented_tables_keep_their_columns_in_a_new_warehouse_too(site):
    kinds = DayRow, TargetMonth, Definition, Publication, Attempt, Arrival, Check, Erased
    released = columns_of(site)
    for table in map(table_of, kinds):
        own = {column for name, column, _ in released if name == table.name}
        assert own and own <= table.columns.keys(), table.name


def test_a_later_format_is_refused(site):
    site.rows("update ops_batches set format_version = 4")
    with pytest.raises(BadInput, match=r"has format 4.*Upgrade latehits"):
        status_of(site.pipeline())
