"""What only real builds show: settings that change on a loaded warehouse, and the tests' levels."""

import pytest

from latehits.errors import LatehitsError
from tests.models.building import (
    at,
    build,
    contents,
    copy_of,
    modelled,
    of_device,
    on,
    sessions,
    staged,
    values,
)
from tests.models.test_alarms import UNTIMED, burst, traffic
from tests.models.test_configured import CASES, OLD_DAY, with_own_files
from tests.support import cases
from tests.support.events import by_day, purchase, write_days, write_shard
from tests.support.models import Models
from tests.support.site import Site

UNTIMED_TEST = "not_null_stg_ga4__events_event_timestamp"
# Of two days that should have 120 events, day 48 has 58 and day 49 has no shard.
ALARMING = [*traffic(41), *traffic(42), *traffic(48, 29), *traffic(50, 1)]
ALARMING.append(purchase(at(50), "lost", 1.0, session=None))


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return build(tmp_path_factory.mktemp("plain"), cases.on_devices(CASES) + ALARMING)


@pytest.fixture(scope="module")
def site(plain, tmp_path_factory):
    folder = tmp_path_factory.mktemp("changed")
    site = copy_of(plain, folder, **with_own_files(folder))
    site.reprocess(on(1), on(7))
    return site


def test_failures_are_stored_at_their_level_and_a_day_with_no_shard_is_left_to_freshness(plain):
    assert {(c.test, c.level, c.day) for c in plain.checks() if c.day > on(7)} == {
        ("daily_events_collapsed", "page", on(48)),
        ("daily_events_outside_band", "warn", on(48)),
        ("purchase_without_session", "page", on(50)),
    }
    assert values(plain, "select failed_on from ops_daily_events_collapsed") == [on(48)]
    for table in ("ops_purchase_without_session", "fct_transactions"):
        assert "lost" in values(plain, f"select transaction_id from {table}")


def test_a_level_can_be_raised_and_what_it_then_rejects_reaches_no_reader(plain, tmp_path):
    strict = copy_of(plain, tmp_path, ga4={"test_levels": {"purchase_without_session": "block"}})
    write_shard(strict.export, on(50), [purchase(at(50), "huge", 9999.0, session=None)])
    with pytest.raises(LatehitsError, match="purchase_without_session failed"):
        strict.reprocess(on(50), on(50))
    assert strict.tables() == plain.tables()
    assert values(strict, "select transaction_id from ops_purchase_without_session") == ["huge"]


def with_untimed_rows(site, day, rows):
    write_shard(
        site.export, on(day), [*rows, *burst(day, 121, "page_view", session=None, **UNTIMED)]
    )


def test_a_day_of_mostly_untimed_rows_blocks(plain, tmp_path):
    other = copy_of(plain, tmp_path)
    with_untimed_rows(other, 41, traffic(41))
    with pytest.raises(LatehitsError, match=f"{UNTIMED_TEST} failed"):
        other.reprocess(on(41), on(41))
    direct = Models(tmp_path / "direct", export=other.export).load(on(41), on(41))
    assert values(direct, "select count(*) from fct_pageviews where event_at is null") == [121]


def test_changed_settings_reach_dbt_as_they_were_written(site, tmp_path):
    direct = modelled(tmp_path, cases.on_devices(CASES), **with_own_files(tmp_path))
    for table, column in [
        ("stg_ga4__events", "event_date"),
        ("fct_sessions", "session_date"),
        ("fct_conversions", "event_date"),
        ("fct_transactions", "transaction_date"),
        ("fct_video_plays", "event_date"),
    ]:
        changed = [f"(from {table} where {column} between '{on(1)}' and '{on(7)}')"]
        assert contents(site, changed) == contents(direct, changed)
    assert [(check.test, check.level) for check in site.checks() if "video" in check.test] == [
        ("not_null_fct_video_plays_percent_played", "warn")
    ]


def test_a_new_column_is_null_on_days_that_were_not_reprocessed(site):
    assert staged(site, "old", "event_date, my_event_int") == [(on(OLD_DAY), None)]


@pytest.fixture(scope="module")
def plain_again(site, tmp_path_factory):
    """The settings are taken out again, but for one level. Day 7 is damaged."""
    levels = {"test_levels": {UNTIMED_TEST: "page"}}
    again = copy_of(site, tmp_path_factory.mktemp("again"), ga4=levels)
    with_untimed_rows(again, 7, traffic(7))
    again.reprocess(on(7), on(7))
    return again


def test_removed_settings_block_nothing_and_leave_other_days_as_they_were(plain_again):
    assert sessions(plain_again, "brand", "channel") == ["Brand"]
    assert of_device(plain_again, "readable", "fct_pageviews", "my_event_int") == [42]


def test_a_level_can_be_lowered_to_let_the_build_go_on(plain_again):
    assert [each.level for each in plain_again.checks() if each.test == UNTIMED_TEST] == ["page"]


def test_a_column_whose_type_changes_is_refused_by_name(site, tmp_path):
    retyped = copy_of(site, tmp_path, **with_own_files(tmp_path))
    retyped.rows("alter table stg_ga4__events alter my_event_int type varchar")
    before = contents(retyped, ["stg_ga4__events"])
    with pytest.raises(LatehitsError, match=r"my_event_int is stored as VARCHAR.*a new name"):
        retyped.reprocess(on(1), on(1))
    assert contents(retyped, before) == before


def test_a_wholly_excluded_day_keeps_its_count_when_its_shard_is_gone(site, tmp_path):
    expired = copy_of(site, tmp_path, **with_own_files(tmp_path))
    (expired.export / "events_20240306.parquet").unlink()
    expired.reprocess(on(6), on(6), select="int_ga4__daily_counts")
    counts = f"select source_rows from int_ga4__daily_counts where event_date = '{on(6)}'"
    assert values(expired, counts) == [3]


@pytest.mark.slow
def test_a_batch_edge_at_midnight_gives_the_same_tables(tmp_path):
    days, other = by_day(cases.ROWS), Site(tmp_path / "two")
    write_days(other.export, days[on(1)])
    other.reprocess(on(1), on(1))
    assert sessions(other, "midnight", "events, user_id") == [(1, None)]
    write_days(other.export, days[on(2)] + days[on(60)])
    other.reprocess(on(2), on(60), batch_days=60)
    assert other.tables() == build(tmp_path / "one", cases.ROWS).tables()
