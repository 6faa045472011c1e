-- One row per property and day: what the ledger, the report and the volume tests need, at a few bytes a day.
{% set window = date_window('event_date') %}
{{ config(tags=['events'], cluster_by=['property_id']) }}

select
    property_id || '/' || cast(event_date as string) as property_day_key,
    property_id,
    event_date,
    max(shard_rows) as source_rows,
    max(shard_excluded_rows) as excluded_rows,
    {{ sum_int('source_copies - 1') }} as duplicate_rows,
    count(*) as events,
    {{ count_if('user_pseudo_id is null') }} as events_without_device,
    {{ count_if('user_pseudo_id is not null and ga_session_id is null') }} as events_without_session
from {{ ref('stg_ga4__events') }}
where event_date {{ window.reads }}
group by property_id, event_date
