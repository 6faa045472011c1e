"""What the telemetry tables should hold, worked out in plain Python from all source rows."""

import json
from collections import defaultdict
from datetime import UTC, datetime


def created_date(row):
    return datetime.fromtimestamp(row["created_at"], UTC).date()


def is_usable(row):
    days_late = (row["inserted_at"].date() - created_date(row)).days
    return bool(row["primary_key"] and row["device_id"]) and -1 <= days_late <= 3650


def newest(rows):
    order = ("version", "inserted_at", "created_at", "device_id", "datatype", "data")
    ranked = sorted(filter(is_usable, rows), key=lambda row: [row[name] for name in order])
    return list({row["primary_key"]: row for row in ranked}.values())


def grouped(rows, key):
    groups = defaultdict(list)
    for row in sorted(rows, key=lambda row: (row["created_at"], row["primary_key"])):
        groups[key(row)].append(row)
    return groups


def batteries(rows):
    values = [json.loads(row["data"]).get("battery") for row in rows]
    return [value for value in values if value is not None] or [None]


def expected(rows):
    """For each query of the warehouse, its rows as a set of tuples."""
    records = newest(rows)
    device_days = grouped(records, lambda row: (row["device_id"], created_date(row)))
    devices = grouped(records, lambda row: row["device_id"])
    days = grouped(rows, lambda row: row["inserted_at"].date())
    return {
        "select primary_key, version, device_id, created_date, data from stg_telemetry__records": {
            (r["primary_key"], r["version"], r["device_id"], created_date(r), r["data"])
            for r in records
        },
        "select device_id, created_date, records, min_battery, last_battery"
        " from fct_device_daily": {
            (*key, len(own), min(batteries(own)), batteries(own)[-1])
            for key, own in device_days.items()
        },
        "select device_id, first_seen_date, last_seen_date, active_days, records, last_battery"
        " from dim_devices": {
            (device, min(dates), max(dates), len(dates), len(own), batteries(own)[-1])
            for device, own in devices.items()
            for dates in [set(map(created_date, own))]
        },
        "select inserted_date, source_rows, excluded_rows, versions"
        " from int_telemetry__daily_counts": {
            (day, len(own), len(own) - len(usable), len(set(usable)))
            for day, own in days.items()
            for usable in [[(r["primary_key"], r["version"]) for r in own if is_usable(r)]]
        },
    }
