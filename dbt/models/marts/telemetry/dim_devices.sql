-- One row per device that has a record.
{{ all_history('Lifetime totals: any day can alter any device.') }}
{{ config(
    enabled=has_telemetry(),
    tags=['telemetry', 'devices'],
    cluster_by=['device_id'],
    pre_hook="{{ declare_metrics(['last']) }}",
) }}

select
    device_id,
    min(created_date) as first_seen_date,
    max(created_date) as last_seen_date,
    count(*) as active_days,
    {{ sum_int('records') }} as records
    {%- for column in metric_columns(['last']) %},
    {{ last_of(column.name, day_number('created_date')) }} as {{ column.name }}
    {%- endfor %}
from {{ ref('fct_device_daily') }}
group by device_id
