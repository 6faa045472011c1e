-- One row per day, segment, event name, param and type. The event's own row has no param.
-- The only reader of events among the tracking models. It keeps no value, and a bounded number of names.
{% set window = date_window('event_date') %}
{{ config(enabled=has_mart('tracking'), cluster_by=['property_id']) }}
{% set segment = 'platform, browser, app_version, hostname' %}
{% set keys = 'property_id, event_date, is_bot, is_internal, event_name, ' ~ segment %}

with events as {{ streamed() }} (
    select
        property_id,
        event_date,
        is_bot_event as is_bot,
        is_internal_event as is_internal,
        coalesce(nullif(substr(event_name, 1, 100), ''), '(not set)') as event_name,
        platform,
        browser,
        app_version,
        page_hostname as hostname,
        event_at,
        event_params,
        -- With no consent, a batch stands for a device.
        coalesce(user_pseudo_id, cast(event_timestamp as string)) as device,
        coalesce(nullif(purchase_revenue, 0), purchase_revenue_usd, 0) != 0 as has_value,
        transaction_id is not null as has_transaction_id,
        item_count > 0 as has_items
    from {{ ref('int_events') }}
    where event_date {{ window.reads }}
),

params as {{ streamed() }} (
    {{ unnest_params('events', [keys, 'event_at']) }}
),

counted as (
    select
        {{ keys }},
        field as param,
        if(field = '', '', 'ecommerce') as param_type,
        count(*) as events,
        count(distinct device) as devices,
        min(event_at) as first_seen_at,
        max(event_at) as last_seen_at
    from events
    cross join {{ elements_of("['', 'value', 'transaction_id', 'items']", 'field') }}
    where case field
        when 'value' then has_value when 'transaction_id' then has_transaction_id when 'items' then has_items
        else true
    end
    group by all

    union all

    select
        {{ keys }},
        coalesce(nullif(substr(param.key, 1, 100), ''), '(not set)') as param,
        case
            when param.value.int_value is not null then 'int'
            when coalesce(param.value.double_value, param.value.float_value) is not null then 'float'
            when coalesce(param.value.string_value, '') in ('', '(not set)', 'undefined', 'null', 'NaN') then 'empty'
            -- Only GA4 stores a type. The other formats' values are all text.
            when not {{ is_one_of('property_id', arrival_rules() | sort) }} then 'string'
            when {{ regex_contains('param.value.string_value', '^-?[0-9]+$') }} then 'int'
            when {{ regex_contains('param.value.string_value', '^-?[0-9]*[.][0-9]+$') }} then 'float'
            else 'string'
        end as param_type,
        count(*) as events,
        0 as devices,
        min(event_at) as first_seen_at,
        max(event_at) as last_seen_at
    from params
    group by all
),

sized as (
    select
        *,
        {{ is_one_of('event_name', setting('conversion_events') + setting('purchase_events')) }} as is_conversion,
        sum(if(param = '', events, 0)) over (partition by property_id, event_date, event_name) as name_size,
        sum(if(param = '', events, 0)) over (partition by property_id, event_date, {{ segment }}) as segment_size,
        sum(events) over (partition by property_id, event_date, event_name, param) as param_size
    from counted
),

ranked as (
    select
        *,
        dense_rank() over (
            partition by property_id, event_date order by is_conversion desc, name_size desc, event_name asc
        ) > 500 as is_rare_name,
        dense_rank() over (
            partition by property_id, event_date order by segment_size desc, {{ joined_text([
                'platform', 'browser', 'app_version', 'hostname',
            ]) }} asc
        ) > 100 as is_rare_segment,
        dense_rank() over (
            partition by property_id, event_date, event_name order by param = '' asc, param_size desc, param asc
        ) > 100 as is_rare_param
    from sized
),

capped as (
    select
        * replace (
            if(is_rare_name, '(other)', event_name) as event_name,
            if(param != '' and (is_rare_name or is_rare_param), '(other)', param) as param
            {%- for name in ['browser', 'app_version', 'hostname'] %},
            if(is_rare_segment, '(other)', {{ name }}) as {{ name }}
            {%- endfor %}
        )
    from ranked
)

select
    {{ keys }},
    param,
    param_type,
    cast(sum(events) as int64) as events,
    cast(sum(devices) as int64) as devices,
    min(first_seen_at) as first_seen_at,
    max(last_seen_at) as last_seen_at
from capped
group by all
