-- One row per screen view of an app.
{% set window = date_window('event_date') %}
{{ config(tags=['views'], cluster_by=['property_id', 'screen_name'], meta={'custom_columns': ['event']}) }}

select
    event_key,
    session_key,
    property_id,
    event_date,
    user_pseudo_id,
    event_at,
    screen_name,
    screen_class,
    platform,
    app_version,
    view_number,
    view_number = 1 as is_entrance,
    view_number = session_screen_views as is_exit,
    seconds_to_next_view as time_on_screen_seconds,
    is_bot,
    is_internal
    {{ select_custom_columns(['event']) }}
from {{ ref('int_ga4__events_sessionized') }}
where event_date {{ window.reads }} and event_name = 'screen_view'
