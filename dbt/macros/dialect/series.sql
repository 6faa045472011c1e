{# Goes after `from` or `join`: a row for each element of an array, in a column `name`. #}
{% macro elements_of(array, name) %}{{ return(adapter.dispatch('elements_of', 'latehits')(array, name)) }}{% endmacro %}
{% macro duckdb__elements_of(array, name) -%} unnest({{ array }}) as {{ name }}_elements ({{ name }}) {%- endmacro %}
{% macro bigquery__elements_of(array, name) -%} unnest({{ array }}) as {{ name }} {%- endmacro %}

{# The same for the numbers from 0 to `last`. #}
{% macro numbers_to(last, name) %}{{ return(elements_of(adapter.dispatch('numbers_to', 'latehits')(last), name)) }}{% endmacro %}
{% macro duckdb__numbers_to(last) -%} generate_series(0, {{ last }}) {%- endmacro %}
{% macro bigquery__numbers_to(last) -%} generate_array(0, {{ last }}) {%- endmacro %}

{# A date, later by a computed number of days. DuckDB adds only its 32-bit integer. #}
{% macro plus_days(day, days) %}{{ return(adapter.dispatch('plus_days', 'latehits')(day, days)) }}{% endmacro %}
{% macro duckdb__plus_days(day, days) -%} ({{ day }} + cast({{ days }} as integer)) {%- endmacro %}
{% macro bigquery__plus_days(day, days) -%} ({{ day }} + ({{ days }})) {%- endmacro %}
