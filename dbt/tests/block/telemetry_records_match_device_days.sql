-- Every record is counted on its device's day, and no day counts a record that is gone.
{{ config(enabled=has_telemetry()) }}

with counted as (
    select device_id, created_date, 1 as staged, 0 as reported
    from {{ written_rows(ref('stg_telemetry__records')) }}
    union all
    select device_id, created_date, 0 as staged, records as reported
    from {{ written_rows(ref('fct_device_daily')) }}
)

select device_id, created_date, sum(staged) as staged_records, sum(reported) as reported_records
from counted
group by device_id, created_date
having sum(staged) != sum(reported)
