-- One row per day and line of the tracking plan that the day does not keep.
{% set window = date_window('event_date', later=6) %}
{{ config(enabled=has_mart('tracking') and setting('tracking_plan') | length > 0, cluster_by=['property_id']) }}

with planned as (
    {{ tracking_plan_lines() }}
),

counts as (
    select
        property_id, event_date, event_name, param, events,
        if(param_type in ('int', 'float'), 'number', param_type) as param_type
    from {{ ref('int_tracking__counts') }}
    where event_date {{ window.reads }}
        and not coalesce(is_bot or is_internal, false)
        and param_type not in ('empty', 'ecommerce')
),

days as (
    select distinct property_id, event_date from counts
),

compared as (
    select
        days.property_id, days.event_date, planned.event_name, planned.param, planned.param_type,
        cast(sum(if(counts.param = '', counts.events, 0)) as int64) as out_of,
        cast(sum(if(
            counts.param = planned.param and planned.param_type in ('any', counts.param_type), counts.events, 0
        )) as int64) as events
    from days
    inner join planned on planned.property_id in ('', days.property_id)
    left join counts
        on days.property_id = counts.property_id
        and days.event_date = counts.event_date
        and planned.event_name = counts.event_name
    group by all
),

weeks as (
    select *, count(if(out_of = 0, 1, null)) over its_week as days_without
    from compared
    window its_week as (
        partition by property_id, event_name, param, param_type
        order by {{ day_number('event_date') }} range between 6 preceding and current row
    )
)

select property_id, event_date, event_name, param, param_type, events, out_of
from weeks
where if(param = '', days_without = 7, out_of - events >= 3 and events < 0.95 * out_of)
