-- One row per user and date: a few bytes for the marts that read a month, or all history.
{% set midnights = setting('session_max_midnights') %}
{% set window = date_window('activity_date', later=midnights) %}
{{ config(
    enabled=has_mart('active_users') or has_mart('cohorts'),
    tags=['active_users', 'cohorts'],
    cluster_by=['property_id'],
) }}

-- A session makes its user active until its last event. All else about it goes to its first date.
with activity as (
    select
        user_key,
        property_id,
        {{ plus_days('session_date', 'night') }} as activity_date,
        session_started_at,
        true as is_active,
        night = 0 as is_session_start,
        night = 0 and is_new_user as is_new_user,
        coalesce(not is_new_user and ga_session_number > 1, false) as is_return,
        is_bot,
        is_internal,
        if(night = 0, transactions, 0) as transactions,
        if(night = 0, revenue_usd, 0) as revenue_usd,
        if(night = 0, revenue_base, 0) as revenue_base
    from {{ ref('fct_sessions') }}
    cross join {{ numbers_to(midnights, 'night') }}
    where session_date {{ window.reads }}
        and {{ plus_days('session_date', 'night') }} <= coalesce(last_event_date, session_date)

    union all

    select
        user_key,
        property_id,
        transaction_date as activity_date,
        null as session_started_at,
        false as is_active,
        false as is_session_start,
        false as is_new_user,
        null as is_return,
        is_bot,
        is_internal,
        1 as transactions,
        revenue_usd,
        revenue_base
    from {{ ref('fct_transactions') }}
    where transaction_date {{ window.writes }} and session_key is null and transaction_type = 'purchase'
),

numbered as (
    select
        *,
        row_number() over (
            partition by user_key, activity_date order by session_started_at nulls last, is_return nulls last
        ) as activity_number
    from activity
)

select
    user_key,
    cast('0x' || substr(user_key, 1, 15) as int64) as user_number,
    property_id,
    activity_date,
    max(is_active) as is_active,
    max(is_new_user) as is_new_user,
    {{ first_of('is_return', 'activity_number') }} as is_return,
    max(is_bot) as is_bot,
    max(is_internal) as is_internal,
    count(if(is_session_start, 1, null)) as sessions,
    -- Mostly null, which BigQuery reads free of charge.
    nullif(cast(coalesce(sum(transactions), 0) as int64), 0) as transactions,
    if(sum(transactions) = 0, null, {{ sum_money('revenue_usd') }}) as revenue_usd,
    if(sum(transactions) = 0, null, {{ sum_money('revenue_base') }}) as revenue_base
from numbered
group by user_key, property_id, activity_date
