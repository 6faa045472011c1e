-- One row per record, at its newest version. A run rewrites only the created dates that its rows touch.
-- depends_on: {{ ref('ops_telemetry__touched_dates') }}
{{ config(
    enabled=has_telemetry(),
    tags=['telemetry', 'records'],
    cluster_by=['device_id'],
    meta={'dates_listed_by': 'ops_telemetry__touched_dates'},
) }}
{% set window = date_window('created_date') %}
{% set stored = published_table('stg_telemetry__records') %}
{% set fallback = fallback_versions(touched_before()) %}

{% set columns -%}
    primary_key, version, device_id, datatype, data, is_malformed,
    created_at, created_date, inserted_at, inserted_date, row_hash
{%- endset %}

with candidates as (
    select {{ columns }} from {{ usable_versions(arrival_days()) }} as arrived
    {%- if fallback %}
    union all
    select {{ columns }} from ({{ fallback }}) as fallback
    {%- endif %}
    {%- if stored %}
    -- What other days have stored competes too, so an old version that arrives late loses.
    union all
    select {{ columns }} from {{ stored }}
    where created_date {{ window.reads }} and inserted_date not {{ arrival_days() }}
    {%- endif %}
),

newest as (
    {{ deduplicate('candidates', 'primary_key', newest_first()) }}
)

select
    {{ columns }},
    -- A correction does not say where its record is stored, so every run looks for its keys in all history. This lets
    -- that search read one 8-byte column: 47 bits of the key's hash, then 16 of the record's date. Keys that share
    -- a hash cost the merge one more partition, and nothing else.
    (({{ hash_number(['primary_key']) }} >> 13) << 16) + {{ day_number('created_date') }} as locator
from newest
