"""What the first release stored and named still works."""

import json
import os

import pytest

from latehits.run.status import status_of
from tests.promise.world import day, differences, edge_rows
from tests.release import format_1, format_2
from tests.release.format_1 import EXPIRED, FAILED, VERSIONS
from tests.release.recording import columns_of, do_as_status_says, lost_from, restore
from tests.support import records
from tests.support.events import write_shard

NEWEST = FAILED + 1
LEDGER = ("ops_ledger", "ops_batches", "ops_loads", "ops_checks")
DATED = {
    "fct_sessions": "session_date",
    "fct_pageviews": "event_date",
    "fct_transactions": "transaction_date",
    "fct_channel_daily": "date_day",
}


@pytest.fixture
def site(tmp_path):
    """With the other format's settings, which add a mart, so that both share one compile."""
    site = restore(format_1.RECORDING, format_2.site_in(tmp_path))
    site.released, site.released_columns = site.tables(), columns_of(site)
    return site


@pytest.fixture(scope="module")
def rebuilt(tmp_path_factory):
    site = format_2.site_in(tmp_path_factory.mktemp("rebuilt"))
    for number in range(NEWEST + 1):
        write_shard(site.export, day(number), edge_rows(number))
    records.write_days(site.folder / "devices", VERSIONS)
    site.reprocess(day(0), day(NEWEST))
    site.reprocess(records.day(1), records.day(4), pipeline="telemetry")
    return site


def as_released(site, tables):
    """Only the released tables and columns."""
    names = {table: set() for table in site.released}
    for table, column, _ in site.released_columns:
        names.get(table, set()).add(column)
    return {
        table: sorted(
            json.dumps({c: v for c, v in json.loads(row).items() if c in own})
            for row in tables[table]
        )
        for table, own in names.items()
    }


def test_the_ledger_opens_whole_and_only_the_failed_days_are_outstanding(site):
    before = site.warehouse.read_bytes()
    ga4, telemetry = (status_of(site.pipeline(name)) for name in ("ga4", "telemetry"))
    assert list(ga4.properties[0].states.values())[:7] == ["stale"] * 6 + ["unreadable"]
    for status, failed in [(ga4, day(FAILED)), (telemetry, records.day(4))]:
        assert status.failed_days == [failed]
        assert status.state.days_to_build(status.state.graph.models) <= {failed}
    assert (ga4.beyond_restaging, telemetry.beyond_restaging) == ([day(EXPIRED)], [records.day(1)])
    assert [each.outcome for each in ga4.runs()] == ["failed", "succeeded"]
    assert "An earlier release built" in ga4.changes[0]
    assert site.warehouse.read_bytes() == before


def test_the_first_run_stores_it_as_format_3_and_changes_no_row(site):
    before = status_of(site.pipeline("telemetry"))
    site.run(records.day(3), pipeline="telemetry")
    after = status_of(site.pipeline("telemetry"))
    assert len(site.rows("from ops_shards where format_version = 3")) == 3
    assert (after.state.targets, after.command) == (before.state.targets, before.command)
    assert differences(site.tables(), site.released) == {}


def deliver_the_rest(site):
    for number in (FAILED, NEWEST):
        write_shard(site.export, day(number), edge_rows(number), format="json")
    records.write_json(site.folder / "devices/4.json", VERSIONS[3:])


@pytest.mark.slow
def test_the_first_daily_runs_are_right_and_restage_nothing_else(site, rebuilt):
    deliver_the_rest(site)
    # A run that read these would empty their days.
    for file in site.export.glob("*"):
        if file.name < f"events_{day(FAILED):%Y%m%d}":
            size, modified = file.stat().st_size, file.stat().st_mtime_ns
            file.with_suffix(".kept").write_bytes(file.read_bytes())
            file.write_text(" " * size)
            os.utime(file, ns=(0, modified))
    site.run(day(NEWEST))
    site.run(records.day(4), pipeline="telemetry")
    for file in site.export.glob("*.kept"):
        file.replace(file.with_suffix(".json"))
        os.utime(file.with_suffix(".json"), ns=(0, modified))

    for table, column in DATED.items():
        recent = f"from {table} where {column} >= '{day(FAILED)}' order by all"
        assert site.rows(recent) == rebuilt.rows(recent) != []
    ours, theirs = (as_released(site, each.tables()) for each in (site, rebuilt))
    assert {name: len(rows) for name, rows in ours.items()} == {
        n: len(r) for n, r in theirs.items()
    }
    for table in ("dim_users", "dim_devices", "fct_device_daily", "stg_telemetry__records"):
        assert ours[table] == theirs[table]


@pytest.mark.slow
def test_the_command_of_status_leaves_what_a_rebuild_gives(site, rebuilt):
    deliver_the_rest(site)
    for name in ("ga4", "telemetry"):
        status = do_as_status_says(site, name)
        # A stale day's shard has expired.
        assert (status.command, status.is_up_to_date) == (None, False)
    ours, theirs = (as_released(site, each.tables()) for each in (site, rebuilt))
    assert differences(ours, theirs) == {}
    assert lost_from(site, "ops_batches") == lost_from(site, "ops_loads") == []


@pytest.mark.slow
def test_a_new_warehouse_has_every_released_column_and_key(site, rebuilt):
    is_failures = {t for t, _, _ in site.released_columns if t.startswith("ops_")} - set(LEDGER)
    released = {each for each in site.released_columns if each[0] not in is_failures}
    assert released - columns_of(rebuilt) == set()

    def keys(tables):
        rows = ((table, json.loads(row)) for table, own in tables.items() for row in own)
        return {(t, c, v) for t, row in rows for c, v in row.items() if c.endswith("_key") and v}

    # Later days have stitched some sessions to a user, and moved a record to another date.
    lost = keys(site.released) - keys(rebuilt.tables())
    assert {column for _, column, _ in lost} <= {"user_key", "device_day_key"}
    assert {table for table, _, _ in keys(site.released) - lost} >= {
        "dim_users",
        "fct_device_daily",
    }
