-- One row per weekly cohort and week of its age, up to the newest loaded day.
{{ all_history("Any day can be a user's first, which moves all their later weeks to another cohort.") }}
{{ config(enabled=has_mart('cohorts'), tags=['cohorts'], cluster_by=['property_id']) }}

with history as (
    select property_id, min(activity_date) as first_date, max(activity_date) as last_date
    from {{ ref('int_user_days') }}
    group by property_id
),

user_days as (
    select
        property_id,
        user_number,
        {{ week_start('activity_date') }} as activity_week,
        is_active,
        transactions,
        if(transactions is null, 0, revenue_usd) as revenue_usd,
        if(transactions is null, 0, revenue_base) as revenue_base,
        min(if(is_active, {{ week_start('activity_date') }}, null)) over lifetime as cohort_week,
        first_value(is_return ignore nulls) over lifetime as predates_history,
        max(is_bot) over lifetime as is_bot,
        max(is_internal) over lifetime as is_internal
    from {{ ref('int_user_days') }}
    window lifetime as (
        partition by property_id, user_number order by activity_date
        rows between unbounded preceding and unbounded following
    )
),

-- A purchase without a session may come before its user's first one. It goes to their first week.
observed as (
    select
        property_id,
        cohort_week,
        is_bot,
        is_internal,
        greatest(activity_week, cohort_week) as week_start,
        count(distinct if(is_active, user_number, null)) as users,
        count(distinct if(transactions > 0, user_number, null)) as buyers,
        cast(coalesce(sum(transactions), 0) as int64) as transactions,
        {{ sum_money('revenue_usd') }} as revenue_usd,
        {{ sum_money('revenue_base') }} as revenue_base
    from user_days
    where not predates_history
    group by property_id, cohort_week, is_bot, is_internal, week_start
),

ages as (
    select
        observed.property_id,
        cohort_week,
        is_bot,
        is_internal,
        age_weeks,
        {{ plus_days('cohort_week', '7 * age_weeks') }} as week_start,
        users as cohort_users,
        first_date,
        last_date
    from observed
    inner join history on observed.property_id = history.property_id
    cross join {{ numbers_to(
        'cast(floor((' ~ day_number('last_date') ~ ' - ' ~ day_number('cohort_week') ~ ') / 7) as int64)', 'age_weeks'
    ) }}
    where observed.week_start = cohort_week
)

select
    property_id,
    cohort_week,
    age_weeks,
    week_start,
    is_bot,
    is_internal,
    week_start >= first_date and week_start + 6 <= last_date as is_complete,
    cohort_users,
    coalesce(users, 0) as users,
    coalesce(buyers, 0) as buyers,
    coalesce(transactions, 0) as transactions
    {%- for name in ['revenue_usd', 'revenue_base'] %}{% set of_week = 'if(users is null, 0, ' ~ name ~ ')' %},
    {{ of_week }} as {{ name }},
    {{ sum_money(of_week, 'over so_far') }} as cumulative_{{ name }}
    {%- endfor %}
from ages
left join observed using (property_id, cohort_week, is_bot, is_internal, week_start)
window so_far as (partition by property_id, cohort_week, is_bot, is_internal order by age_weeks)
