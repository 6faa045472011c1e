"""Lays visits and their events out in the export's columns.

Turning nested Python values into Arrow is the slow part. So each distinct value is converted once,
and Arrow repeats it for the events that share it.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from datetime import date
from itertools import accumulate, chain
from typing import TypeVar

import pyarrow as pa

from latehits.demo.audience import Visit
from latehits.demo.catalog import USD_PER_UNIT, ecommerce_record, item_record
from latehits.demo.days import MICROS
from latehits.demo.profiles import HOSTNAME, Hardware
from latehits.demo.schema import EXPORT_SCHEMA
from latehits.demo.tracker import Event, Param
from latehits.demo.traffic import last_click_record

_Key = TypeVar("_Key", bound=Hashable)

_STREAM_IDS = {"WEB": "4100000001", "ANDROID": "4100000002", "IOS": "4100000003"}
_STORES = {"ANDROID": "com.android.vending", "IOS": "iTunes"}
_VALUE_FIELDS = {str: "string_value", int: "int_value", float: "double_value"}


def to_batch(day: date, visits: Sequence[tuple[Visit, list[Event]]]) -> pa.RecordBatch:
    """One row for each event."""
    events = [event for _, its_events in visits for event in its_events]
    owners = pa.array([n for n, (_, its_events) in enumerate(visits) for _ in its_events], "int32")
    by_visit = [_visit_columns(day, visit) for visit, _ in visits]
    columns = {
        name: pa.array([row[name] for row in by_visit], _type_of(name)).take(owners)
        for name in by_visit[0]
    }
    columns |= _event_columns(events)
    return pa.record_batch(
        [columns.get(each.name, pa.nulls(len(events), each.type)) for each in EXPORT_SCHEMA],
        schema=EXPORT_SCHEMA,
    )


def _type_of(column: str) -> pa.DataType:
    return EXPORT_SCHEMA.field(column).type


def _visit_columns(day: date, visit: Visit) -> dict[str, object]:
    device, first = visit.device, visit.device.first_touch
    known = device.kind != "no_consent"
    consent = "Yes" if known else "No"
    place = device.place._asdict()
    first_touch = {"name": first.campaign, "medium": first.medium, "source": first.source}
    return {
        "event_date": f"{day:%Y%m%d}",
        "user_pseudo_id": device.pseudo_id if known else None,
        "privacy_info": {
            "analytics_storage": consent,
            "ads_storage": consent,
            "uses_transient_token": "No",
        },
        "user_first_touch_timestamp": device.first_seen * MICROS if known else None,
        "device": _device_record(device.hardware, place.pop("language")),
        "geo": place | {"metro": "(not set)"},
        "app_info": _app_record(day, device.hardware.platform),
        "traffic_source": first_touch if known else None,
        "stream_id": _STREAM_IDS[device.hardware.platform],
        "platform": device.hardware.platform,
        "is_active_user": known,
        "session_traffic_source_last_click": (
            last_click_record(visit.last_non_direct) if known else None
        ),
    }


def _device_record(hardware: Hardware, language: str) -> dict[str, object]:
    web_info = {"browser": hardware.browser, "browser_version": "133.0", "hostname": HOSTNAME}
    return {
        "category": hardware.category,
        "mobile_brand_name": hardware.brand,
        "mobile_model_name": hardware.model,
        "operating_system": hardware.system,
        "operating_system_version": f"{hardware.system} {hardware.system_version}",
        "language": language,
        "is_limited_ad_tracking": "No",
        "web_info": web_info if hardware.browser else None,
    }


def _app_record(day: date, platform: str) -> dict[str, str] | None:
    if platform not in _STORES:
        return None
    return {
        "id": "com.example.outfitters",
        "version": f"{day.year % 100}.{day.month}.0",
        "firebase_app_id": f"1:100000000001:{platform.lower()}:0a1b2c3d4e5f",
        "install_source": _STORES[platform],
    }


def _event_columns(events: Sequence[Event]) -> dict[str, pa.Array]:
    flat: dict[str, Sequence[object]] = {
        "event_timestamp": [event.timestamp for event in events],
        "event_name": [event.name for event in events],
        "event_value_in_usd": [_value_in_usd(event.params) for event in events],
        "event_bundle_sequence_id": [event.timestamp % 2**31 for event in events],
        "user_id": [event.user_id for event in events],
        "batch_page_id": [event.batch_page_id for event in events],
        "batch_ordering_id": [event.batch_ordering_id for event in events],
        "batch_event_index": [event.batch_event_index for event in events],
    }
    params = [event.params.items() for event in events]
    items = [[(event.name, item) for item in event.items] for event in events]
    properties = [_user_properties(event.user_id) for event in events]
    return {name: pa.array(values, _type_of(name)) for name, values in flat.items()} | {
        "event_params": _lists("event_params", params, _key_value),
        "user_properties": _lists("user_properties", properties, _key_value),
        "items": _lists("items", items, lambda pair: item_record(*pair)),
        "ecommerce": _repeat(
            _type_of("ecommerce"),
            ((e.name, e.items, e.params.get("transaction_id")) for e in events),
            lambda key: ecommerce_record(*key) if key[1] else None,
        ),
        "collected_traffic_source": _repeat(
            _type_of("collected_traffic_source"),
            (tuple((e.collected_traffic_source or {}).items()) for e in events),
            lambda fields: dict(fields) or None,
        ),
    }


def _value_in_usd(params: dict[str, Param]) -> float | None:
    if "value" not in params:
        return None
    return round(float(params["value"]) * USD_PER_UNIT[str(params["currency"])], 2)


def _user_properties(user_id: str | None) -> list[tuple[str, Param]]:
    return [("loyalty_tier", "gold" if user_id[-1] in "01" else "member")] if user_id else []


def _key_value(pair: tuple[str, Param]) -> dict[str, object]:
    key, value = pair
    return {"key": key, "value": {_VALUE_FIELDS[type(value)]: value}}


def _repeat(kind: pa.DataType, keys: Iterable[_Key], render: Callable[[_Key], object]) -> pa.Array:
    """`render` of each key, called once for each distinct one."""
    distinct: dict[_Key, int] = {}
    positions = pa.array([distinct.setdefault(key, len(distinct)) for key in keys], "int32")
    return pa.array([render(key) for key in distinct], kind).take(positions)


def _lists(
    column: str, rows: Sequence[Collection[_Key]], render: Callable[[_Key], object]
) -> pa.Array:
    kind = _type_of(column)
    offsets = pa.array(accumulate(map(len, rows), initial=0), "int32")
    values = _repeat(kind.value_type, chain.from_iterable(rows), render)
    return pa.ListArray.from_arrays(offsets, values, type=kind)
