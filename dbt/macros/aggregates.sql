{# A sum of floats depends on the order of its rows, so two builds would differ. Decimals do not. #}
{% macro sum_exact(expression) -%}
  cast(coalesce(sum({{ latehits.to_decimal(expression) }}), 0) as {{ latehits.sql_type('float64') }})
{%- endmacro %}
