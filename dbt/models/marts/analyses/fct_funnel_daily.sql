-- One row per funnel, step, day and segment. A step after midnight belongs to the session of the day before.
{% set window = date_window('date_day', earlier=setting('session_max_midnights')) %}
{{ config(enabled=has_mart('funnels'), tags=['funnels'], cluster_by=['property_id', 'funnel']) }}

with steps as (
    {{ funnel_steps() }}
),

funnels as (
    select funnel from steps where step_number = 1
),

lettered as (
    select
        sessions.session_key,
        funnels.funnel,
        events.event_date,
        {%- set clocks = ['event_timestamp', 'batch_page_id', 'batch_ordering_id', 'batch_event_index'] %}
        {%- for clock in clocks %}
        coalesce(events.{{ clock }}, 0) as {{ clock }},
        {%- endfor %}
        {{ step_letters('funnels.funnel', 'events') }} as letters
    from {{ events_and_sessions(window) }}
    cross join funnels
    where events.event_date {{ window.reads }} and {{ is_funnel_event('events') }} and sessions.session_key is not null
),

-- An event that suits several steps stands for the first of them, and each time it comes again for the next.
placed as (
    select
        *,
        substr(reverse(letters), least(length(letters), row_number() over (
            partition by session_key, funnel, letters order by event_date, {{ clocks | join(', ') }}
        )), 1) as letter
    from lettered
    where letters != ''
),

-- Each step is put off by the tolerance once more than the step before it, which sorts the events of one page
-- into the funnel's order. Events of one batch that the export does not put in order count in that order too.
paths as (
    select
        session_key,
        funnel,
        string_agg(letters, '' order by event_date, {{ clocks | join(', ') }}, letter) as path,
        string_agg(letters, '' order by
            event_timestamp + (ascii(letter) - ascii('a')) * {{ tolerance_micros('funnel') }},
            {{ clocks[1:] | join(', ') }}, letter
        ) as tolerant_path
    from placed
    group by session_key, funnel
),

progress as (
    select
        sessions.property_id,
        sessions.session_date as date_day,
        funnels.funnel,
        sessions.channel,
        sessions.device_category,
        sessions.is_bot,
        sessions.is_internal,
        paths.path,
        greatest({{ steps_reached('paths.path') }}, {{ steps_reached('paths.tolerant_path') }}) as steps_reached
    from {{ ref('int_ga4__sessions') }} as sessions
    cross join funnels
    left join paths on sessions.session_key = paths.session_key and funnels.funnel = paths.funnel
    where sessions.session_date {{ window.writes }}
)

select
    property_id,
    date_day,
    steps.funnel,
    cast(steps.step_number as int64) as step_number,
    steps.step,
    channel,
    device_category,
    is_bot,
    is_internal,
    {{ count_if('steps_reached >= steps.step_number') }} as sessions,
    {{ count_if("strpos(path, chr(ascii('a') + steps.step_number - 1)) > 0") }} as sessions_with_step,
    count(*) as segment_sessions
from progress
inner join steps on progress.funnel = steps.funnel
group by
    property_id, date_day, steps.funnel, steps.step_number, steps.step, channel, device_category, is_bot, is_internal
