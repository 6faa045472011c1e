{# The first value that is not null, by one ordering expression. #}
{% macro first_of(expression, order_by) %}{{ return(adapter.dispatch('first_of', 'latehits')(expression, order_by)) }}{% endmacro %}
{% macro duckdb__first_of(expression, order_by) -%} arg_min({{ expression }}, {{ order_by }}) {%- endmacro %}
{% macro bigquery__first_of(expression, order_by) -%}
  array_agg({{ expression }} ignore nulls order by {{ order_by }} limit 1)[safe_offset(0)]
{%- endmacro %}

{# The last value that is not null, by one numeric ordering expression. #}
{% macro last_of(expression, order_by) -%}
  {{ first_of(expression, '-(' ~ order_by ~ ')') }}
{%- endmacro %}
