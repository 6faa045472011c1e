-- One row per inserted day: what the ledger and the warnings need, at a few bytes a day.
{{ config(enabled=has_telemetry(), tags=['telemetry', 'records']) }}
{% set window = date_window('inserted_date') %}

select
    'default' as property_id,
    inserted_date,
    cast(coalesce(sum(source_copies), 0) as int64) as source_rows,
    cast(coalesce(sum(source_copies - 1), 0) as int64) as duplicate_rows,
    count(excluded_reason) as excluded_rows,
    count(if(excluded_reason = 'absurd_date', 1, null)) as absurd_date_rows,
    count(if(excluded_reason is null, 1, null)) as versions,
    count(if(excluded_reason is null and is_malformed, 1, null)) as malformed_payloads
from {{ ref('stg_telemetry__versions') }}
where inserted_date {{ window.reads }}
group by inserted_date
