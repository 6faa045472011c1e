-- One row per property and day, week or month, under its first date. A month's last day is 30 days later.
{% set window = date_window('period_start', earlier=30) %}
{{ config(enabled=has_mart('active_users'), tags=['active_users'], cluster_by=['property_id', 'period']) }}

with periods as (
    select 'day' as period
    union all
    select 'week' as period
    union all
    select 'month' as period
),

activity as (
    select
        property_id,
        period,
        case period
            when 'day' then activity_date
            when 'week' then {{ week_start('activity_date') }}
            when 'month' then {{ month_start('activity_date') }}
        end as period_start,
        activity_date,
        user_key,
        sessions,
        is_new_user,
        not is_bot and not is_internal as is_external
    from {{ ref('int_user_days') }}
    cross join periods
    where activity_date {{ window.reads }} and is_active
)

select
    property_id,
    period,
    period_start,
    count(distinct activity_date) as days_with_users,
    count(distinct user_key) as users,
    count(distinct if(is_new_user, user_key, null)) as new_users,
    count(distinct if(is_external, user_key, null)) as external_users,
    count(distinct if(is_external and is_new_user, user_key, null)) as external_new_users,
    cast(coalesce(sum(sessions), 0) as int64) as sessions
from activity
where period_start {{ window.writes }}
group by property_id, period, period_start
