"""Snowplow events, and the ways in which pipelines store them."""

import gzip
import json
import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq

from latehits.settings.formats import SnowplowSettings

CORE, SHOP = "com.snowplowanalytics.snowplow/", "com.snowplowanalytics.snowplow.ecommerce/"
_DERIVED = ("nl.basjes/", "com.iab.snowplow/")
_KINDS = ("page_view", "page_ping", "struct", "transaction", "transaction_item")
CHROME = "Mozilla/5.0 (Windows NT 10.0) AppleWebKit/537.36 Chrome/120.0 Safari/537.36"


def event(device, at, name="page_view", *, late=timedelta(), view=None, entities=(), **columns):
    """`entities` are pairs of a schema and its data, and so is the column `own`."""
    return {
        "app_id": "shop",
        "platform": "web",
        "event": name if name in _KINDS else "unstruct",
        "event_name": "event" if name == "struct" else name,
        "event_id": f"{device}/{name}/{at}",
        "event_fingerprint": "same",
        "dvce_created_tstamp": at,
        "derived_tstamp": at,
        "collector_tstamp": at + late,
        "domain_userid": device,
        "domain_sessionid": f"{device}-1",
        "domain_sessionidx": 1,
        "page_url": "https://shop.example/",
        "useragent": CHROME,
        "entities": [*entities, *([(CORE + "web_page", {"id": view})] if view else [])],
        **columns,
    }


def action(device, at, kind, *entities):
    own = (SHOP + "snowplow_ecommerce_action", {"type": kind})
    entities = [(SHOP + schema, data) for schema, data in entities]
    return event(device, at, "snowplow_ecommerce_action", own=own, entities=entities)


def loaded_table(rows):
    """As BigQuery holds them after an upgrade: the first day is in the old loader's columns."""
    first_day = min(row["collector_tstamp"] for row in rows).date()
    return table_of(
        [
            _shredded(
                row, "_1_0_0" if row["collector_tstamp"].date() == first_day else "_1", _snake
            )
            for row in rows
        ]
    )


def table_of(rows):
    names = dict.fromkeys(name for row in rows for name in row if row[name] is not None)
    return pa.table({name: [_in_utc(row.get(name)) for row in rows] for name in names})


def write_parquet(folder, rows):
    for path, own in _by_day(folder, rows, "parquet"):
        pq.write_table(loaded_table(own) if own[0] is rows[0] else _new_loader(own), path)


def write_json(folder, rows):
    """As the analytics SDKs give them, in one file."""
    folder.mkdir(parents=True, exist_ok=True)
    flat = (_shredded(row, "_1", str) for row in rows)
    lines = (json.dumps(row, default=lambda at: f"{at.isoformat()}Z") + "\n" for row in flat)
    (folder / "events.ndjson").write_text("".join(lines))


def write_tsv(folder, rows):
    """As the enriched stream is stored."""
    for path, own in _by_day(folder / "run=1", rows, "gz"):
        path.write_bytes(gzip.compress("".join(map(tsv_line, own)).encode()))


def tsv_line(row):
    def wrapped(schema, data):
        return {"schema": f"iglu:{schema}/jsonschema/1-0-0", "data": data}

    row = dict(row)
    for column, is_derived in [("contexts", False), ("derived_contexts", True)]:
        if own := [wrapped(*e) for e in row["entities"] if e[0].startswith(_DERIVED) == is_derived]:
            row[column] = json.dumps(wrapped(CORE + "contexts", own))
    if "own" in row:
        row["unstruct_event"] = json.dumps(wrapped(CORE + "unstruct_event", wrapped(*row["own"])))
    values = map(row.get, SnowplowSettings().layout.headerless_fields)
    return "\t".join("" if value is None else str(value) for value in values) + "\n"


def _new_loader(rows):
    return table_of([_shredded(row, "_1", _snake) for row in rows])


def _by_day(folder, rows, ending):
    folder.mkdir(parents=True, exist_ok=True)
    days = defaultdict(list)
    for row in rows:
        days[folder / f"{row['collector_tstamp'].date()}.{ending}"].append(row)
    return days.items()


def _shredded(row, version, spelt):
    def column(kind, schema):
        return f"{kind}_{re.sub('[./]', '_', schema)}{version}"

    flat = {name: value for name, value in row.items() if name not in ("entities", "own")}
    for schema, data in row["entities"]:
        flat.setdefault(column("contexts", schema), []).append({spelt(k): data[k] for k in data})
    if "own" in row:
        schema, data = row["own"]
        flat[column("unstruct_event", schema)] = {spelt(key): data[key] for key in data}
    return flat


def _snake(name):
    return re.sub("([A-Z])", r"_\1", name).lower()


def _in_utc(value):
    return value.replace(tzinfo=UTC) if isinstance(value, datetime) else value
