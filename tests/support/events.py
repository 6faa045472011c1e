"""Builders for rows of the GA4 export, and writers that save them as `bq extract` does."""

import gzip
import json
import math
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from latehits.demo.schema import EXPORT_SCHEMA

SITE = "https://shop.example"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_VALUE_FIELDS = {str: "string_value", int: "int_value", float: "double_value"}

WEB = {
    "stream_id": "1001",
    "platform": "WEB",
    "device": {
        "category": "desktop",
        "operating_system": "Windows",
        "web_info": {"browser": "Chrome"},
    },
    "geo": {"country": "Norway", "region": "Oslo", "city": "Oslo"},
}
APP = {
    "stream_id": "2002",
    "platform": "ANDROID",
    "device": {"category": "mobile", "operating_system": "Android"},
    "geo": {"country": "Kenya", "region": "Nairobi County", "city": "Nairobi"},
    "app_info": {"id": "com.example.shop", "version": "3.1.0"},
}


def key_values(values):
    """Params from a dict. A value's type picks its field; a dict is the value record itself."""
    return [
        {
            "key": key,
            "value": value if isinstance(value, dict) else {_VALUE_FIELDS[type(value)]: value},
        }
        for key, value in values.items()
        if value is not None
    ]


def event(
    name,
    at,
    *,
    device="device",
    session=1,
    user=None,
    url=None,
    stream=WEB,
    user_properties=None,
    items=(),
    ecommerce=None,
    columns=None,
    **params,
):
    """One export row. `at` is UTC, as a datetime or ISO text, and gives the row's date too.

    A `url` that starts with `/` is on SITE. Other keywords are event params, and `columns` replaces
    whole top-level columns.
    """
    moment = datetime.fromisoformat(str(at)).replace(tzinfo=UTC)
    location = SITE + url if url and url.startswith("/") else url
    return {
        "event_date": f"{moment:%Y%m%d}",
        "event_timestamp": (moment - _EPOCH) // timedelta(microseconds=1),
        "event_name": name,
        "event_params": key_values({"ga_session_id": session, "page_location": location, **params}),
        "user_id": user,
        "user_pseudo_id": device,
        "user_properties": key_values(user_properties or {}),
        "ecommerce": ecommerce,
        "items": list(items),
        **stream,
        **(columns or {}),
    }


def page_view(at, url="/", **options):
    return event("page_view", at, url=url, **options)


def screen_view(at, screen, **options):
    return event("screen_view", at, stream=APP, firebase_screen=screen, **options)


def purchase(at, transaction_id, usd, *, local=None, **options):
    amounts = {"purchase_revenue_in_usd": usd, "purchase_revenue": usd if local is None else local}
    return event("purchase", at, ecommerce={"transaction_id": transaction_id, **amounts}, **options)


def refund(at, transaction_id, usd, *, local=None, **options):
    amounts = {"refund_value_in_usd": usd, "refund_value": usd if local is None else local}
    return event("refund", at, ecommerce={"transaction_id": transaction_id, **amounts}, **options)


def item(item_id, usd=None, quantity=1, *, params=None, **fields):
    """One item of an event, at `usd` apiece."""
    return {
        "item_id": item_id,
        "price_in_usd": usd,
        "quantity": quantity,
        "item_revenue_in_usd": None if usd is None else usd * quantity,
        "item_params": key_values(params or {}),
        **fields,
    }


