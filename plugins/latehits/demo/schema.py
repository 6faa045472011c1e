"""Today's GA4 export schema, in the export's own column order."""

import pyarrow as pa


def _fields(kind: pa.DataType, names: str) -> list[pa.Field]:
    return [pa.field(name, kind) for name in names.split()]


def _strings(names: str) -> list[pa.Field]:
    return _fields(pa.string(), names)


def _integers(names: str) -> list[pa.Field]:
    return _fields(pa.int64(), names)


def _floats(names: str) -> list[pa.Field]:
    return _fields(pa.float64(), names)


def _record(name: str, fields: list[pa.Field]) -> pa.Field:
    return pa.field(name, pa.struct(fields))


def _repeated(name: str, fields: list[pa.Field]) -> pa.Field:
    # BigQuery has no null arrays or null elements, and `bq extract` says so in its files.
    element = pa.field("element", pa.struct(fields), nullable=False)
    return pa.field(name, pa.list_(element), nullable=False)


def _key_values(name: str, *extra: pa.Field) -> pa.Field:
    value = [
        *_strings("string_value"),
        *_integers("int_value"),
        *_floats("float_value double_value"),
        *extra,
    ]
    return _repeated(name, [*_strings("key"), _record("value", value)])


_DEVICE = [
    *_strings(
        "category mobile_brand_name mobile_model_name mobile_marketing_name "
        "mobile_os_hardware_model operating_system operating_system_version vendor_id "
        "advertising_id language is_limited_ad_tracking"
    ),
    *_integers("time_zone_offset_seconds"),
    *_strings("browser browser_version"),
    _record("web_info", _strings("browser browser_version hostname")),
]

_ECOMMERCE = [
    *_integers("total_item_quantity"),
    *_floats(
        "purchase_revenue_in_usd purchase_revenue refund_value_in_usd refund_value "
        "shipping_value_in_usd shipping_value tax_value_in_usd tax_value"
    ),
    *_integers("unique_items"),
    *_strings("transaction_id"),
]

_ITEM = [
    *_strings(
        "item_id item_name item_brand item_variant item_category item_category2 "
        "item_category3 item_category4 item_category5"
    ),
    *_floats("price_in_usd price"),
    *_integers("quantity"),
    *_floats("item_revenue_in_usd item_revenue item_refund_in_usd item_refund"),
    *_strings(
        "coupon affiliation location_id item_list_id item_list_name item_list_index "
        "promotion_id promotion_name creative_name creative_slot"
    ),
    _key_values("item_params"),
]

_COLLECTED_TRAFFIC_SOURCE = _strings(
    "manual_campaign_id manual_campaign_name manual_source manual_medium manual_term "
    "manual_content manual_source_platform manual_creative_format manual_marketing_tactic "
    "gclid dclid srsltid"
)


def _campaign(name: str, details: str) -> pa.Field:
    return _record(name, _strings(f"campaign_id campaign_name source medium {details}"))


_LAST_CLICK = [
    _campaign("manual_campaign", "term content source_platform creative_format marketing_tactic"),
    _record(
        "google_ads_campaign",
        _strings("customer_id account_name campaign_id campaign_name ad_group_id ad_group_name"),
    ),
    _campaign(
        "cross_channel_campaign", "source_platform default_channel_group primary_channel_group"
    ),
    _campaign(
        "sa360_campaign",
        "ad_group_id ad_group_name creative_format engine_account_name engine_account_type "
        "manager_account_name",
    ),
    _campaign(
        "cm360_campaign",
        "account_id account_name advertiser_id advertiser_name creative_id creative_format "
        "creative_name creative_type creative_type_id creative_version placement_id "
        "placement_cost_structure placement_name rendering_id site_id site_name",
    ),
    _campaign(
        "dv360_campaign",
        "advertiser_id advertiser_name creative_id creative_format creative_name exchange_id "
        "exchange_name insertion_order_id insertion_order_name line_item_id line_item_name "
        "partner_id partner_name",
    ),
]

EXPORT_SCHEMA: pa.Schema = pa.schema(
    [
        *_strings("event_date"),
        *_integers("event_timestamp"),
        *_strings("event_name"),
        _key_values("event_params"),
        *_integers("event_previous_timestamp"),
        *_floats("event_value_in_usd"),
        *_integers("event_bundle_sequence_id event_server_timestamp_offset"),
        *_strings("user_id user_pseudo_id"),
        _record("privacy_info", _strings("analytics_storage ads_storage uses_transient_token")),
        _key_values("user_properties", *_integers("set_timestamp_micros")),
        *_integers("user_first_touch_timestamp"),
        _record("user_ltv", [*_floats("revenue"), *_strings("currency")]),
        _record("device", _DEVICE),
        _record("geo", _strings("city country continent region sub_continent metro")),
        _record("app_info", _strings("id version install_store firebase_app_id install_source")),
        _record("traffic_source", _strings("name medium source")),
        *_strings("stream_id platform"),
        _record("event_dimensions", _strings("hostname")),
        _record("ecommerce", _ECOMMERCE),
        _repeated("items", _ITEM),
        _record("collected_traffic_source", _COLLECTED_TRAFFIC_SOURCE),
        pa.field("is_active_user", pa.bool_()),
        *_integers("batch_event_index batch_page_id batch_ordering_id"),
        _record("session_traffic_source_last_click", _LAST_CLICK),
        _record(
            "publisher",
            [*_floats("ad_revenue_in_usd"), *_strings("ad_format ad_source_name ad_unit_id")],
        ),
        *_integers("event_original_occurrence_timestamp"),
    ]
)
