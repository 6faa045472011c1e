{% macro week_start(day) -%}
  {#- 1970-01-01 was a Thursday. -#}
  {%- set offset = 4 if setting('week_starts_on') == 'sunday' else 3 -%}
  {{ plus_days(day, '-mod(' ~ day_number(day) ~ ' + ' ~ offset ~ ', 7)') }}
{%- endmacro %}

{% macro month_start(day) -%}
  cast({{ dbt.date_trunc('month', day) }} as date)
{%- endmacro %}
