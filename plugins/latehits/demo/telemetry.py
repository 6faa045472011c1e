"""Seeded device telemetry: an append-only table, in one Parquet file per day of insertion."""

import json
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice
from pathlib import Path
from random import Random
from typing import NamedTuple

import pyarrow as pa

from latehits.dates import DateRange
from latehits.demo.days import MICROS, SECONDS_PER_DAY, midnight
from latehits.demo.files import write_if_changed

TELEMETRY_SCHEMA: pa.Schema = pa.schema(
    {
        "primary_key": pa.string(),
        "version": pa.int64(),
        "device_id": pa.string(),
        "datatype": pa.string(),
        "data": pa.string(),
        "created_at": pa.int64(),
        "inserted_at": pa.timestamp("us", tz="UTC"),
    }
)


class _Row(NamedTuple):
    primary_key: str
    version: int
    device_id: str
    datatype: str
    data: str
    created_at: int
    inserted_at: int


class _Arrival(NamedTuple):
    days_late: int
    version: int
    days_moved_back: int = 0


_ON_TIME = _Arrival(0, 1)
# Each record is dealt one of these in turn, so any day's rows can be worked out alone.
_HISTORIES = [
    (_ON_TIME, _ON_TIME),  # sent twice
    (_ON_TIME, _Arrival(1, 1)),  # sent again the next day
    (_Arrival(2, 1),),  # the device was offline
    (_ON_TIME, _Arrival(1, 2)),  # corrected
    (_ON_TIME, _Arrival(1, 3), _Arrival(5, 2)),  # corrections out of order
    (_Arrival(0, 2), _Arrival(2, 1)),  # the original follows its correction
    (_ON_TIME, _Arrival(2, 2, days_moved_back=1)),  # the device's clock was wrong
    (_ON_TIME, _Arrival(20, 2)),  # corrected long after any lookback
    (_ON_TIME, _Arrival(30, 2, days_moved_back=3)),  # and moved as well
    *[(_ON_TIME,)] * 91,
]
_RECORDS_PER_DEVICE = 12
_ROWS_PER_BATCH = 100_000
_LONGEST_LAG_SECONDS = 120


def write_telemetry(
    folder: Path,
    first_day: date,
    last_day: date,
    *,
    records_per_day: int = 500,
    seed: int = 1,
) -> list[Path]:
    """Write `telemetry_YYYYMMDD.parquet` for each day, and return the files that changed.

    A file depends on the seed, its day and the size, never on the range.
    """
    if records_per_day < 1:
        raise ValueError(f"records_per_day is {records_per_day}. Make it 1 or more.")
    changed = []
    for day in DateRange(first_day, last_day):
        rows = _inserted_on(day, records_per_day, seed)
        path = folder / f"telemetry_{day:%Y%m%d}.parquet"
        if write_if_changed(path, TELEMETRY_SCHEMA, _batches(rows)):
            changed.append(path)
    return changed


def _batches(rows: Iterator[_Row]) -> Iterator[pa.RecordBatch]:
    while some := list(islice(rows, _ROWS_PER_BATCH)):
        yield pa.record_batch(list(zip(*some, strict=True)), schema=TELEMETRY_SCHEMA)


def _inserted_on(day: date, records_per_day: int, seed: int) -> Iterator[_Row]:
    for turn, history in enumerate(_HISTORIES):
        for arrival in history:
            origin = day - timedelta(days=arrival.days_late)
            shift = Random(f"{seed}/{origin}").randrange(len(_HISTORIES))
            for number in range((turn - shift) % len(_HISTORIES), records_per_day, len(_HISTORIES)):
                yield _row(origin, number, arrival, records_per_day, seed)


def _row(origin: date, number: int, arrival: _Arrival, records_per_day: int, seed: int) -> _Row:
    rng = Random(f"{seed}/{origin}/{number}")
    device = rng.randrange(max(1, records_per_day // _RECORDS_PER_DEVICE))
    created = midnight(origin) + rng.randrange(SECONDS_PER_DAY - _LONGEST_LAG_SECONDS)
    inserted = created + arrival.days_late * SECONDS_PER_DAY + rng.randrange(_LONGEST_LAG_SECONDS)
    datatype = "status" if rng.random() < 0.7 else "environment"
    data: dict[str, object] = {
        # Drains over ten days, and is then recharged.
        "battery_pct": 100 - (created // 9_600 + device * 7) % 90,
        "temperature_c": round(rng.gauss(18 + device % 7, 2) - 0.5 * (arrival.version - 1), 1),
        "firmware": f"2.{(origin.toordinal() + device % 20) // 60 % 100}.0",
    }
    if datatype == "environment":
        data["humidity_pct"] = rng.randint(30, 70)
    return _Row(
        primary_key=f"{rng.getrandbits(96):024x}",
        version=arrival.version,
        device_id=f"sensor-{device:05}",
        datatype=datatype,
        data=json.dumps(data),
        created_at=created - arrival.days_moved_back * SECONDS_PER_DAY,
        inserted_at=inserted * MICROS,
    )
