{# A funnel's steps are the letters a, b, c. A session's path is the letters of its events in order, and it
   has reached step 3 if the path matches a.*b.*c. #}

{# A query with a row for each step of each funnel. #}
{% macro funnel_steps() -%}
  {%- for funnel in setting('funnels') %}{% for step in funnel.steps %}
  select {{ text(funnel.name) }} as funnel, {{ loop.index }} as step_number, {{ text(step.get('name') or step.event) }} as step
  {{- ' union all' if not loop.last }}
  {%- endfor %}{{ ' union all' if not loop.last }}{% endfor %}
{%- endmacro %}

{% macro is_funnel_event(event) -%}
  {{ is_one_of(event ~ '.event_name', setting('funnels') | sum('steps', []) | map(attribute='event') | unique | list) }}
{%- endmacro %}

{# The steps of `funnel` that an event matches. The last comes first, so that one event makes one step. #}
{% macro step_letters(funnel, event) -%}
  case {{ funnel }}
    {%- for each in setting('funnels') %}
    when {{ text(each.name) }} then concat(
      {%- for step in each.steps | reverse %}
      if(
        {{ event }}.event_name = {{ text(step.event) }}
        {%- if step.get('page') %} and {{ matches_rule({event ~ '.page_path': step.page}) }}{% endif %},
        '{{ step_alphabet()[loop.revindex0] }}',
        ''
      ){{ ',' if not loop.last }}
      {%- endfor %}
    )
    {%- endfor %}
  end
{%- endmacro %}

{# How long a step may come before the one that it follows. In any order, longer than a session lasts. #}
{% macro tolerance_micros(funnel) -%}
  case {{ funnel }}
    {%- for each in setting('funnels') %}
    when {{ text(each.name) }}
      then cast({{ 10 ** 13 if each.get('order') == 'any' else (each.get('tolerance_seconds', 1) * 10 ** 6) | int }} as int64)
    {%- endfor %}
  end
{%- endmacro %}

{% macro steps_reached(path) -%}
  case
    {%- for steps in range(setting('funnels') | map(attribute='steps') | map('length') | max, 0, -1) %}
    when {{ regex_contains(path, step_alphabet()[:steps] | join('.*')) }} then {{ steps }}
    {%- endfor %}
    else 0
  end
{%- endmacro %}

{% macro step_alphabet() %}{{ return('abcdefghijklmnopqrst') }}{% endmacro %}
