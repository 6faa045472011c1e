{# Text as a typed value, or null. The patterns keep out what only one engine would accept. #}

{% macro parse_int(expression) -%}
  {{ latehits.safe_cast_to(latehits.regex_extract(expression, '^\\s*\\+?(-?[0-9]+)(?:\\.0*)?\\s*$'), 'int64') }}
{%- endmacro %}

{% macro parse_float(expression) -%}
  {%- set number = '^\\s*([-+]?(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?)\\s*$' -%}
  {{ latehits.safe_cast_to(latehits.regex_extract(expression, number), 'float64') }}
{%- endmacro %}

{# `type` is a type of latehits.yml: string, int, float, boolean or date. #}
{% macro parse_as(expression, type) -%}
  {%- if type == 'int' -%} {{ latehits.parse_int(expression) }}
  {%- elif type == 'float' -%} {{ latehits.parse_float(expression) }}
  {%- elif type == 'boolean' -%}
    case lower(trim({{ expression }})) when 'true' then true when '1' then true when 'false' then false when '0' then false end
  {%- elif type == 'date' -%} {{ latehits.parse_date(expression, '%Y-%m-%d') }}
  {%- else -%} {{ expression }}
  {%- endif -%}
{%- endmacro %}
