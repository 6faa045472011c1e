-- One row per property, day and channel. Revenue goes to its session's date and own channel.
{% set window = date_window('date_day') %}
{{ config(tags=['channels'], cluster_by=['property_id', 'channel']) }}

with sessions as (
    select
        property_id,
        session_date as date_day,
        channel,
        count(*) as sessions,
        {{ count_if('is_engaged') }} as engaged_sessions,
        {{ count_if('is_new_user') }} as new_user_sessions,
        {{ count_if('is_bot') }} as bot_sessions,
        {{ count_if('is_internal') }} as internal_sessions,
        count(distinct user_key) as users,
        {{ sum_int('pageviews') }} as pageviews,
        {{ sum_int('conversions') }} as conversions,
        {{ sum_int('transactions') }} as transactions,
        {{ sum_exact('revenue_usd') }} as revenue_usd,
        {{ sum_exact('refund_usd') }} as refund_usd
    from {{ ref('fct_sessions') }}
    where session_date {{ window.reads }}
    group by property_id, session_date, channel
),

without_session as (
    select
        property_id,
        transaction_date as date_day,
        channel,
        0 as sessions,
        0 as engaged_sessions,
        0 as new_user_sessions,
        0 as bot_sessions,
        0 as internal_sessions,
        0 as users,
        0 as pageviews,
        0 as conversions,
        {{ count_if("transaction_type = 'purchase'") }} as transactions,
        {{ sum_exact('revenue_usd') }} as revenue_usd,
        {{ sum_exact('refund_usd') }} as refund_usd
    from {{ ref('fct_transactions') }}
    where transaction_date {{ window.reads }} and session_key is null
    group by property_id, transaction_date, channel
),

channels as (
    select * from sessions
    union all
    select * from without_session
)

select
    {{ hash_key(['property_id', 'date_day', 'channel']) }} as channel_day_key,
    channels.*
from channels
