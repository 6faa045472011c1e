-- One row per device that has a record.
{{ all_history('Lifetime totals: any day can alter any device.') }}
{{ config(
    enabled=has_telemetry(),
    tags=['telemetry', 'devices'],
    cluster_by=['device_id'],
    meta={'metrics': ['last']},
) }}

select
    device_id,
    min(first_seen_date) as first_seen_date,
    max(last_seen_date) as last_seen_date,
    cast(coalesce(sum(active_days), 0) as int64) as active_days,
    cast(coalesce(sum(records), 0) as int64) as records
    {%- for column in metric_columns(['last']) %},
    {{ last_of(column.name, day_number('last_seen_date')) }} as {{ column.name }}
    {%- endfor %}
from {{ ref('int_telemetry__device_months') }}
group by device_id
