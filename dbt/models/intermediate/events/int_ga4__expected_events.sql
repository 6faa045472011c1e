-- One row per property and day, with the average events and revenue of its weekday over the four weeks before.
-- It runs ahead of the data, so that a day with no events at all still has something to fall short of.
{% set window = date_window('event_date', later=28) %}
{{ config(tags=['events'], cluster_by=['property_id']) }}

with ahead as (
    select 7 as days
    union all
    select 14 as days
    union all
    select 21 as days
    union all
    select 28 as days
),

projected as (
    select
        counts.property_id,
        counts.event_date + ahead.days as event_date,
        counts.events,
        counts.purchases,
        counts.gross_revenue_usd
    from {{ ref('int_ga4__daily_counts') }} as counts
    cross join ahead
    where counts.event_date {{ window.reads }} and counts.events > 0
)

select
    property_id || '/' || cast(event_date as string) as property_day_key,
    property_id,
    event_date,
    cast(coalesce(sum(events), 0) as int64) / count(*) as expected_events,
    cast(coalesce(sum(purchases), 0) as int64) / nullif(count(purchases), 0) as expected_purchases,
    {{ sum_exact('gross_revenue_usd') }} / nullif(count(purchases), 0) as expected_revenue_usd
from projected
group by property_id, event_date
