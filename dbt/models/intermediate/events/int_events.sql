-- One row per event, of every format. It is stored nowhere: a filter on event_date reaches staging, and a column
-- that is not selected costs nothing.
{{ config(materialized='ephemeral') }}

with staged as (
    {%- if 'ga4' in formats() %}
    select
        event_key, property_id, event_date, event_name, event_timestamp, event_at, engagement_time_msec,
        event_value, event_value_usd, traffic_type, event_params, user_properties,
        stream_id, platform, user_id, user_pseudo_id, ga_session_number,
        page_location, page_referrer, page_hostname, page_path, page_title, screen_name,
        utm_source, utm_medium, utm_campaign, utm_term, utm_content, click_id_param, gclid, referrer_hostname,
        device_category, device_language, operating_system, browser, country, region, city,
        transaction_id, currency, total_item_quantity, purchase_revenue, purchase_revenue_usd,
        refund_value, refund_value_usd, shipping_value, shipping_value_usd, tax_value, tax_value_usd, items,
        app_id,
        stream_id as session_scope,
        cast(null as string) as tracker_session_id,
        {{ session_gap_seconds(ga4_gap_rules(), 'ga_session_id') }} as session_gap_seconds,
        false as is_marked_bot,

        -- only in GA4's export
        ga_session_id, batch_page_id, batch_ordering_id, batch_event_index, session_engaged, is_after_session,
        user_first_touch_at, analytics_storage, screen_class, device_brand, device_model, browser_version, app_version,
        collected_source, collected_medium, collected_campaign, collected_term, collected_content,
        param_source, param_medium, param_campaign, param_term, param_content,
        first_user_source, first_user_medium, first_user_campaign,
        last_click_source, last_click_medium, last_click_campaign, last_click_channel
        {{ select_custom_columns(['event', 'session', 'user', 'url'], 'staging') }}
    from {{ ref('stg_ga4__events') }} as staging
    {%- if arrival_formats() %}

    union all
    {% endif %}{% endif %}

    {%- if arrival_formats() %}
    select
        event_key, property_id, event_date, event_name, event_timestamp, event_at, engagement_time_msec,
        event_value, event_value_usd, traffic_type, event_params, user_properties,
        stream_id, platform, user_id, user_pseudo_id, ga_session_number,
        page_location, page_referrer, page_hostname, page_path, page_title, screen_name,
        utm_source, utm_medium, utm_campaign, utm_term, utm_content, click_id_param, gclid, referrer_hostname,
        device_category, device_language, operating_system, browser, country, region, city,
        transaction_id, currency, total_item_quantity, purchase_revenue, purchase_revenue_usd,
        refund_value, refund_value_usd, shipping_value, shipping_value_usd, tax_value, tax_value_usd, items,
        stream_id as app_id,
        -- Apps that share a cookie share its sessions.
        cast(null as string) as session_scope,
        tracker_session_id,
        session_gap_seconds,
        is_marked_bot,

        -- only in GA4's export
        cast(null as int64) as ga_session_id,
        cast(null as int64) as batch_page_id,
        cast(null as int64) as batch_ordering_id,
        cast(null as int64) as batch_event_index,
        cast(null as boolean) as session_engaged,
        cast(null as boolean) as is_after_session,
        cast(null as timestamp) as user_first_touch_at,
        cast(null as string) as analytics_storage,
        cast(null as string) as screen_class,
        cast(null as string) as device_brand,
        cast(null as string) as device_model,
        cast(null as string) as browser_version,
        cast(null as string) as app_version,
        cast(null as string) as collected_source,
        cast(null as string) as collected_medium,
        cast(null as string) as collected_campaign,
        cast(null as string) as collected_term,
        cast(null as string) as collected_content,
        cast(null as string) as param_source,
        cast(null as string) as param_medium,
        cast(null as string) as param_campaign,
        cast(null as string) as param_term,
        cast(null as string) as param_content,
        cast(null as string) as first_user_source,
        cast(null as string) as first_user_medium,
        cast(null as string) as first_user_campaign,
        cast(null as string) as last_click_source,
        cast(null as string) as last_click_medium,
        cast(null as string) as last_click_campaign,
        cast(null as string) as last_click_channel
        {{ select_custom_columns(['event', 'session', 'user', 'url'], 'staging') }}
    from {{ ref('stg_arrivals__events') }} as staging
    where left_out is null
    {%- endif %}
),

flagged as (
    select
        *,
        coalesce(event_name = 'page_view', false) as is_page_view,
        coalesce(event_name = 'screen_view', false) as is_screen_view,
        {{ is_one_of('event_name', setting('conversion_events')) }} as is_conversion,
        {{ is_one_of('event_name', setting('purchase_events')) }} as is_purchase,
        coalesce(is_after_session or {{ is_one_of('event_name', setting('background_events')) }}, false)
            as is_unattended,
        is_marked_bot or {{ matches_event_rules(setting('bot_rules'), 'staged') }} as is_bot_event,
        {{ matches_event_rules(setting('internal_rules'), 'staged') }} as is_internal_event
    from staged
)

select
    *,
    case
        when user_pseudo_id is null then null
        when session_gap_seconds is not null
            then if(is_unattended, null, {{ joined_text(['property_id', 'session_scope', 'user_pseudo_id']) }})
        when ga_session_id is not null or tracker_session_id is not null then {{ joined_text([
            'property_id', 'session_scope', 'user_pseudo_id',
            'coalesce(cast(ga_session_id as string), tracker_session_id)',
        ]) }}
    end as visit_id,
    coalesce(array_length(items), 0) as item_count,
    {{ array_sum_exact('items', '_item', amount('_item.item_revenue_in_usd')) }} as item_revenue_usd
from flagged
