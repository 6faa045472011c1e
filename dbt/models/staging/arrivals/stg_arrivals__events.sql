-- One row per row that arrived, on its event's own date. `left_out` says why one is not an event.
-- A row's date is within the limits of its arrival day, a copy looks back as far as both limits together,
-- and a ping or a session looks back a day. No verdict depends on anything further, so every build agrees.
{% set rules = arrival_rules() %}
{% set late = rules.values() | map(attribute='max_days_late') | max | default(0) %}
{% set early = rules.values() | map(attribute='max_days_early') | max | default(0) %}
{{ config(enabled=rules | length > 0, cluster_by=['event_name', 'property_id']) }}
{% set window = date_window('event_date', earlier=late, later=early + (late + early) + 1) %}
{% set is_purchase = is_one_of('event_name', setting('purchase_events')) %}

with arrived as (
    {{ all_arrivals(window) }}
),

dated as (
    select
        *,
        case
            when event_timestamp not between 0 and 200000000000000000 then null
            {%- for id, rule in rules | dictsort %}
            when property_id = {{ text(id) }} then {{ local_date(from_micros('event_timestamp'), rule.timezone) }}
            {%- endfor %}
        end as own_date,
        {{ by_property(rules, 'max_days_late') }} as days_late,
        {{ by_property(rules, 'max_days_early') }} as days_early,
        {{ url_host('raw_location') }} as page_hostname,
        -- Of copies that were collected at one moment, the same one wins in every build.
        {{ hash_key(
            ['property_id', 'arrival_date', params_text('event_params', sort=false)] + arrival_columns() | list
        ) }} as row_hash
    from arrived
),

screened as (
    select
        *,
        case
            when own_date is null then 'no_time'
            when own_date < arrival_date - days_late then 'too_late'
            when own_date > arrival_date + days_early then 'too_early'
        end as set_aside_as
    from dated
),

judged as (
    select
        *,
        if(set_aside_as is null, own_date, arrival_date) as event_date,
        case
            when set_aside_as is not null then set_aside_as
            when lag(arrival_date) over copies >= arrival_date - (days_late + days_early) then 'duplicate'
            when {{ is_one_of('event_name', setting('exclude_events')) }}
                or {{ is_one_of('page_hostname', setting('exclude_hostnames')) }} then 'excluded'
        end as left_out,
        -- The first device that arrived under the same session id, after its day of arrival.
        min(if(
            set_aside_as is null and user_pseudo_id != tracker_session_id,
            cast(arrival_date as string) || user_pseudo_id,
            null
        )) over its_session as first_device
    from screened
    window
        copies as (
            partition by copy_key, set_aside_as is null order by arrival_date, coalesce(collected_timestamp, 0), row_hash
        ),
        its_session as (
            partition by property_id, coalesce(tracker_session_id, row_hash)
            order by {{ day_number('coalesce(own_date, arrival_date)') }} range between 1 preceding and 1 following
        )
),

-- Until a visitor consents, their session stands in for their device. Then those events are the device's too.
consented as (
    select
        * replace (
            if(
                user_pseudo_id = tracker_session_id
                and cast(substr(first_device, 1, 10) as date) <= {{ plus_days('event_date', 'days_late') }},
                substr(first_device, 11),
                user_pseudo_id
            ) as user_pseudo_id
        )
    from judged
),

-- The pings or summaries of one view belong together, and so do an order and its items.
grouped as (
    select
        *,
        lag(event_date) over its_group as previous_date,
        lag(heartbeat_number) over its_group as previous_heartbeat,
        lag(if(event_name = 'screen_end', null, foreground_msec)) over its_group as previous_foreground_msec,
        string_agg(order_item_json, {{ text('\n') }}) over (
            its_group rows between unbounded preceding and unbounded following
        ) as order_items
    from consented
    window its_group as (
        partition by
            case
                when left_out is not null then row_hash
                when heartbeat_number is not null then {{ joined_text([
                    'property_id', 'user_pseudo_id', 'tracker_session_id', 'coalesce(page_view_id, raw_location)',
                ]) }}
                when foreground_msec is not null
                    then {{ joined_text(['property_id', 'user_pseudo_id', 'coalesce(page_view_id, screen_name)']) }}
                when transaction_id is not null then {{ joined_text(['property_id', 'event_date', 'transaction_id']) }}
                else row_hash
            end
        order by event_date, heartbeat_number, event_timestamp, row_hash
    )
),

parsed as (
    select
        *,
        {{ url_query('raw_location') }} as raw_query,
        {{ fragment_query('raw_location') if setting('tags_in_fragment') else 'cast(null as string)' }} as raw_fragment,
        if(has_internal_referrer, null, {{ url_host('raw_referrer') }}) as referrer_host,
        coalesce(items_json, if({{ is_purchase }}, '[' || {{ distinct_lines('order_items') }} || ']', null)) as all_items,
        {{ params_from_json('cast(null as string)') }} as user_properties
    from grouped
    where event_date {{ window.writes }}
),

tagged as (
    select
        *,
        {{ tagged_query('raw_query', 'raw_fragment') }} as utm_query,
        concat(coalesce(raw_query, ''), '&', coalesce(raw_fragment, ''), '&', coalesce(tagged_click, '')) as click_query,
        {{ items_from_json('all_items', is_purchase) }} as items
        {%- for name in ['event_value', 'tax_value', 'shipping_value'] %},
        if(upper(currency) = 'USD', {{ amount(name) }}, {{ amount('converted_' ~ name) }}) as {{ name }}_usd
        {%- endfor %}
    from parsed
)

select
    if(left_out is null, {{ hash_key(['copy_key', 'event_date']) }}, null) as event_key,
    property_id,
    event_date,
    arrival_date,
    left_out,

    -- event
    event_id,
    event_name,
    event_timestamp,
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
    stream_id,
    platform,
    user_id,
    user_pseudo_id,
    tracker_session_id,
    session_number as ga_session_number,
    {{ session_gap_seconds(rules, 'tracker_session_id') }} as session_gap_seconds,

    -- page and screen
    page_view_id,
    {{ strip_query_params('raw_location', setting('strip_url_params')) }} as page_location,
    {{ strip_query_params('raw_referrer', setting('strip_url_params')) }} as page_referrer,
    page_hostname,
    {{ url_path('raw_location') }}
        {{- ' || ' ~ fragment_route('raw_location') if setting('routes_in_fragment') }} as page_path,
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
    coalesce(is_marked_bot or {{ is_bot_useragent() }}, false) as is_marked_bot,
    {%- for field in ['device_category', 'operating_system', 'browser'] %}
    coalesce({{ field }}, {{ from_useragent(field) }}) as {{ field }},
    {%- endfor %}
    device_language,
    country,
    region,
    city,

    -- ecommerce
    transaction_id,
    upper(currency) as currency,
    nullif({{ safe_cast_to(array_sum_exact('items', '_bought', '_bought.quantity'), 'int64') }}, 0) as total_item_quantity,
    if({{ is_purchase }}, {{ amount('event_value') }}, null) as purchase_revenue,
    if({{ is_purchase }}, event_value_usd, null) as purchase_revenue_usd,
    if(event_name = 'refund', {{ amount('event_value') }}, null) as refund_value,
    if(event_name = 'refund', event_value_usd, null) as refund_value_usd,
    {{ amount('shipping_value') }} as shipping_value,
    shipping_value_usd,
    {{ amount('tax_value') }} as tax_value,
    tax_value_usd,

    -- kept whole, for later models
    event_params,
    user_properties,
    items
    {{ extract_custom_columns() }}
from tagged
