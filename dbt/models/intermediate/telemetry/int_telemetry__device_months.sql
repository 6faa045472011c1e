-- One row per device and month, which dim_devices adds up.
{{ config(enabled=has_telemetry(), tags=['telemetry', 'devices']) }}
{% set window = date_window('created_month', earlier=30) %}

with days as (
    select *, {{ month_start('created_date') }} as created_month
    from {{ ref('fct_device_daily') }}
    where created_date {{ in_written_months(window) }}
)

select
    device_id,
    created_month,
    min(created_date) as first_seen_date,
    max(created_date) as last_seen_date,
    count(*) as active_days,
    cast(coalesce(sum(records), 0) as int64) as records
    {%- for column in metric_columns(['last']) %},
    {{ last_of(column.name, day_number('created_date')) }} as {{ column.name }}
    {%- endfor %}
from days
group by device_id, created_month
