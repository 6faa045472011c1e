-- One row per screen view of an app.
{% set window = date_window('event_date') %}
{{ config(tags=['views'], cluster_by=['property_id', 'screen_name'], meta={'custom_columns': ['event']}) }}

select
    events.event_key,
    sessions.session_key,
    events.property_id,
    events.event_date,
    events.user_pseudo_id,
    events.event_at,
    events.screen_name,
    events.screen_class,
    coalesce(sessions.platform, events.platform) as platform,
    coalesce(sessions.app_version, events.app_version) as app_version,
    {{ view_number(['screen_view']) }} as view_number,
    {{ view_number(['screen_view']) }} = 1 as is_entrance,
    {{ view_number(['screen_view']) }} = sessions.screen_views as is_exit,
    {{ seconds_to_next_view(['screen_view']) }} as time_on_screen_seconds,
    coalesce(sessions.is_bot, events.is_bot_event) as is_bot,
    coalesce(sessions.is_internal, events.is_internal_event) as is_internal
    {{ select_custom_columns(['event'], 'events') }}
from {{ events_and_sessions(window) }}
where events.event_date {{ window.reads }} and events.event_name = 'screen_view'
