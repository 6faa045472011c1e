-- One row per row that arrived, on its event's own date. `left_out` says why one is not an event.
-- A row's date is within the limits of its arrival day, a copy looks back as far as both limits together,
-- and a ping or a session looks back a day. No verdict depends on anything further, so every build agrees.
{% set rules = arrival_rules() %}
{% set late = rules.values() | map(attribute='max_days_late') | max | default(0) %}
{% set early = rules.values() | map(attribute='max_days_early') | max | default(0) %}
{{ config(enabled=rules | length > 0, cluster_by=['event_name', 'property_id']) }}
{% set window = date_window('event_date', earlier=late, later=early + (late + early) + 1) %}
{% set is_purchase = is_one_of('event_name', setting('purchase_events')) %}

with parsed as (
    select
        *,
        {{ url_query('raw_location') }} as raw_query,
        {{ fragment_query('raw_location') }} as raw_fragment,
        if(has_internal_referrer, null, {{ url_host('raw_referrer') }}) as referrer_host,
        coalesce(items_json, if({{ is_purchase }}, '[' || {{ distinct_lines('order_items') }} || ']', null))
            as all_items,
        {{ params_from_json('cast(null as string)') }} as user_properties
    from {{ ref('base_arrivals__devices') }}
    where event_date {{ window.writes }}
),

tagged as (
    select
        *,
        {{ tagged_query('raw_query', 'raw_fragment') }} as utm_query,
        concat(coalesce(raw_query, ''), '&', coalesce(raw_fragment, ''), '&', coalesce(tagged_click, ''))
            as click_query,
        {{ items_from_json('all_items', is_purchase) }} as items
        {%- for name in ['event_value', 'tax_value', 'shipping_value'] %},
        if(upper(currency) = 'USD', {{ amount(name) }}, {{ amount('converted_' ~ name) }}) as {{ name }}_usd
        {%- endfor %}
    from parsed
)

select
    if(left_out is null, {{ hash_key(['copy_key', 'event_date']) }}, null) as event_key,
    property_id, event_date, arrival_date, left_out,

    -- event
    event_id, event_name, event_timestamp,
    {{ from_micros('event_timestamp') }} as event_at,
    case
        when foreground_msec not between 0 and 86400000 then null
        -- Each summary of a screen view counts from the view's start.
        when previous_date >= event_date - 1 and previous_foreground_msec between 0 and foreground_msec
            then foreground_msec - previous_foreground_msec
        when foreground_msec is not null then foreground_msec
        when heartbeat_number is null then if(engagement_time_msec between 0 and 86400000, engagement_time_msec, null)
        when coalesce(previous_date < event_date - 1, true) then first_heartbeat_msec
        else if(heartbeat_number = previous_heartbeat, 0, engagement_time_msec)
    end as engagement_time_msec,
    {{ amount('event_value') }} as event_value,
    event_value_usd,
    {{ get_param_string('traffic_type') }} as traffic_type,

    -- identity
    stream_id, platform, user_id, user_pseudo_id, tracker_session_id,
    session_number as ga_session_number,
    {{ session_gap_seconds(rules, 'tracker_session_id') }} as session_gap_seconds,

    -- page and screen
    page_view_id,
    {{ strip_query_params('raw_location', setting('strip_url_params')) }} as page_location,
    {{ strip_query_params('raw_referrer', setting('strip_url_params')) }} as page_referrer,
    page_hostname,
    {{ page_path('raw_location') }} as page_path,
    page_title,
    screen_name,

    -- traffic source
    {%- for field in ['source', 'medium', 'campaign', 'term', 'content'] %}
    coalesce(tagged_{{ field }}, {{ query_param('utm_query', 'utm_' ~ field) }}) as utm_{{ field }},
    {%- endfor %}
    {{ click_id_param('click_query', 'tagged_source') }} as click_id_param,
    {{ regex_extract('click_query', '(?i)(?:^|&)gclid=([^&]+)') }} as gclid,
    referrer_host as referrer_hostname,

    -- device and place
    is_marked_bot, device_category, operating_system, browser, device_language, country, region, city,

    -- ecommerce
    transaction_id,
    upper(currency) as currency,
    nullif({{ safe_cast_to(array_sum_exact('items', '_bought', '_bought.quantity'), 'int64') }}, 0)
        as total_item_quantity,
    if({{ is_purchase }}, {{ amount('event_value') }}, null) as purchase_revenue,
    if({{ is_purchase }}, event_value_usd, null) as purchase_revenue_usd,
    if(event_name = 'refund', {{ amount('event_value') }}, null) as refund_value,
    if(event_name = 'refund', event_value_usd, null) as refund_value_usd,
    {{ amount('shipping_value') }} as shipping_value,
    shipping_value_usd,
    {{ amount('tax_value') }} as tax_value,
    tax_value_usd,

    -- kept whole, for later models
    event_params, user_properties, items
    {{ extract_custom_columns() }}
from tagged
