{# Whether text is JSON. Null for null. #}
{% macro is_json(expression) %}{{ return(adapter.dispatch('is_json', 'latehits')(expression)) }}{% endmacro %}
{% macro duckdb__is_json(expression) -%} json_valid({{ expression }}) {%- endmacro %}
{% macro bigquery__is_json(expression) -%}
  if({{ expression }} is null, null, safe.parse_json({{ expression }}, wide_number_mode => 'round') is not null)
{%- endmacro %}

{# The scalar at a JSONPath, as text. Null if it is missing, an object or an array, or if the text is not JSON. #}
{% macro json_text(expression, path) -%}
  case when {{ is_json(expression) }} then {{ adapter.dispatch('json_text', 'latehits')(expression, text(path)) }} end
{%- endmacro %}
{% macro duckdb__json_text(expression, path) -%} (json_value({{ expression }}, {{ path }}) ->> '$') {%- endmacro %}
{% macro bigquery__json_text(expression, path) -%} json_value({{ expression }}, {{ path }}) {%- endmacro %}
