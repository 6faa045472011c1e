"""A source that changes after it was loaded, and runs that stop half way."""

import pytest

from latehits.dates import DateRange
from latehits.errors import LatehitsError
from latehits.plan.request import Request
from latehits.run.status import status_of
from tests.support.records import day, record, write_days

from .building import build, statements, telemetry_site, values

RECORDS = "select primary_key, version, created_date from stg_telemetry__records order by all"
DEVICE_DAYS = "select created_date, records from fct_device_daily order by all"


def test_the_date_that_a_record_left_is_cleared_after_a_failure(tmp_path):
    site = telemetry_site(tmp_path, [record("a", created=-90, inserted=1)])
    build(site, 1, 1)
    write_days(site.export, [record("a", 2, created=-50, inserted=9)])
    with statements(failing="create table .*fct_device_daily"), pytest.raises(LatehitsError):
        build(site, 8, 9)
    assert values(site, RECORDS) == [("a", 1, day(-90))]

    # Built apart, so that no table but the touched dates links day 9 to where the record was.
    build(site, 9, 9, "stg_telemetry__versions")
    assert values(site, RECORDS) == [("a", 2, day(-50))]
    assert values(site, DEVICE_DAYS) == [(day(-90), 1)]
    site.run(day(9))
    assert values(site, DEVICE_DAYS) == [(day(-50), 1)]


def test_an_old_day_is_healed_when_rows_are_added_and_kept_when_it_expires(tmp_path):
    rows = [record("a"), record("b", created=2), record("z", created=9)]
    site = telemetry_site(tmp_path, rows)
    build(site, 1, 9)
    write_days(site.export, [rows[1], record("a", 2, created=-7, inserted=2)])
    (site.export / f"{day(1)}.parquet").unlink()
    site.run(day(9))
    assert values(site, RECORDS) == [("a", 2, day(-7)), ("b", 1, day(2)), ("z", 1, day(9))]

    before = site.tables()
    for file in site.export.iterdir():
        file.unlink()
    site.reprocess(day(1), day(9))
    assert site.tables() == before
    assert len(before["stg_telemetry__versions"]) == 4


def test_a_removed_row_gives_way_to_the_next_version_or_takes_its_record_along(tmp_path):
    stays = record("stays", created=2)
    old = record("a", created=-20, inserted=1)
    site = telemetry_site(tmp_path, [old, stays, record("a", 2, created=2), record("b", created=2)])
    build(site, 1, 2)
    write_days(site.export, [stays])
    with statements(failing="create table .*__records"), pytest.raises(LatehitsError):
        build(site, 2, 2)
    build(site, 2, 2)
    assert values(site, RECORDS) == [("a", 1, day(-20)), ("stays", 1, day(2))]
    assert values(site, DEVICE_DAYS) == [(day(-20), 1), (day(2), 1)]


def test_the_last_day_of_a_long_month_reaches_that_months_totals(tmp_path):
    site = telemetry_site(tmp_path, [record("first"), record("last", created=31)])
    build(site, 1, 1)
    build(site, 31, 31)
    assert values(site, "select last_seen_date, records from dim_devices") == [(day(31), 2)]


def test_a_later_start_date_reaches_dbt_and_old_days_go_only_when_pruned(tmp_path):
    rows = [record("a"), record("a", 2, created=-5, inserted=2), record("b", created=3)]
    site = telemetry_site(tmp_path, rows, start_date=day(2))
    site.reprocess(day(1), day(3))
    assert values(site, "select min(inserted_date) from stg_telemetry__versions") == [(day(2),)]

    site = telemetry_site(tmp_path, start_date=day(3))
    remedy = Request(DateRange(day(2), day(2)), only_outstanding=True, prune=True)
    assert status_of(site.pipeline()).remedy == remedy
    assert len(values(site, RECORDS)) == 2
    site.reprocess(day(2), day(2), only_outstanding=True, prune=True)
    assert values(site, RECORDS) == [("b", 1, day(3))]
    assert values(site, DEVICE_DAYS) == [(day(3), 1)]
