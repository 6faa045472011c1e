-- The session of each event, as one row per session and date: an event belongs to the span of its
-- visit and date that holds its timestamp. That depends on the 2M days before it, where M is
-- session_max_midnights. Under the gap rule a visit is a device, with a span for each stretch of its activity.
{% set midnights = setting('session_max_midnights') %}
{% set window = date_window('event_date', later=2 * midnights) %}
{{ config(tags=['sessions'], cluster_by=['property_id']) }}

with events as (
    select
        property_id, visit_id, event_date, event_timestamp, session_gap_seconds,
        is_page_view, is_screen_view, is_unattended
    from {{ ref('int_events') }}
    where event_date {{ window.reads }} and visit_id is not null
),

-- An event's stretch is the number of gaps before it, in its visit and date.
stretched as (
    {%- if arrival_formats() or ga4_gap_rules() %}
    select
        *,
        count(if(pause > session_gap_seconds * 1000000, 1, null))
            over (partition by visit_id, event_date order by event_timestamp) as stretch
    from (
        select
            *,
            event_timestamp - lag(event_timestamp) over (partition by visit_id, event_date order by event_timestamp)
                as pause
        from events
    ) as paused
    {%- else %}
    select *, 0 as stretch from events
    {%- endif %}
),

spans as (
    select
        property_id,
        visit_id,
        event_date,
        min(coalesce(event_timestamp, 0)) as first_timestamp,
        max(coalesce(event_timestamp, 0)) as last_timestamp,
        max(session_gap_seconds) * 1000000 as gap,
        count(*) as span_events,
        {%- for view in ['page_view', 'screen_view'] %}
        count(if(is_{{ view }}, 1, null)) as span_{{ view }}s,
        min(if(is_{{ view }}, event_timestamp, null)) as first_{{ view }}_timestamp,
        {%- endfor %}
        min(is_unattended) as is_all_unattended
    from stretched
    group by property_id, visit_id, event_date, stretch
),

-- A span starts a session after a gap, or if the visit is absent on the M dates before it.
started as (
    select
        *,
        coalesce(
            lag(event_date) over its_visit < event_date - {{ midnights }}
            or coalesce(first_timestamp - lag(last_timestamp) over its_visit > gap, false),
            true
        ) as starts_session
    from spans
    where not is_all_unattended
    window its_visit as (partition by visit_id order by event_date, first_timestamp)
),

-- The next M dates join it. Any other date stands alone.
joined as (
    select
        *,
        if(
            last_value(if(starts_session, event_date, null) ignore nulls) over so_far >= event_date - {{ midnights }},
            last_value(if(starts_session, event_date, null) ignore nulls) over so_far,
            null
        ) as joined_date,
        last_value(if(starts_session, first_timestamp, null) ignore nulls) over so_far as joined_timestamp
    from started
    window so_far as (
        partition by visit_id order by event_date, first_timestamp rows between unbounded preceding and current row
    )
),

assigned as (
    select
        *,
        coalesce(joined_date, event_date) as session_date,
        if(
            gap is null,
            {{ hash_key(['visit_id', 'coalesce(joined_date, event_date)']) }},
            {{ hash_key([
                'visit_id', 'coalesce(joined_date, event_date)', 'if(joined_date is null, first_timestamp, joined_timestamp)',
            ]) }}
        ) as session_key
    from joined
)

select
    session_key,
    property_id,
    event_date,
    session_date,
    visit_id,
    first_timestamp,
    last_timestamp,
    joined_date is null as is_cut,

    -- What the session has on its earlier dates, so that an event finds its place from its own date alone.
    cast(sum(span_events) over earlier_spans as int64) as earlier_events,
    {%- for view in ['page_view', 'screen_view'] %}
    cast(sum(span_{{ view }}s) over earlier_spans as int64) as earlier_{{ view }}s,
    first_{{ view }}_timestamp,
    {%- endfor %}
    last_value(last_timestamp) over earlier_spans as previous_timestamp
from assigned
window earlier_spans as (partition by session_key order by event_date rows between unbounded preceding and 1 preceding)
