{# A query of the source rows inserted in the window, under the default column names. #}
{% macro telemetry_export(window) %}
  {% do source('telemetry', 'records') %}
  {% set columns = telemetry_settings().columns %}
  {% if not execute %}{{ return('') }}{% endif %}
  {% set found = telemetry_shards(window) %}
  {% set rows = adapter.dispatch('read_telemetry', 'latehits')(telemetry_location(), columns, found) %}
  {{ return('select * from (' ~ rows ~ ') as found where inserted_date ' ~ in_ranges(found.ranges)) }}
{% endmacro %}

{# A predicate for the days that the source no longer holds, whose loaded rows stay. #}
{% macro telemetry_kept_rows(window) %}
  {% set kept = planned(model.name).kept.get('default') if latehits_plan()
    else ranges_of(days_of(window.ranges) | reject('in', days_of(telemetry_shards(window).ranges))) %}
  {{ return('inserted_date ' ~ in_ranges(kept) if kept else none) }}
{% endmacro %}

{# The `ranges` of the window's days that the source holds, and on DuckDB their `files`. #}
{% macro telemetry_shards(window) %}
  {% set location = telemetry_location() %}
  {% set shards = latehits_plan().shards if latehits_plan()
    else adapter.dispatch('list_telemetry', 'latehits')(location, telemetry_settings().columns, window) %}
  {% set shards = shards | selectattr('day', 'ge', (location.get('start_date') or '') | string)
    | selectattr('day', 'le', (location.get('end_date') or '9999') | string) | list %}
  {{ return({
    'ranges': ranges_of(shards | map(attribute='day')),
    'files': shards | map(attribute='files') | sum(start=[]) | unique(case_sensitive=true) | list,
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
