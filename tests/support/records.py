"""Builders for telemetry rows, and the cases that a merge most often gets wrong."""

import gzip
import json
from datetime import UTC, date, datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq

from latehits.demo.telemetry import TELEMETRY_SCHEMA

FIRST_DAY = date(2024, 3, 1)


def day(number):
    """Day 1 is FIRST_DAY. Earlier ones are 0, -1 and so on."""
    return FIRST_DAY + timedelta(days=number - 1)


def moment(number, hour=12):
    return datetime.fromisoformat(f"{day(number)}T00:00Z") + timedelta(hours=hour)


def record(key, version=1, *, created=1, inserted=None, hour=12, device="d1", **rest):
    """A row made on day `created`. Keywords that are not columns go into its payload."""
    columns = {name: rest.pop(name) for name in TELEMETRY_SCHEMA.names if name in rest}
    return {
        "primary_key": key,
        "version": version,
        "device_id": device,
        "datatype": "status",
        "data": json.dumps(rest),
        "created_at": int(moment(created, hour).timestamp()),
        "inserted_at": moment(created if inserted is None else inserted, hour),
    } | columns


def write_parquet(path, rows, schema=TELEMETRY_SCHEMA):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist(rows, schema), path)


def write_json(path, rows):
    """As `bq extract` does: integers as text, its own timestamp format, and nulls left out."""

    def extracted(value):
        if isinstance(value, datetime):
            return f"{value.astimezone(UTC).replace(tzinfo=None)} UTC"
        return str(value) if isinstance(value, int) else value

    lines = [{k: extracted(v) for k, v in row.items() if v is not None} for row in rows]
    content = "".join(json.dumps(line) + "\n" for line in lines).encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)


def write_days(folder, rows):
    """One Parquet file for each inserted day of these rows."""
    for inserted in {row["inserted_at"].date() for row in rows}:
        own = [row for row in rows if row["inserted_at"].date() == inserted]
        write_parquet(folder / f"{inserted}.parquet", own)


# The `telemetry` settings of the cases. The paths suit plain dbt as well as latehits.yml.
CASE_SETTINGS = {
    "metrics": [
        {"name": "battery", "path": "$.battery", "type": "int"},
        {"name": "celsius", "path": "$.air.celsius", "type": "float"},
        {"name": "firmware", "path": "$.firmware", "type": "string"},
        {"name": "charging", "path": "$.charging", "type": "boolean"},
    ]
}

# Inserted on days 1 to 4. Building them a day at a time, in any order, needs every kind of merge.
CASES = [
    record("repeated", battery=90),
    record("repeated", battery=90),
    record("repeated", inserted=2, battery=90),
    record("corrected", hour=13, battery=10, firmware="1.0"),
    record("corrected", 2, inserted=3, hour=13, battery=80, firmware="1.1"),
    record("overtaken", 2, hour=14, air={"celsius": 20.5}, charging=True),
    record("overtaken", 1, inserted=4, hour=14, air={"celsius": -40}, charging=False),
    record("moved", created=-400, inserted=1, device="ghost", battery=5),
    record("moved", 2, created=-300, inserted=4, device="d2", battery=6),
    record("tied", created=2, device="d2", battery=1),
    record("tied", created=2, device="d2", battery=2),
    record("spoiled", created=2, hour=13, device="d2", battery="n/a", air={"celsius": "1.5"}),
    record("spoiled", 2, inserted=3, device="d2", created_at=0, battery=99),
    record("future", created=30_000, inserted=3),
    record("malformed", created=3, data='{"battery": 4'),
    record("silent", created=3, hour=13, data=None),
    record(None, created=3),
    record("plain", created=4, battery=70, firmware={"not": "a scalar"}),
    record("unversioned", None, created=3, hour=14, device="d2"),
    record("midnight", created=3, hour=24, device="d2"),
    record("early", created=4, inserted=3, hour=1, device="d2"),
]
