-- About one session in 200 loses its session_start on any site, so only a share of them is a fault.
-- The later part of a cut session never has one; session_too_long reports those. Only GA4 sends it.
{% set thresholds = setting('thresholds') %}
{% set is_faulty = 'events > 3 and ga_session_id is not null and not has_session_start and not is_cut' %}
with judged as (
    select
        property_id,
        session_date,
        session_key,
        events,
        {{ is_faulty }} as is_faulty,
        count(if({{ is_faulty }}, 1, null)) over its_day as faulty_sessions,
        count(*) over its_day as sessions
    from {{ written_rows(ref('int_ga4__sessions')) }}
    window its_day as (partition by property_id, session_date)
)

select property_id, session_date as failed_on, session_key, events
from judged
where is_faulty and faulty_sessions > greatest(sessions, {{ thresholds.min_events }}) * {{ thresholds.spike_share }}
