-- One row per property, day and channel. Revenue goes to its session's date and own channel.
{% set window = date_window('date_day') %}
{{ config(tags=['channels'], cluster_by=['property_id', 'channel']) }}

with activity as (
    select
        property_id, session_date as date_day, channel, user_key, is_bot, is_internal,
        1 as sessions,
        if(is_engaged, 1, 0) as engaged_sessions,
        if(is_new_user, 1, 0) as new_user_sessions,
        pageviews, conversions, transactions, revenue_usd, refund_usd, revenue_base, refund_base
    from {{ ref('fct_sessions') }}
    where session_date {{ window.reads }}

    union all

    select
        property_id, transaction_date as date_day, channel, null as user_key, is_bot, is_internal,
        0 as sessions, 0 as engaged_sessions, 0 as new_user_sessions, 0 as pageviews, 0 as conversions,
        if(transaction_type = 'purchase', 1, 0) as transactions,
        revenue_usd, refund_usd, revenue_base, refund_base
    from {{ ref('fct_transactions') }}
    where transaction_date {{ window.reads }} and session_key is null
)

select
    {{ hash_key(['property_id', 'date_day', 'channel']) }} as channel_day_key,
    property_id,
    date_day,
    channel,
    count(distinct user_key) as users,
    {%- for flag in ['bot', 'internal'] %}
    cast(coalesce(sum(if(is_{{ flag }}, sessions, 0)), 0) as int64) as {{ flag }}_sessions,
    {{ sum_money('if(is_' ~ flag ~ ', revenue_usd, 0)') }} as {{ flag }}_revenue_usd,
    {{ sum_money('if(is_' ~ flag ~ ', revenue_base, 0)') }} as {{ flag }}_revenue_base,
    {%- endfor %}

    -- Each measure, and its part that is a bot's or internal.
    {%- for measure in [
        'sessions', 'engaged_sessions', 'new_user_sessions', 'pageviews', 'conversions', 'transactions',
    ] %}
    cast(coalesce(sum({{ measure }}), 0) as int64) as {{ measure }},
    cast(coalesce(sum(if(is_bot or is_internal, {{ measure }}, 0)), 0) as int64) as flagged_{{ measure }},
    {%- endfor %}
    {%- for measure in ['revenue_usd', 'refund_usd', 'revenue_base', 'refund_base'] %}
    {{ sum_money(measure) }} as {{ measure }},
    {{ sum_money('if(is_bot or is_internal, ' ~ measure ~ ', 0)') }} as flagged_{{ measure }}{{ ',' if not loop.last }}
    {%- endfor %}
from activity
group by property_id, date_day, channel
