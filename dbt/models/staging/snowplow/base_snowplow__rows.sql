-- One row per source row, with the columns and entity fields that staging uses, as text. The only reader of the source.
{% set is_on = 'snowplow' in formats() %}
{{ config(materialized='ephemeral', enabled=is_on) }}
{% set window = window_of('model.latehits.stg_snowplow__arrivals') %}
{% set core, shop = 'com.snowplowanalytics.snowplow/', 'com.snowplowanalytics.snowplow.ecommerce/' %}
{% set yauaa = 'nl.basjes/yauaa_context' %}

{% for part in (arrived_parts('snowplow', setting('snowplow'), window) if is_on else []) %}
select
    {{ text(part.property_id) }} as property_id,
    _arrival_date as arrival_date,
    {{ part.settings.heartbeat_seconds * 1000 }} as heartbeat_msec,
    {{ part.settings.min_visit_seconds * 1000 }} as min_visit_msec,
    {%- for name in ['collector', 'derived', 'dvce_created'] %}
    {{ column_micros(part, name ~ '_tstamp') }} as {{ name }}_timestamp,
    {%- endfor %}
    {%- for name in [
        'app_id', 'platform', 'event', 'event_name', 'event_id', 'event_fingerprint',
        'user_id', 'domain_userid', 'domain_sessionid', 'domain_sessionidx',
        'page_url', 'page_title', 'page_referrer', 'refr_medium',
        'mkt_source', 'mkt_medium', 'mkt_campaign', 'mkt_term', 'mkt_content', 'mkt_clickid', 'mkt_network',
        'se_category', 'se_action', 'se_label', 'se_property', 'se_value',
        'tr_orderid', 'tr_currency', 'tr_total', 'tr_tax', 'tr_shipping',
        'tr_total_base', 'tr_tax_base', 'tr_shipping_base', 'base_currency',
        'ti_orderid', 'ti_sku', 'ti_name', 'ti_category', 'ti_price', 'ti_quantity', 'ti_currency', 'ti_price_base',
        'useragent', 'br_lang', 'geo_country', 'geo_region_name', 'geo_city',
    ] %}
    {{ column_text(part, name) }} as {{ name }},
    {%- endfor %}
    {%- for name, schema, field in [
        ('page_view_id', core ~ 'web_page', 'id'),
        ('client_id', core ~ 'client_session', 'userId'),
        ('client_session_id', core ~ 'client_session', 'sessionId'),
        ('client_session_index', core ~ 'client_session', 'sessionIndex'),
        ('mobile_os', core ~ 'mobile_context', 'osType'),
        ('screen', 'com.snowplowanalytics.mobile/screen', 'name'),
        ('screen_id', 'com.snowplowanalytics.mobile/screen', 'id'),
        ('foreground_sec', 'com.snowplowanalytics.mobile/screen_summary', 'foreground_sec'),
        ('device_class', yauaa, 'deviceClass'),
        ('agent_class', yauaa, 'agentClass'),
        ('agent_name', yauaa, 'agentName'),
        ('os_name', yauaa, 'operatingSystemName'),
        ('is_spider', 'com.iab.snowplow/spiders_and_robots', 'spiderOrRobot'),
        ('is_detected_bot', core ~ 'bot_detection', 'bot'),
        ('checkout_step', shop ~ 'checkout_step', 'step'),
        ('order_id', shop ~ 'transaction', 'transaction_id'),
        ('order_currency', shop ~ 'transaction', 'currency'),
        ('order_revenue', shop ~ 'transaction', 'revenue'),
        ('order_tax', shop ~ 'transaction', 'tax'),
        ('order_shipping', shop ~ 'transaction', 'shipping'),
        ('refunded_id', shop ~ 'refund', 'transaction_id'),
        ('refund_currency', shop ~ 'refund', 'currency'),
        ('refund_amount', shop ~ 'refund', 'refund_amount'),
    ] %}
    {{ entity_field(part, schema, field) }} as {{ name }},
    {%- endfor %}
    {{ entities_json(part, shop ~ 'product') }} as products,
    {{ own_fields_json(part) }} as own_fields
from ({{ with_entities(part) }}) as source_row
{%- if part.settings.app_ids %}
where {{ is_one_of(column_text(part, 'app_id'), part.settings.app_ids) }}
{%- endif %}
{{ 'union all' if not loop.last }}
{%- endfor %}
