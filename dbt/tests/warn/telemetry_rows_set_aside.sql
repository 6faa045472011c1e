-- Find the rows by excluded_reason in stg_telemetry__versions.
{{ config(enabled=has_telemetry()) }}

select property_id, inserted_date as failed_on, excluded_rows, absurd_date_rows, source_rows
from {{ written_rows(ref('int_telemetry__daily_counts')) }}
where excluded_rows > 0
