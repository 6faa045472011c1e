"""Names that `test_levels` still takes, though they are no longer tests of their own."""

from collections.abc import Mapping
from typing import TypeVar

_Level = TypeVar("_Level")

_KEYS = {
    "stg_ga4__events": "event_key",
    "int_ga4__attribution": "session_key",
    "int_ga4__commerce_events": "event_key",
    "int_ga4__daily_counts": "property_day_key",
    "int_ga4__expected_events": "property_day_key",
    "int_ga4__identity": "session_key",
    "int_ga4__sessions": "session_key",
    "fct_channel_daily": "channel_day_key",
    "fct_conversions": "event_key",
    "fct_pageviews": "event_key",
    "fct_screen_views": "event_key",
    "fct_sessions": "session_key",
    "fct_transaction_items": "event_item_key",
    "fct_transactions": "event_key",
}
_NOT_NULL = [*_KEYS.items(), ("fct_sessions", "channel"), ("fct_channel_daily", "channel")]
_PART_OF = {
    f"not_null_{table}_{column}": f"unique_{table}_{_KEYS[table]}" for table, column in _NOT_NULL
}
# A view's key is staging's, which has its own test, or is what it groups by.
_OF_VIEWS = {
    f"{test}_{column}"
    for test in ("unique", "not_null")
    for column in (
        "stg_ga4__event_items_event_item_key",
        "int_ga4__events_sessionized_event_key",
        "fct_content_events_event_key",
        "dim_users_user_key",
        "dim_devices_device_id",
    )
} | {
    "cohorts_have_each_age_once",
    "user_exports_have_each_user_once",
    "relationships_fct_device_daily_device_id__device_id__ref_dim_devices_",
}


def by_current_names(levels: Mapping[str, _Level]) -> dict[str, _Level]:
    """A test's own name wins over that of a check which it includes."""
    included = {_PART_OF[name]: level for name, level in levels.items() if name in _PART_OF}
    own = {name: level for name, level in levels.items() if name not in {*_PART_OF, *_OF_VIEWS}}
    return included | own
