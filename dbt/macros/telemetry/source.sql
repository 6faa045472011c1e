{# Returns `rows`, a query of the source rows inserted in the window under the default column names, and
   `kept`, a predicate for the days that the source no longer holds, whose loaded rows stay. #}
{% macro telemetry_export(window) %}
  {% do source('telemetry', 'records') %}
  {% set columns = telemetry_settings().columns %}
  {% if not execute %}{{ return({'rows': '', 'kept': none}) }}{% endif %}

  {% set found = adapter.dispatch('read_telemetry', 'latehits')(telemetry_location(), columns, window) %}
  {% if not found.days %}
    {{ return({'rows': 'select * from (' ~ found.rows ~ ') as found where false', 'kept': 'true'}) }}
  {% endif %}
  {# A day that appears after the listing is left to the next run, or it would be both kept and added. #}
  {% set is_present = 'inserted_date ' ~ in_dates(found.days) %}
  {{ return({
    'rows': 'select * from (' ~ found.rows ~ ') as found where ' ~ is_present,
    'kept': 'not (' ~ is_present ~ ')',
  }) }}
{% endmacro %}

{# `present` maps the source's columns, in lower case, to their types. #}
{% macro require_telemetry_columns(columns, present, source_name) %}
  {% for role, name in columns.items() if name | lower not in present %}
    {% do exceptions.raise_compiler_error(
      source_name ~ ' has no column ' ~ name ~ '. It has ' ~ present | join(', ')
      ~ '. Name the right one under telemetry.columns.' ~ role ~ '.'
    ) %}
  {% endfor %}
{% endmacro %}

{# Microseconds since 1970 from text in a created_at_unit, or null if it cannot be read as one. #}
{% macro epoch_micros(expression, unit) -%}
  {%- if unit == 'timestamp' -%}
    {{ to_micros(parse_timestamp(expression)) }}
  {%- elif unit == 'nanoseconds' -%}
    {#- Dropping digits is exact, where DuckDB would divide as floats. -#}
    {{ parse_int(regex_extract(expression, '^([0-9]+)[0-9]{3}$')) }}
  {%- else -%}
    {%- set micros = {'seconds': 10 ** 6, 'milliseconds': 10 ** 3, 'microseconds': 1}[unit] -%}
    case when abs({{ to_decimal(expression) }}) < {{ 10 ** 18 // micros }}
      then cast(floor({{ to_decimal(expression) }} * {{ micros }}) as int64) end
  {%- endif -%}
{%- endmacro %}
