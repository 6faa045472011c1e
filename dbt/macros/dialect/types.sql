{# The engine's name for a BigQuery type, or for a type of latehits.yml. #}
{% macro sql_type(name) %}
  {% set float = 'float64' if target.type == 'bigquery' else 'double' %}
  {{ return({'int': 'int64', 'float': float, 'float64': float}.get(name, name)) }}
{% endmacro %}

{% macro safe_cast_to(expression, type) -%}
  {{ 'safe_cast' if target.type == 'bigquery' else 'try_cast' }}({{ expression }} as {{ latehits.sql_type(type) }})
{%- endmacro %}

{# Six decimals, as the export's own amounts have. #}
{% macro to_decimal(expression) -%}
  {%- if target.type == 'bigquery' -%}
    round(safe_cast({{ expression }} as numeric), 6)
  {%- else -%}
    try_cast({{ expression }} as decimal(35, 6))
  {%- endif -%}
{%- endmacro %}

{# A struct from a mapping of names to expressions. #}
{% macro make_struct(fields) -%}
  {%- if target.type == 'bigquery' -%}
    struct({% for name, expression in fields.items() %}{{ expression }} as {{ name }}{{ ', ' if not loop.last }}{% endfor %})
  {%- else -%}
    struct_pack({% for name, expression in fields.items() %}{{ name }} := {{ expression }}{{ ', ' if not loop.last }}{% endfor %})
  {%- endif -%}
{%- endmacro %}
