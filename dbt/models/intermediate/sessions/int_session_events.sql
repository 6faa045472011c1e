-- One row per event of a session, in order, on the dates that int_ga4__sessions reads.
{{ config(materialized='ephemeral') }}
{% set window = window_of('model.latehits.int_ga4__sessions') %}

select
    events.*,
    spans.session_key,
    spans.session_date,
    spans.is_cut,
    row_number() over session_order as event_number,
    count(if(is_page_view or is_screen_view, 1, null)) over (
        session_order rows between unbounded preceding and 1 preceding
    ) > 0 as follows_a_view
from {{ ref('int_events') }} as events
inner join {{ ref('int_ga4__session_spans') }} as spans on {{ is_in_span('events', 'spans') }}
where events.event_date {{ window.reads }} and spans.event_date {{ window.reads }}
window session_order as (partition by spans.session_key order by {{ event_order('events') }})
