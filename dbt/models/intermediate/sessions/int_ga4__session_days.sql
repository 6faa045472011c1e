-- One row per session and date, with the whole session's columns: what an event looks up, by its own date.
{% set window = date_window('event_date', later=setting('session_max_midnights')) %}
{{ config(tags=['sessions'], cluster_by=['property_id']) }}

select
    spans.event_date,
    spans.visit_id,
    spans.first_timestamp,
    spans.last_timestamp,
    spans.earlier_events,
    spans.earlier_page_views,
    spans.earlier_screen_views,
    spans.previous_timestamp,
    spans.next_page_view_timestamp,
    spans.next_screen_view_timestamp,
    sessions.*
from {{ ref('int_ga4__session_spans') }} as spans
inner join {{ ref('int_ga4__sessions') }} as sessions on spans.session_key = sessions.session_key
where spans.event_date {{ window.writes }} and sessions.session_date {{ window.reads }}
