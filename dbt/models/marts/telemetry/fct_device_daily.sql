-- One row per device and created date. A run rewrites the dates that its records and corrections touch.
{{ config(
    enabled=has_telemetry(),
    tags=['telemetry', 'devices'],
    cluster_by=['device_id'],
    meta={'metrics': ['min', 'max', 'avg', 'last']},
) }}
{% set window = date_window('created_date') %}

with readings as (
    select
        device_id,
        created_date,
        created_at,
        is_malformed,
        row_number() over (partition by device_id, created_date order by created_at, primary_key) as record_number
        {%- for metric in telemetry_settings().metrics %},
        {{ parse_as(json_text('data', metric.path), metric.type) }} as metric_{{ metric.name }}
        {%- endfor %}
    from {{ ref('stg_telemetry__records') }}
    where created_date {{ window.reads }}
)

select
    device_id || '/' || cast(created_date as string) as device_day_key,
    device_id,
    created_date,
    count(*) as records,
    count(if(is_malformed, 1, null)) as malformed_records,
    min(created_at) as first_record_at,
    max(created_at) as last_record_at
    {%- for column in metric_columns(['min', 'max', 'avg', 'last']) %},
    {%- set value = 'metric_' ~ column.metric %}
    {%- if column.statistic == 'last' %}
    {{ last_of(value, 'record_number') }} as {{ column.name }}
    {%- elif column.statistic == 'avg' %}
    {{ sum_exact(value) }} / nullif(count({{ to_decimal(value) }}), 0) as {{ column.name }}
    {%- else %}
    {{ column.statistic }}({{ value }}) as {{ column.name }}
    {%- endif %}
    {%- endfor %}
from readings
group by device_id, created_date
