-- One row per event: the export's rows under their final names, with copies merged.
{% set window = date_window('event_date') %}
{{ config(
    enabled='ga4' in formats(),
    cluster_by=['event_name', 'property_id'],
    meta={'format': 'ga4', 'kept_by': 'ga4_kept_rows'},
    post_hook=[
        "{{ finish_merging_copies('coalesce(copy_key, event_key)') }}",
        '{{ assert_shards_kept_their_schemas(sql) }}',
    ]
) }}

with parsed as (
    select
        *,
        {{ get_param_int('engagement_time_msec') }} as raw_engagement,
        coalesce({{ event_param('firebase_screen') }}, {{ event_param('screen_name') }}) as screen_name,
        {{ event_param('firebase_screen_class') }} as screen_class
    from {{ ref('base_ga4__amounts') }}
),

renamed as (
    select
        event_key, property_id, event_date, shard_kind,

        -- event
        event_name,
        sound_timestamp as event_timestamp,
        {{ from_micros('sound_timestamp') }} as event_at,
        batch_page_id, batch_ordering_id, batch_event_index,
        if(raw_engagement between 0 and 86400000, raw_engagement, null) as engagement_time_msec,
        event_value, event_value_usd,
        {{ event_param('traffic_type') }} as traffic_type,

        -- identity
        stream_id, platform,
        {{ known_id('user_id') }} as user_id,
        {{ known_id('user_pseudo_id') }} as user_pseudo_id,
        ga_session_id,
        {{ get_param_int('ga_session_number') }} as ga_session_number,
        {{ parse_as(event_param('session_engaged'), 'boolean') }} as session_engaged,
        is_active_user,
        {{ from_micros('user_first_touch_timestamp') }} as user_first_touch_at,

        -- page and screen
        {{ strip_query_params('raw_location', setting('strip_url_params')) }} as page_location,
        {{ strip_query_params('raw_referrer', setting('strip_url_params')) }} as page_referrer,
        page_hostname,
        {{ page_path('raw_location') }} as page_path,
        {{ event_param('page_title') }} as page_title,
        screen_name, screen_class,

        -- traffic source
        collected_source, collected_medium, collected_campaign, collected_term, collected_content,
        param_source, param_medium, param_campaign, param_term, param_content,
        utm_source, utm_medium, utm_campaign, utm_term, utm_content, click_id_param, gclid,
        first_user_source, first_user_medium, first_user_campaign,
        last_click_source, last_click_medium, last_click_campaign, last_click_channel,

        -- device, geo and app
        device.category as device_category,
        device.mobile_brand_name as device_brand,
        device.mobile_model_name as device_model,
        device.language as device_language,
        device.operating_system, device.operating_system_version,
        device.web_info.browser, device.web_info.browser_version,
        geo.continent, geo.country, geo.region, geo.city,
        app_info.id as app_id,
        app_info.version as app_version,
        app_info.install_source as app_install_source,

        -- consent
        privacy_info.analytics_storage, privacy_info.ads_storage, privacy_info.uses_transient_token,

        -- ecommerce
        coalesce(
            {{ known_id('ecommerce.transaction_id') }}, {{ known_id(event_param('transaction_id')) }}
        ) as transaction_id,
        currency,
        ecommerce.total_item_quantity,
        purchase_revenue, purchase_revenue_usd, refund_value, refund_value_usd,
        {{ amount('ecommerce.shipping_value') }} as shipping_value,
        {{ amount('ecommerce.shipping_value_in_usd') }} as shipping_value_usd,
        {{ amount('ecommerce.tax_value') }} as tax_value,
        {{ amount('ecommerce.tax_value_in_usd') }} as tax_value_usd,

        -- kept whole, for later models
        coalesce(event_params, []) as event_params,
        coalesce(user_properties, []) as user_properties,
        coalesce(items, []) as items,

        -- Last, since copies that differ are ordered by the columns above.
        copy_key,
        referrer_hostname,
        -- A session id is the second at which its session began.
        coalesce(raw_location, screen_name, screen_class) is null
            and event_name not in ('session_start', 'page_view', 'screen_view')
            and sound_timestamp / 1000000 - ga_session_id between 86400 and 366 * 86400 as is_after_session,
        shard_rows, shard_excluded_rows, shard_set_aside_rows
        {{- extract_custom_columns() }}
    from parsed
)

{{ merge_copies('renamed', 'coalesce(copy_key, event_key)') }}
