{# A query of the tracking plan: a row for each event, and one for each of its params. #}
{% macro tracking_plan_lines() -%}
  select '' as property_id, '' as event_name, '' as param, '' as param_type from (select 1) as nothing where false
  {%- for entry in setting('tracking_plan') %}{% for param, type in [('', '')] + entry.params | dictsort %}
  union distinct
  select {{ text(entry.property or '') }}, {{ text(entry.event) }}, {{ text(param) }}, {{ text(type) }}
  {%- endfor %}{% endfor %}
{%- endmacro %}
