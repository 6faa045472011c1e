-- One row per inserted day and created date whose records that day has ever changed. These are the
-- dates that stg_telemetry__records rewrites. They depend on the order of the runs, hence `ops_`.
{{ config(enabled=has_telemetry(), tags=['telemetry', 'records']) }}
{% set window = date_window('inserted_date') %}
{% set before = touched_before() %}
{% set fallback = fallback_versions(before) %}
{% set records = published_table('stg_telemetry__records') %}

with arrived as (
    {%- if records and not telemetry_settings().append_only %}
    {{ reads_all_history('A corrected record may be stored under any date.') }}
    -- stg_telemetry__records says what a locator holds.
    select
        usable.inserted_date,
        usable.created_date,
        {{ plus_days("date '1970-01-01'", 'stored.locator & 65535') }} as stored_date
    from {{ usable_versions(window.reads) }} as usable
    left join {{ records }} as stored on (stored.locator >> 16) = ({{ hash_number(['usable.primary_key']) }} >> 13)
    {%- else %}
    select inserted_date, created_date, created_date as stored_date from {{ usable_versions(window.reads) }} as usable
    {%- endif %}
),

sides as (
    select true as is_own
    union all
    select false as is_own
),

touched as (
    -- A version touches its own date, and the one that its record is stored under.
    select
        arrived.inserted_date,
        if(sides.is_own, arrived.created_date, coalesce(arrived.stored_date, arrived.created_date)) as created_date
    from arrived
    cross join sides
    {%- if before %}
    union all
    select inserted_date, created_date from {{ published_table('ops_telemetry__touched_dates') }}
    where inserted_date {{ window.reads }}
    {%- endif %}
    {%- if fallback %}
    union all
    select withdrawn_on as inserted_date, created_date from ({{ fallback }}) as fallback
    {%- endif %}
)

select distinct inserted_date, created_date from touched
