-- Only on a day with events, since daily_events_collapsed reports the others, and not for want of a rate,
-- which orders_without_rate reports.
{{ config(meta={'later': 28}) }}
{% set thresholds = setting('thresholds') %}
{% set window = tested_window(ref('int_amounts')) %}
{% set dates = between_dates(add_days(window.start, -28), window.end) if execute %}

with orders as (
    select
        property_id,
        event_date,
        count(*) as purchases,
        {{ sum_exact('revenue_base') }} as gross_revenue_base,
        count(if(revenue_base is null and coalesce(revenue, revenue_usd) is not null, 1, null)) as unconverted
    from {{ ref('int_amounts') }}
    where event_date {{ dates }} and not is_refund
    group by property_id, event_date
),

days as (
    select
        property_id,
        event_date as failed_on,
        coalesce(purchases, 0) as purchases,
        coalesce(gross_revenue_base, 0) as gross_revenue_base,
        coalesce(unconverted, 0) as unconverted
    from (select property_id, event_date from {{ ref('int_ga4__daily_counts') }} where event_date {{ dates }} and events > 0) as counts
    left join orders using (property_id, event_date)
),

compared as (
    select
        *,
        avg(purchases) over same_weekday as expected_purchases,
        round(avg(gross_revenue_base) over same_weekday, 2) as expected_revenue_base
    from days
    window same_weekday as (
        partition by property_id, mod({{ day_number('failed_on') }}, 7)
        order by {{ day_number('failed_on') }} range between 28 preceding and 1 preceding
    )
)

select property_id, failed_on, gross_revenue_base, expected_revenue_base
from compared
where failed_on {{ window.writes }}
    and {{ is_complete_day('property_id', 'failed_on') }}
    and unconverted = 0
    and expected_purchases >= {{ thresholds.min_purchases }}
    and gross_revenue_base < expected_revenue_base * {{ thresholds.revenue_collapse_ratio }}
