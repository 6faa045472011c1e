-- One row per page view.
{% set window = date_window('event_date') %}
{{ config(tags=['views'], cluster_by=['property_id', 'page_path'], meta={'custom_columns': ['event', 'url']}) }}

select
    event_key,
    session_key,
    property_id,
    event_date,
    user_pseudo_id,
    event_at,
    page_path,
    page_location,
    page_title,
    page_referrer,
    view_number,
    view_number = 1 as is_entrance,
    view_number = session_pageviews as is_exit,
    seconds_to_next_view as time_on_page_seconds,
    channel,
    is_bot,
    is_internal
    {{ select_custom_columns(['event', 'url']) }}
from {{ ref('int_ga4__events_sessionized') }}
where event_date {{ window.reads }} and event_name = 'page_view'
