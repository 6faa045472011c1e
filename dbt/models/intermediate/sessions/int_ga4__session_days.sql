-- One row per session and date, with the whole session's columns: what an event looks up, by its own date.
{% set midnights = setting('session_max_midnights') %}
{% set window = date_window('event_date', earlier=midnights, later=midnights, for_parents={
    'int_ga4__sessions': {'earlier': 0}, 'int_ga4__session_spans': {'later': 0},
}) %}
{{ config(tags=['sessions'], cluster_by=['property_id']) }}

with spans as (
    select
        *
        {%- for view in ['page_view', 'screen_view'] %},
        first_value(first_{{ view }}_timestamp ignore nulls) over later_spans as _next_{{ view }}
        {%- endfor %}
    from {{ ref('int_ga4__session_spans') }}
    where event_date {{ window.reads }}
    window later_spans as (
        partition by session_key order by event_date rows between 1 following and unbounded following
    )
)

select
    spans.event_date,
    spans.visit_id,
    spans.first_timestamp,
    spans.last_timestamp,
    spans.earlier_events,
    spans.earlier_page_views,
    spans.earlier_screen_views,
    spans.previous_timestamp,
    spans._next_page_view as next_page_view_timestamp,
    spans._next_screen_view as next_screen_view_timestamp,
    sessions.*
from spans
inner join {{ ref('int_ga4__sessions') }} as sessions on spans.session_key = sessions.session_key
where spans.event_date {{ window.writes }} and sessions.session_date {{ window.reads }}
