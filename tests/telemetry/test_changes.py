"""A source that changes after it was loaded, and a run that stops half way.

One build is followed by all the changes at once. Each story has a device of its own.
"""

import shutil

import pytest

from latehits.dates import DateRange
from latehits.errors import LatehitsError
from latehits.plan.request import Request
from latehits.run.status import status_of
from tests.support.records import day, record, write_days, write_parquet

from .building import build, statements, telemetry_site, values

USER_MODEL = """
{% set window = date_window('created_date', later=1) %}
with days as (
    select created_date, count(*) as records from {{ ref('stg_telemetry__records') }}
    where created_date {{ window.reads }} group by 1
)
select today.created_date, today.records - coalesce(yesterday.records, 0) as growth
from days as today left join days as yesterday on today.created_date = yesterday.created_date + 1
"""


def of(device, version=1, key="", **options):
    return record(device + key, version, device=device, **options)


STAYS = of("stays", created=3)


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    (folder / "models").mkdir()
    (folder / "models" / "growth.sql").write_text(USER_MODEL)
    site = opened(folder)
    rows = [
        of("moved", created=-90, inserted=1),
        of("neighbour", created=-89, inserted=1),
        of("expired", created=2),
        of("falls back", created=-20, inserted=1),
        *[of("falls back", 2, created=3), of("removed", created=3), STAYS],
        of("month", created=1),
    ]
    write_days(site.export, rows)
    for key in "abc":
        write_parquet(site.export / f"{key}.parquet", [of("shrunk", key=key, created=4)])
    build(site, 1, 4)
    return site


def opened(folder, **settings):
    return telemetry_site(folder, custom_models=folder / "models", **settings)


def copied(site, folder, **settings):
    return opened(shutil.copytree(site.folder, folder, dirs_exist_ok=True), **settings)


@pytest.fixture(scope="module")
def site(first, tmp_path_factory):
    site = copied(first, tmp_path_factory.mktemp("changed"))
    for name in (day(2), "a", "b"):
        (site.export / f"{name}.parquet").unlink()
    later = [of("moved", 2, created=-50, inserted=31), of("month", key="end", created=31)]
    write_days(site.export, [STAYS, of("added", created=-7, inserted=3), *later])
    with statements(failing="create table .*fct_device_daily"), pytest.raises(LatehitsError):
        build(site, 1, 31)
    assert site.tables() == first.tables()
    site.run(day(31))
    return site


@pytest.mark.parametrize(
    ("device", "version", "days"),
    [
        ("moved", 2, {-50: 1}),
        ("added", 1, {-7: 1}),
        ("expired", 1, {2: 1}),
        ("shrunk", 1, {4: 3}),
        ("falls back", 1, {-20: 1}),
        ("removed", None, {}),
        ("stays", 1, {3: 1}),
    ],
)
def test_each_record_is_on_its_date_and_on_no_other(site, device, version, days):
    own = f"where device_id = '{device}'"
    assert values(site, f"select version, created_date from stg_telemetry__records {own}") == [
        (version, day(number)) for number, records in days.items() for _ in range(records)
    ]
    assert values(site, f"select created_date, records from fct_device_daily {own}") == [
        (day(number), records) for number, records in days.items()
    ]


def test_the_last_day_of_a_long_month_reaches_that_months_totals(site):
    totals = "select last_seen_date, records from dim_devices where device_id = 'month'"
    assert values(site, totals) == [(day(31), 2)]


def test_a_users_model_follows_a_correction(first, site):
    growth = f"from growth where created_date < '{day(-30)}' order by all"
    assert values(first, growth) == [(day(-90), 1), (day(-89), 0)]
    assert values(site, growth) == [(day(-89), 1), (day(-50), 1)]


def test_a_reprocess_keeps_what_has_expired_and_adds_a_new_metric(site, tmp_path):
    own = copied(site, tmp_path)
    # As if the tables had been built with the metric rssi in place of battery.
    for table, column in values(
        own,
        "select table_name, column_name from duckdb_columns() semi join duckdb_tables()"
        " using (table_oid) where schema_name = 'main' and column_name like '%battery'",
    ):
        own.rows(f"alter table {table} rename {column} to {column.replace('battery', 'rssi')}")
    for file in own.export.glob("2024*"):
        file.unlink()
    write_days(own.export, [of("new", created=5, battery=60)])
    build(own, 1, 31)
    kept = "from stg_telemetry__records where device_id != 'new' order by all"
    assert values(own, kept) == values(site, kept)
    new = "select avg_battery, avg_rssi from fct_device_daily where device_id = 'new'"
    assert values(own, new) == [(60, None)]


def test_a_later_start_date_takes_old_days_out_only_when_they_are_pruned(first, tmp_path):
    own = copied(first, tmp_path, start_date=day(3))
    old = DateRange(day(1), day(2))
    assert status_of(own.pipeline()).remedy == Request(old, only_outstanding=True, prune=True)
    own.reprocess(old.start, old.end, only_outstanding=True, prune=True)
    assert values(own, "select min(inserted_date) from stg_telemetry__versions") == [(day(3),)]
    assert values(
        own, "select created_date, sum(records) from fct_device_daily group by 1 order by 1"
    ) == [
        (day(3), 3),
        (day(4), 3),
    ]
