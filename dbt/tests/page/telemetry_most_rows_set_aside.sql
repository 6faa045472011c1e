-- A wrong unit or column name, or a change in what devices send: the marts are missing most of the day.
{{ config(enabled=has_telemetry()) }}

select property_id, inserted_date as failed_on, excluded_rows, absurd_date_rows, source_rows
from {{ written_rows(ref('int_telemetry__daily_counts')) }}
where excluded_rows * 2 > source_rows
