-- One row per funnel, step, day and segment. A step after midnight belongs to the session of the day before.
{% set window = date_window('date_day', earlier=setting('session_max_midnights')) %}
{{ config(enabled=has_mart('funnels'), tags=['funnels'], cluster_by=['property_id', 'funnel']) }}
{% set funnels = setting('funnels') %}
{% set usual_tolerance = var('latehits_defaults').funnels[0].tolerance_seconds %}
{% set alphabet = 'abcdefghijklmnopqrst' %}
{% set step_events = funnels | sum('steps', []) | map(attribute='event') | unique | list %}

-- A funnel's steps are the letters a, b, c. A session's path is the letters of its events in order, and it has
-- reached step 3 if the path matches a.*b.*c.
with steps as (
    {%- for funnel in funnels %}{% for step in funnel.steps %}
    select
        {{ text(funnel.name) }} as funnel,
        {{ loop.index }} as step_number,
        {{ text(step.get('name') or step.event) }} as step
    {{ 'union all' if not loop.last }}
    {%- endfor %}{{ ' union all' if not loop.last }}{% endfor %}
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
        -- The steps that the event matches. The last comes first, so that one event makes one step.
        case funnels.funnel
            {%- for funnel in funnels %}
            when {{ text(funnel.name) }} then concat(
                {%- for step in funnel.steps | reverse %}
                if(
                    events.event_name = {{ text(step.event) }}
                    {%- if step.get('page') %} and {{ matches_rule({'events.page_path': step.page}) }}{% endif %},
                    '{{ alphabet[loop.revindex0] }}',
                    ''
                ){{ ',' if not loop.last }}
                {%- endfor %}
            )
            {%- endfor %}
        end as letters
    from {{ events_and_sessions(window) }}
    cross join funnels
    where events.event_date {{ window.reads }}
        and {{ is_one_of('events.event_name', step_events) }}
        and sessions.session_key is not null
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
            event_timestamp + (ascii(letter) - ascii('a')) * case funnel
                -- In any order, the tolerance is longer than a session lasts.
                {%- for funnel in funnels %}
                {%- set seconds = 10 ** 7 if funnel.get('order') == 'any'
                    else funnel.get('tolerance_seconds', usual_tolerance) %}
                when {{ text(funnel.name) }} then cast({{ (seconds * 10 ** 6) | int }} as int64)
                {%- endfor %}
            end,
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
        case
            {%- for steps in range(funnels | map(attribute='steps') | map('length') | max, 0, -1) %}
            {%- set pattern = alphabet[:steps] | join('.*') %}
            when {{ regex_contains('paths.path', pattern) }} or {{ regex_contains('paths.tolerant_path', pattern) }}
                then {{ steps }}
            {%- endfor %}
            else 0
        end as steps_reached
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
    count(if(steps_reached >= steps.step_number, 1, null)) as sessions,
    count(if(strpos(path, chr(ascii('a') + steps.step_number - 1)) > 0, 1, null)) as sessions_with_step,
    count(*) as segment_sessions
from progress
inner join steps on progress.funnel = steps.funnel
group by
    property_id, date_day, steps.funnel, steps.step_number, steps.step, channel, device_category, is_bot, is_internal
