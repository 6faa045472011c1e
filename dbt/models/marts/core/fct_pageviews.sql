-- One row per page view.
{% set window = date_window('event_date') %}
{{ config(tags=['views'], cluster_by=['property_id', 'page_path'], meta={'custom_columns': ['event', 'url']}) }}

select
    events.event_key,
    sessions.session_key,
    events.property_id,
    events.event_date,
    events.user_pseudo_id,
    events.event_at,
    events.page_hostname,
    events.page_path,
    events.page_location,
    events.page_title,
    events.page_referrer,
    {{ view_number(['page_view']) }} as view_number,
    {{ view_number(['page_view']) }} = 1 as is_entrance,
    {{ view_number(['page_view']) }} = sessions.pageviews as is_exit,
    {{ seconds_to_next_view(['page_view']) }} as time_on_page_seconds,
    sessions.channel,
    coalesce(sessions.is_bot, events.is_bot_event) as is_bot,
    coalesce(sessions.is_internal, events.is_internal_event) as is_internal
    {{ select_custom_columns(['event', 'url'], 'events') }}
from {{ events_and_sessions(window) }}
where events.event_date {{ window.reads }} and events.event_name = 'page_view'
