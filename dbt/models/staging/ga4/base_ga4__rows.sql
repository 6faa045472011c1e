-- One row per row of the export that is loaded, with the counts of its shard. The only reader of the export: it scans
-- each shard once. The counts come from the same statement, because a streaming shard would differ a moment later.
{{ config(materialized='ephemeral', enabled='ga4' in formats()) }}
{% set window = window_of('model.latehits.stg_ga4__events') %}

with export as {{ streamed() }} (
    {{ with_params_indexed(ga4_export(window)) }}
),

located as {{ streamed() }} (
    select *, {{ event_param('page_location') }} as raw_location
    from export
),

hosted as {{ streamed() }} (
    select *, lower(coalesce(nullif(device.web_info.hostname, ''), {{ url_host('raw_location') }})) as page_hostname
    from located
),

screened as {{ streamed() }} (
    select
        *,
        coalesce(
            {{ is_one_of('event_name', setting('exclude_events')) }}
            or {{ is_one_of('page_hostname', setting('exclude_hostnames')) }},
            false
        ) as is_excluded
    from hosted
),

counted as (
    {{ with_counts('screened', ['property_id', 'event_date'], {
        'shard_rows': 'true',
        'listed_rows': 'is_excluded',
        'untimed_rows': 'not is_excluded and event_timestamp is null',
    }) }}
),

-- Rows with no timestamp are set aside. Where most have none they stay, for the blocking test to find.
judged as (
    select *, 2 * untimed_rows > shard_rows - listed_rows as is_damaged
    from counted
)

select
    *,
    if(is_damaged, 0, untimed_rows) as shard_set_aside_rows,
    listed_rows + if(is_damaged, 0, untimed_rows) as shard_excluded_rows
from judged
where not is_excluded and (event_timestamp is not null or is_damaged)
