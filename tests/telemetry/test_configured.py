"""Settings that shape the tables."""

import json
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.models import Models
from tests.support.records import day, moment, record
from tests.support.site import Site

from .building import build, statements, telemetry_site, values

COLUMNS = {
    "primary_key": "id",
    "version": "Rev",
    "device_id": "serial no",
    "datatype": "order",
    "data": "payload",
    "created_at": "made",
    "inserted_at": "received",
}


def renamed(key, made, inserted=1):
    payload = {"it's": {"level": [7]}}
    cells = [key, 1, 42, "status", payload, made, moment(inserted).replace(tzinfo=None)]
    return dict(zip(COLUMNS.values(), cells, strict=True))


OTHER_WAY = {
    "columns": COLUMNS,
    "created_at_unit": "milliseconds",
    "max_days_late": 10,
    "max_days_early": 0,
    "append_only": True,
    "metrics": [{"name": "level", "path": '$."it\'s".level[0]', "type": "int"}],
}


def write_renamed(site):
    noon = 1_709_294_400_000  # 2024-03-01 12:00 UTC
    made = {1: noon + 250, 2: noon - 10 * 86_400_000, 3: noon - 11 * 86_400_000}
    made |= {4: noon + 43_200_000, 5: 2**63 - 1, 6: -1, 7: None}
    table = pa.Table.from_pylist([renamed(key, at) for key, at in made.items()])
    pq.write_table(table, site.export / "a.parquet")
    line = json.dumps(renamed(1, noon + 250, inserted=2), default=str)
    (site.export / "b.jsonl").write_text(line + "\r\n")
    return table


def test_other_names_types_and_limits(tmp_path):
    site = Models(tmp_path, telemetry=OTHER_WAY)
    table = write_renamed(site)
    site.load(day(1), day(2))
    assert values(
        site,
        "select primary_key, device_id, created_at, inserted_date from stg_telemetry__records"
        " order by all",
    ) == [
        ("1", "42", datetime(2024, 3, 1, 12, 0, 0, 250_000), day(2)),
        ("2", "42", datetime(2024, 2, 20, 12), day(1)),
    ]
    assert values(site, "select max_level from fct_device_daily") == [(7,), (7,)]
    assert [row["failed_on"] for row in site.failures("telemetry_most_rows_set_aside")] == [day(1)]

    pq.write_table(table.drop_columns("Rev"), site.export / "a.parquet")
    with pytest.raises(ValueError, match=r"has no column Rev\. .*telemetry\.columns\.version"):
        site.load(day(1), day(1)).rows("from stg_telemetry__versions")


def test_a_source_that_is_only_appended_to_looks_up_no_stored_record(tmp_path):
    site = telemetry_site(tmp_path, **OTHER_WAY)
    write_renamed(site)
    build(site, 1, 1, "stg_telemetry__versions")
    with statements() as sent:
        build(site, 2, 2, "stg_telemetry__versions")
    assert values(site, "select inserted_date from stg_telemetry__records order by all") == [
        (day(1),),
        (day(2),),
    ]
    assert not [sql for sql in sent if "stored.locator" in sql]


@pytest.mark.parametrize(
    ("unit", "made"),
    [("nanoseconds", "1709294400123456789"), ("timestamp", "2024-03-01T13:00:00.123456+01:00")],
)
def test_units(tmp_path, unit, made):
    site = Models(tmp_path, telemetry={"created_at_unit": unit})
    rows = [record("a", created_at=made), record("b", created_at="infinity")]
    (site.export / "a.json").write_text("\n".join(json.dumps(row, default=str) for row in rows))
    site.load(day(1), day(1))
    assert values(site, "select created_at from stg_telemetry__versions order by all") == [
        (datetime(2024, 3, 1, 12, 0, 0, 123_456),),
        (None,),
    ]


def test_without_the_settings_there_are_no_models_or_tests(tmp_path):
    graph = Site(tmp_path).pipeline().project.graph()
    assert "stg_ga4__events" in graph.models
    names = [*graph.models, *graph.tests]
    assert not [name for name in names if "telemetry" in name or "_devices" in name]
