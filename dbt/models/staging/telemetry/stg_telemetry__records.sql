-- One row per record, at its newest version. A run merges only into the created dates that its rows touch.
{{ config(
    enabled=has_telemetry(),
    tags=['telemetry', 'records'],
    materialized='incremental',
    incremental_strategy='merge',
    unique_key='primary_key',
    incremental_predicates=['<set below, while running>'],
    post_hook='{{ delete_withdrawn() }}',
    cluster_by=['device_id'],
) }}
-- depends_on: {{ ref('stg_telemetry__versions') }}
{% set merge = prepare_merge() %}
{% set window = date_window('created_date') %}
{% do set_incremental_predicate('DBT_INTERNAL_DEST.created_date ' ~ window.writes) %}
{{ delete_afterwards(merge.withdrawn) }}

{% set columns -%}
    primary_key, version, device_id, datatype, data, is_malformed,
    created_at, created_date, inserted_at, inserted_date, row_hash
{%- endset %}

with arrived as (
    select {{ columns }} from {{ usable_versions(inserted_window().writes) }} as usable
    {%- if merge.fallback %}
    union all
    select {{ columns }} from ({{ merge.fallback }}) as fallback
    {%- endif %}
),

-- What other days have stored competes too, so an old version that arrives late loses.
candidates as (
    select *, true as has_arrived from arrived
    {%- if is_incremental() %}
    union all
    select {{ columns }}, false as has_arrived
    from {{ this }}
    where created_date {{ window.reads }}
        and inserted_date not {{ inserted_window().writes }}
        and primary_key in (select primary_key from arrived)
    {%- endif %}
),

newest as (
    {{ deduplicate('candidates', 'primary_key', newest_first()) }}
)

select
    {{ columns }},
    {{ locator('primary_key', 'created_date') }} as locator
from newest
where has_arrived
