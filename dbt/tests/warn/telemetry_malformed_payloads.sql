-- The records are kept, with null metrics. Find them by is_malformed in stg_telemetry__versions.
{{ config(enabled=has_telemetry()) }}

select property_id, inserted_date as failed_on, malformed_payloads, versions
from {{ written_rows(ref('int_telemetry__daily_counts')) }}
where malformed_payloads > 0
