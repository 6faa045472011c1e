"""The case rows of tests/support/records.py, built a day at a time and out of order."""

import re
from datetime import datetime

import pytest

from latehits.facts import Load
from tests.support.records import CASES, day, write_json, write_parquet

from .building import build, statements, telemetry_site, values


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    site = telemetry_site(tmp_path_factory.mktemp("cases"), CASES)
    build(site, 3, 3)
    build(site, 1, 1)
    with statements() as sent:
        build(site, 4, 4)
    build(site, 2, 2)
    return site, sent


@pytest.fixture
def site(built):
    return built[0]


@pytest.mark.parametrize(
    ("key", "version", "created", "inserted", "data"),
    [
        ("repeated", 1, 1, 2, '{"battery": 90}'),
        ("corrected", 2, 1, 3, '{"battery": 80, "firmware": "1.1"}'),
        ("overtaken", 2, 1, 1, '{"air": {"celsius": 20.5}, "charging": true}'),
        ("moved", 2, -300, 4, '{"battery": 6}'),
        ("tied", 1, 2, 2, '{"battery": 2}'),
        ("spoiled", 1, 2, 2, '{"battery": "n/a", "air": {"celsius": "1.5"}}'),
        ("malformed", 1, 3, 3, '{"battery": 4'),
        ("unversioned", None, 3, 3, "{}"),
        ("midnight", 1, 4, 4, "{}"),
        ("early", 1, 4, 3, "{}"),
    ],
)
def test_each_key_is_there_once_at_its_newest_version(site, key, version, created, inserted, data):
    assert values(
        site,
        "select version, created_date, inserted_date, data from stg_telemetry__records"
        f" where primary_key = '{key}'",
    ) == [(version, day(created), day(inserted), data)]


def test_rows_that_cannot_be_placed_are_set_aside_with_a_reason(site):
    assert values(
        site,
        "select primary_key, excluded_reason from stg_telemetry__versions"
        " where excluded_reason is not null order by all",
    ) == [("future", "absurd_date"), ("spoiled", "absurd_date"), (None, "no_key")]
    assert values(site, "select count(*) from stg_telemetry__records") == [(12,)]


def test_each_day_is_counted(site):
    assert values(site, "from int_telemetry__daily_counts order by all") == [
        # Source rows, duplicates, set aside, of which absurd, versions, of which malformed.
        ("default", day(1), 5, 1, 0, 0, 4, 0),
        ("default", day(2), 4, 1, 0, 0, 3, 0),
        ("default", day(3), 8, 0, 3, 2, 5, 1),
        ("default", day(4), 4, 0, 0, 0, 4, 0),
    ]
    ledger = site.pipeline().ledger.read(Load)
    assert {r.day: r.loaded_rows for r in ledger} == {day(1): 4, day(2): 3, day(3): 5, day(4): 4}


def test_malformed_payloads_and_rows_set_aside_are_warned_of(site):
    assert sorted((c.test, c.level, c.property_id, c.day) for c in site.checks()) == [
        ("telemetry_malformed_payloads", "warn", "default", day(3)),
        ("telemetry_rows_set_aside", "warn", "default", day(3)),
    ]


def test_device_days_have_typed_metrics_of_the_newest_versions(site):
    assert values(
        site,
        "select device_id, created_date, records, malformed_records, min_battery, max_battery,"
        " avg_battery, last_battery, last_celsius, last_firmware, last_charging"
        " from fct_device_daily order by all",
    ) == [
        ("d1", day(1), 3, 0, 80, 90, 85.0, 80, 20.5, "1.1", True),
        ("d1", day(3), 2, 1, None, None, None, None, None, None, None),
        ("d1", day(4), 1, 0, 70, 70, 70.0, 70, None, None, None),
        ("d2", day(-300), 1, 0, 6, 6, 6.0, 6, None, None, None),
        ("d2", day(2), 2, 0, 2, 2, 2.0, 2, 1.5, None, None),
        ("d2", day(3), 1, 0, None, None, None, None, None, None, None),
        ("d2", day(4), 2, 0, None, None, None, None, None, None, None),
    ]
    assert values(
        site,
        "select first_record_at, last_record_at, typeof(min_battery), typeof(avg_battery)"
        " from fct_device_daily where device_day_key = 'd1/2024-03-01'",
    ) == [(datetime(2024, 3, 1, 12), datetime(2024, 3, 1, 14), "BIGINT", "DOUBLE")]


def test_a_device_whose_only_record_was_corrected_away_is_gone(site):
    assert values(site, "from dim_devices order by all") == [
        ("d1", day(1), day(4), 3, 6, 70, 20.5, "1.1", True),
        ("d2", day(-300), day(4), 4, 6, 2, 1.5, None, None),
    ]


def test_the_records_and_their_tests_name_only_the_touched_dates(built):
    sent = built[1]
    # The day itself, "overtaken" on day 1, and where "moved" was and now is.
    touched = "in (" + ", ".join(f"date '{day(n)}'" for n in (-400, -300, 1, 4)) + ")"
    (draft,) = [sql for sql in sent if re.search(r'create table \S+__records"', sql)]
    assert f'"main"."stg_telemetry__records"\n    where created_date {touched}' in draft
    reads = [
        rest
        for sql in sent
        if "ops_unique_" in sql or "ops_not_null_" in sql or "ops_telemetry_records" in sql
        for rest in re.findall(r'from \S+(?:__records|fct_device_daily)"(.*)', sql)
    ]
    assert len(reads) == 7
    assert all(rest.startswith(f" where created_date {touched}") for rest in reads)


def test_one_build_from_files_of_any_kind_and_mix_gives_the_same(site, tmp_path):
    rebuilt = telemetry_site(tmp_path / "it's [here]")
    write_json(rebuilt.export / "part-000000000000.json", CASES[0::3])
    write_json(rebuilt.export / "export [2].NDJSON.gz", CASES[1::3])
    write_parquet(rebuilt.export / "20240301*.parquet", CASES[2::3])
    write_json(rebuilt.export / "empty.json", [])
    (rebuilt.export / "._part.json").write_bytes(b"\x00\x05\x16\x07")
    (rebuilt.export / "notes.txt").write_text("not data")
    rebuilt.reprocess(day(1), day(4))
    assert rebuilt.tables() == site.tables()
