-- One row per conversion and touch. A touch is one of the user's sessions that began before the conversion.
{% set rules = setting('attribution') %}
{% set window = date_window('event_date', later=[rules.days, setting('session_max_midnights')] | max) %}
{{ config(enabled=has_mart('attribution'), tags=['multi_touch'], cluster_by=['property_id', 'event_name']) }}

{% set is_touch -%}
    sessions.session_key = conversions.session_key or (
        sessions.session_date between conversions.event_date - {{ rules.days }} and conversions.event_date
        and sessions.session_started_at <= conversions.event_at
    )
{%- endset %}

with sessions as (
    select
        session_key, user_key, property_id, user_pseudo_id, session_date, session_started_at,
        source, medium, campaign, channel
    from {{ ref('fct_sessions') }}
    where session_date {{ window.reads }}
),

transactions as (
    select event_key, user_id, user_key, revenue_usd, revenue_base
    from {{ ref('fct_transactions') }}
    where transaction_date {{ window.writes }}
),

-- With no session, the user is the one that a purchase names, else that of the device's latest session.
conversions as (
    select
        conversions.event_key,
        conversions.session_key,
        coalesce(
            if(conversions.session_key is null and transactions.user_id is not null, transactions.user_key, null),
            sessions.user_key
        ) as user_key,
        conversions.property_id,
        conversions.event_date,
        conversions.event_name,
        conversions.event_at,
        if(transactions.event_key is null, 0, transactions.revenue_usd) as revenue_usd,
        if(transactions.event_key is null, 0, transactions.revenue_base) as revenue_base,
        {{ is_one_of('conversions.event_name', setting('purchase_events')) }}
            and transactions.event_key is null as is_repeat,
        conversions.is_bot,
        conversions.is_internal
    from {{ ref('fct_conversions') }} as conversions
    left join transactions on conversions.event_key = transactions.event_key
    left join sessions
        on conversions.property_id = sessions.property_id
        and conversions.user_pseudo_id = sessions.user_pseudo_id
        and ({{ is_touch }})
    where conversions.event_date {{ window.writes }}
    qualify row_number() over (
        partition by conversions.event_key
        order by
            if(sessions.session_key = conversions.session_key, 0, 1) asc,
            sessions.session_started_at desc,
            sessions.session_key asc
    ) = 1
),

touches as (
    select
        conversions.event_key,
        sessions.session_key,
        conversions.user_key,
        conversions.property_id,
        conversions.event_date,
        sessions.session_date,
        conversions.event_name,
        {%- for field in ['source', 'medium', 'campaign'] %}
        {{ as_advertised(field, 'sessions') }} as {{ field }},
        {%- endfor %}
        coalesce(sessions.channel, '(no session)') as channel,
        conversions.revenue_usd,
        conversions.revenue_base,
        conversions.is_repeat,
        conversions.is_bot,
        conversions.is_internal,
        greatest(
            coalesce({{ dbt.datediff('sessions.session_started_at', 'conversions.event_at', 'microsecond') }}, 0), 0
        ) / 86400000000 as days_before
    from conversions
    left join sessions on conversions.user_key = sessions.user_key and ({{ is_touch }})
    {{ join_ad_sessions('sessions', window.reads) }}
    {%- if not rules.credit_direct %}
    where true
    qualify sessions.channel is distinct from 'Direct'
        or count(if(sessions.channel != 'Direct', 1, null)) over (partition by conversions.event_key) = 0
    {%- endif %}
),

paths as (
    select
        *,
        row_number() over (partition by event_key order by days_before desc, session_key asc) as touch_number,
        count(*) over (partition by event_key) as touch_count,
        -- Relative to the latest touch, so never all zero, and whole, so that its sum is the same in any order.
        cast(round(1e12 * pow(
            2, (min(days_before) over (partition by event_key) - days_before) / {{ rules.half_life_days }}
        )) as int64) as recency
    from touches
),

weighted as (
    select
        *,
        if(touch_number = 1, 1e0, 0e0) as first_weight,
        if(touch_number = touch_count, 1e0, 0e0) as last_weight,
        1 / touch_count as linear_weight,
        case
            when touch_count <= 2 then 1 / touch_count
            when touch_number in (1, touch_count) then 4e-1
            else 2e-1 / (touch_count - 2)
        end as position_weight,
        recency / sum(recency) over (partition by event_key) as time_decay_weight
    from paths
)

select
    event_key, session_key, user_key, property_id, event_date, session_date, event_name,
    touch_number, touch_count, days_before, source, medium, campaign, channel, revenue_usd, revenue_base,
    {%- for name in attribution_models() %}
    {{ name }}_weight,
    if({{ name }}_weight = 0, 0, round(revenue_base * {{ name }}_weight, 6)) as {{ name }}_revenue_base,
    {%- endfor %}
    is_repeat, is_bot, is_internal
from weighted