def write_shard(
    folder, day, rows, kind="daily", format="parquet", *, schema=EXPORT_SCHEMA, files=1
):
    """Write one shard, and return its files. `day` is a date or ISO text.

    `format` is parquet, json or json.gz. Fields that `schema` lacks are left out. With several
    `files`, the rows are dealt over numbered ones.
    """
    suffix = f"{date.fromisoformat(str(day)):%Y%m%d}"
    stem = f"events_{suffix}" if kind == "daily" else f"events_{kind}_{suffix}"
    record = pa.struct(schema)
    typed = [_conform({**row, "event_date": suffix}, record) for row in rows]
    Path(folder).mkdir(parents=True, exist_ok=True)
    paths = []
    for number in range(files):
        path = Path(folder, f"{stem}-{number:012}.{format}" if files > 1 else f"{stem}.{format}")
        share = typed[number::files]
        if format == "parquet":
            pq.write_table(pa.Table.from_pylist(share, schema), path, store_schema=False)
        else:
            text = "".join(json.dumps(_as_extracted(row)) + "\n" for row in share).encode()
            path.write_bytes(gzip.compress(text, mtime=0) if format == "json.gz" else text)
        paths.append(path)
    return paths


def by_day(rows):
    """The rows of each date, oldest date first."""
    days = defaultdict(list)
    for row in rows:
        days[date.fromisoformat(row["event_date"])].append(row)
    return dict(sorted(days.items()))


def write_days(folder, rows, **options):
    """Write each row to the shard of its own date, and return the first and the last date."""
    days = by_day(rows)
    for day, day_rows in days.items():
        write_shard(folder, day, day_rows, **options)
    return min(days), max(days)


def older_schema(without=(), integers=(), reordered=()):
    """Today's schema with some fields, named as `items.item_params`, gone, retyped or reversed."""

    def change(kind, path):
        if pa.types.is_list(kind):
            return pa.list_(kind.value_field.with_type(change(kind.value_type, path)))
        if not pa.types.is_struct(kind):
            return pa.int64() if path in integers else kind
        named = [(f"{path}.{field.name}".lstrip("."), field) for field in kind]
        fields = [f.with_type(change(f.type, name)) for name, f in named if name not in without]
        return pa.struct(fields[::-1] if path in reordered else fields)

    return pa.schema(change(pa.struct(EXPORT_SCHEMA), ""))


_SINCE_2024 = (
    "batch_event_index",
    "batch_page_id",
    "batch_ordering_id",
    "session_traffic_source_last_click",
    "publisher",
    "event_original_occurrence_timestamp",
)
SCHEMA_2023 = older_schema(without=(*_SINCE_2024, "items.item_params"))
SCHEMA_2020 = older_schema(
    without=(
        *_SINCE_2024,
        "items.item_params",
        "collected_traffic_source",
        "is_active_user",
        "device.web_info.hostname",
    ),
    integers=(
        "stream_id",
        "privacy_info.analytics_storage",
        "privacy_info.ads_storage",
        "user_properties.key",
        "user_properties.value.string_value",
    ),
    reordered=("geo", "traffic_source"),
)


def _conform(value, kind):
    if pa.types.is_list(kind):
        return [_conform(element, kind.value_type) for element in value or ()]
    if value is None:
        return None
    if pa.types.is_struct(kind):
        return {field.name: _conform(value.get(field.name), field.type) for field in kind}
    if pa.types.is_integer(kind):
        # Text that an older vintage's integer column cannot hold is null there.
        return None if isinstance(value, str) and not value.isdigit() else int(value)
    return float(value) if pa.types.is_floating(kind) else value


def _as_extracted(value):
    """BigQuery's JSON leaves nulls out, and quotes integers, NaN and infinities."""
    if isinstance(value, dict):
        return {key: _as_extracted(inner) for key, inner in value.items() if inner is not None}
    if isinstance(value, list):
        return [_as_extracted(element) for element in value]
    if type(value) is int or (isinstance(value, float) and not math.isfinite(value)):
        return json.dumps(value)
    return value


def damage(shard):
    """Spoils one column of a Parquet file, so that only the build finds out."""
    group = pq.read_metadata(shard).row_group(0)
    columns = map(group.column, range(group.num_columns))
    [column] = (each for each in columns if each.path_in_schema == "event_name")
    with shard.open("r+b") as file:
        file.seek(column.dictionary_page_offset or column.data_page_offset)
        file.write(b"\xff" * column.total_compressed_size)
