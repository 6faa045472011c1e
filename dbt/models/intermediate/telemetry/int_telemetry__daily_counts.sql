-- One row per inserted day: what the ledger and the warnings need, at a few bytes a day.
{{ config(enabled=has_telemetry(), tags=['telemetry', 'records']) }}
{% set window = date_window('inserted_date') %}

select
    'default' as property_id,
    inserted_date,
    {{ sum_int('source_copies') }} as source_rows,
    {{ sum_int('source_copies - 1') }} as duplicate_rows,
    count(excluded_reason) as excluded_rows,
    {{ count_if("excluded_reason = 'absurd_date'") }} as absurd_date_rows,
    {{ count_if('excluded_reason is null') }} as versions,
    {{ count_if('excluded_reason is null and is_malformed') }} as malformed_payloads
from {{ ref('stg_telemetry__versions') }}
where inserted_date {{ window.reads }}
group by inserted_date
