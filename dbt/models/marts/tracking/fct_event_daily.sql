-- One row per day, event name and segment.
{% set window = date_window('event_date') %}
{{ config(enabled=has_mart('tracking'), cluster_by=['property_id', 'event_name']) }}

select
    property_id, event_date, event_name,
    platform, browser, app_version, hostname, is_bot, is_internal,
    events, devices, first_seen_at, last_seen_at
from {{ ref('int_tracking__counts') }}
where event_date {{ window.reads }} and param = ''
