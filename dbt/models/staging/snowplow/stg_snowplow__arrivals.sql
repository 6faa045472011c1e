-- One row per source row, by the day it arrived, in GA4's terms.
{{ config(
    enabled='snowplow' in formats(),
    tags=['ga4', 'events'],
    meta={'format': 'snowplow', 'kept_by': 'arrivals_kept_rows'},
) }}
{% set window = date_window('arrival_date') %}

with named as {{ streamed() }} (
    select
        *,
        case
            when event_name = 'snowplow_ecommerce_action' then
                case {{ json_text('own_fields', '$.type') }}
                    when 'transaction' then 'purchase'
                    when 'product_view' then 'view_item'
                    when 'list_view' then 'view_item_list'
                    when 'list_click' then 'select_item'
                    when 'checkout_step'
                        then if(coalesce(checkout_step, '1') in ('0', '1'), 'begin_checkout', 'checkout_step')
                    else coalesce({{ json_text('own_fields', '$.type') }}, event_name)
                end
            when coalesce(event, event_name) = 'transaction' then 'purchase'
            -- An action is free text, and must not pass for a view or for an order with no amount.
            when event = 'struct' and se_action in ('page_view', 'screen_view', 'page_ping', 'purchase', 'refund')
                then 'struct_' || se_action
            when event = 'struct' then coalesce(se_action, 'struct')
            else coalesce(event_name, event)
        end as name,
        coalesce({{ known_id('domain_sessionid') }}, client_session_id) as session_id,
        coalesce(upper(base_currency) = 'USD', false) as has_usd_base
    from {{ ref('base_snowplow__rows') }}
)

select
    property_id,
    arrival_date,
    event_id,
    -- Robots reuse ids, so copies share the payload too. Without that enrichment, its main fields stand in.
    {{ hash_key(['property_id', 'event_id', 'if(event_id is null, null, event_fingerprint)', 'if(
        event_id is null or event_fingerprint is null, ' ~ joined_text([
            'name', 'domain_userid', 'client_id', 'coalesce(dvce_created_timestamp, derived_timestamp)',
            'page_url', 'se_label', 'tr_orderid', 'ti_sku',
        ]) ~ ', null)']) }} as copy_key,
    collector_timestamp as collected_timestamp,
    coalesce(derived_timestamp, collector_timestamp) as event_timestamp,
    name as event_name,
    {{ params_from_json(
        "if(event = 'struct', " ~ to_json_text(make_struct({
            'category': 'se_category', 'action': 'se_action', 'label': 'se_label', 'property': 'se_property',
        })) ~ ', own_fields)',
        key='lower(' ~ regex_replace('_key', '([a-z0-9])([A-Z])', '\\1_\\2') ~ ')',
    ) }} as event_params,

    -- identity
    app_id as stream_id,
    upper(if(platform = 'mob', coalesce(mobile_os, platform), platform)) as platform,
    {{ known_id('user_id') }} as user_id,
    -- Anonymous tracking can keep the session and drop the device. Each such session is a device of its own.
    coalesce(
        {{ known_id('domain_userid') }}, nullif(client_id, '00000000-0000-0000-0000-000000000000'), session_id
    ) as user_pseudo_id,
    session_id as tracker_session_id,
    {{ parse_int('coalesce(domain_sessionidx, client_session_index)') }} as session_number,

    -- engaged time
    coalesce(page_view_id, screen_id) as page_view_id,
    if(
        name = 'page_ping',
        cast(floor(
            coalesce(dvce_created_timestamp, derived_timestamp, collector_timestamp) / heartbeat_msec / 1000
        ) as int64),
        null
    ) as heartbeat_number,
    cast(if(name = 'page_ping', heartbeat_msec, null) as int64) as engagement_time_msec,
    cast(if(name = 'page_ping', min_visit_msec, null) as int64) as first_heartbeat_msec,
    {{ safe_cast_to('round(1000 * ' ~ parse_float(
        "coalesce(foreground_sec, if(name = 'screen_summary', " ~ json_text('own_fields', '$.foreground_sec') ~ ', null))'
    ) ~ ')', 'int64') }} as foreground_msec,

    -- page and traffic source
    page_url as raw_location,
    page_referrer as raw_referrer,
    page_title,
    coalesce(if(name = 'screen_view', {{ json_text('own_fields', '$.name') }}, null), screen) as screen_name,
    coalesce(refr_medium = 'internal', false) as has_internal_referrer,
    {%- for field in ['source', 'medium', 'campaign', 'term', 'content'] %}
    mkt_{{ field }} as tagged_{{ field }},
    {%- endfor %}
    case mkt_network when 'Google' then 'gclid=' when 'Microsoft' then 'msclkid=' when 'DoubleClick' then 'dclid=' end
        || mkt_clickid as tagged_click,

    -- device and place
    useragent,
    coalesce(
        lower(is_spider) = 'true' or lower(is_detected_bot) = 'true'
        or starts_with(device_class, 'Robot') or starts_with(agent_class, 'Robot'),
        false
    ) as is_marked_bot,
    case
        when device_class in ('Desktop', 'Tablet') then lower(device_class)
        when device_class in ('Phone', 'Mobile') or platform = 'mob' then 'mobile'
    end as device_category,
    case lower(coalesce(mobile_os, os_name))
        when 'ios' then 'iOS' when 'android' then 'Android'
        when 'mac os' then 'Macintosh' when 'windows nt' then 'Windows'
        else nullif(coalesce(mobile_os, os_name), 'Unknown')
    end as operating_system,
    agent_name as browser,
    lower(br_lang) as device_language,
    geo_country as country,
    geo_region_name as region,
    geo_city as city,

    -- ecommerce, of both generations
    {{ known_id('coalesce(refunded_id, order_id, tr_orderid, ti_orderid)') }} as transaction_id,
    coalesce(refund_currency, order_currency, tr_currency, ti_currency) as currency,
    {%- for name, given, base in [
        ('event_value', "coalesce(refund_amount, if(name = 'refund', null, order_revenue), tr_total, se_value)", 'tr_total_base'),
        ('tax_value', 'coalesce(order_tax, tr_tax)', 'tr_tax_base'),
        ('shipping_value', 'coalesce(order_shipping, tr_shipping)', 'tr_shipping_base'),
    ] %}
    {{ parse_float(given) }} as {{ name }},
    if(has_usd_base, {{ parse_float(base) }}, null) as converted_{{ name }},
    {%- endfor %}
    products as items_json,
    if(name = 'transaction_item', {{ to_json_text(make_struct({
        'id': 'ti_sku', 'name': 'ti_name', 'category': 'ti_category', 'currency': 'ti_currency',
        'price': float_text(parse_float('ti_price')), 'quantity': parse_int('ti_quantity'),
        'price_usd': float_text('if(has_usd_base, ' ~ parse_float('ti_price_base') ~ ', null)'),
    })) }}, null) as order_item_json
from named
