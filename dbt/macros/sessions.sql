{# Goes after `from`: every event as `events`, beside its session as `sessions`, whose columns are null
   for an event with none. Filter `events.event_date` by `window.reads`. #}
{% macro events_and_sessions(window) -%}
  {{ ref('int_events') }} as events
  left join (select * from {{ ref('int_ga4__session_days') }} where event_date {{ window.reads }}) as sessions
    on {{ is_in_span('events', 'sessions') }}
{%- endmacro %}

{% macro is_in_span(event, span) -%}
  {{ event }}.event_date = {{ span }}.event_date
    and {{ event }}.visit_id = {{ span }}.visit_id
    and coalesce({{ event }}.event_timestamp, 0) between {{ span }}.first_timestamp and {{ span }}.last_timestamp
{%- endmacro %}

{# The order of a session's events. A whole batch shares one timestamp. #}
{% macro event_order(event) -%}
  {{ event }}.event_date,
  {%- for column in ['event_timestamp', 'batch_page_id', 'batch_ordering_id', 'batch_event_index'] %}
  coalesce({{ event }}.{{ column }}, 0),
  {%- endfor %}
  case {{ event }}.event_name
    when 'first_visit' then 1 when 'first_open' then 1 when 'session_start' then 2
    when 'page_view' then 3 when 'screen_view' then 3 else 4
  end,
  {{ event }}.event_key
{%- endmacro %}

{# An event's place in its session, over `events_and_sessions`. Each window stays within one date, so that
   a date filter passes through it; the session's other dates come from its span. #}
{% macro over_span(frame='') -%}
  over (
    {#- Events with no session would all fall into one partition, and onto one worker. #}
    partition by events.event_date, coalesce(sessions.session_key, events.event_key)
    order by {{ event_order('events') }} {{ frame }}
  )
{%- endmacro %}

{# `views` are page_view, screen_view or both. Each kind is counted apart. #}
{% macro view_number(views) -%}
  case
    {%- for view in views %}
    when events.is_{{ view }} and sessions.session_key is not null
      then coalesce(sessions.earlier_{{ view }}s, 0)
        + count(if(events.is_{{ view }}, 1, null)) {{ over_span('rows between unbounded preceding and current row') }}
    {%- endfor %}
  end
{%- endmacro %}

{% macro seconds_to_next_view(views) -%}
  case
    {%- for view in views %}
    when events.is_{{ view }} then (
      coalesce(
        first_value(if(events.is_{{ view }}, events.event_timestamp, null) ignore nulls)
          {{ over_span('rows between 1 following and unbounded following') }},
        sessions.next_{{ view }}_timestamp
      ) - events.event_timestamp
    ) / 1000000
    {%- endfor %}
  end
{%- endmacro %}

{# A person where one is known, else the device. Never shared between properties. #}
{% macro user_key(property_id, user_id, user_pseudo_id) -%}
  {{ hash_key([property_id, user_id, 'if(' ~ user_id ~ ' is null, ' ~ user_pseudo_id ~ ', null)']) }}
{%- endmacro %}
