{# The source rows that arrived in the window, in parts of one property and one schema. Each part has:
     property_id, and `settings`: that property's entry in `settings`;
     rows: a query of the source's own columns and `_arrival_date`;
     columns: by name in lower case, each column's `sql`, its `kind`, and a record's `fields`.
   With nothing to read there is one empty part, so that the model still has its columns. #}
{% macro arrived_parts(format, settings, window) %}
  {% do source(format, 'events') %}
  {% set parts = [] %}
  {% for property in properties_of(format) if execute %}
    {% set found = arrived_days(property, window) %}
    {% for part in adapter.dispatch('read_arrivals', 'latehits')(property, found) if found.ranges %}
      {% do parts.append(dict(part, property_id=property.id, settings=settings[property.id])) %}
    {% endfor %}
  {% endfor %}
  {{ return(parts or [{
    'property_id': '',
    'settings': settings.values() | first,
    'rows': "select date '1970-01-01' as _arrival_date limit 0",
    'columns': {},
  }]) }}
{% endmacro %}

{# The `ranges` of the window's days that the source holds, and on DuckDB their `files`. #}
{% macro arrived_days(property, window) %}
  {% if latehits_plan() %}
    {% set shards = latehits_plan().shards | selectattr('property_id', 'eq', property.id) | list %}
    {{ return({
      'ranges': ranges_of(shards | map(attribute='day')),
      'files': shards | map(attribute='files') | sum(start=[]) | unique(case_sensitive=true) | list,
    }) }}
  {% endif %}
  {% set first_day = as_date(property.get('start_date') or window.start) %}
  {% set last_day = as_date(property.get('end_date') or window.end) %}
  {% set asked = {
    'ranges': ranges_of(days_of(window.ranges) | select('ge', first_day) | select('le', last_day)),
    'files': adapter.dispatch('list_arrival_files', 'latehits')(property),
  } %}
  {% set days = [] %}
  {% for part in adapter.dispatch('read_arrivals', 'latehits')(property, asked) %}
    {% do days.extend(days_of(query_ranges('select distinct _arrival_date from (' ~ part.rows ~ ') as arrived'))) %}
  {% endfor %}
  {{ return(dict(asked, ranges=ranges_of(days))) }}
{% endmacro %}

{# A predicate for the days that the source no longer holds, whose loaded rows stay. #}
{% macro arrivals_kept_rows(window) %}
  {% set kept = planned(model.name).kept if latehits_plan() else {} %}
  {% for property in properties_of(config.meta_get('format')) if not latehits_plan() %}
    {% set found = days_of(arrived_days(property, window).ranges) %}
    {% do kept.update({property.id: ranges_of(days_of(window.ranges) | reject('in', found))}) %}
  {% endfor %}
  {{ return(in_property_days(kept, 'arrival_date')) }}
{% endmacro %}

{# A column of a part, or the value at a path into it such as context.page.url, as text, with records as JSON.
   Null if it is empty or missing. #}
{% macro column_text(part, name) -%}
  {%- set column, json = part.columns.get(name | lower), json_at(part, name) -%}
  {%- if json -%} nullif(coalesce({{ json_text(json, '$') }}, nullif({{ json }}, 'null')), '')
  {%- elif not column -%} cast(null as string)
  {%- elif column.kind in ('records', 'nested') -%} {{ to_json_text(column.sql) }}
  {%- else -%} nullif(cast({{ column.sql }} as string), '')
  {%- endif -%}
{%- endmacro %}

{# The same as JSON, in which a number differs from a text. None unless it is in JSON. #}
{% macro json_at(part, name) %}
  {% set root, _, keys = (name, '', '') if name | lower in part.columns else name.partition('.') %}
  {% set column = part.columns.get(root | lower) %}
  {% if not column or not (keys or column.kind == 'json') %}{{ return(none) }}{% endif %}
  {% if not keys %}{{ return('cast(' ~ column.sql ~ ' as string)') }}{% endif %}
  {{ return(json_part(column_text(part, root), '$."' ~ keys | replace('.', '"."') ~ '"')) }}
{% endmacro %}

{# The same for `parse_amount`: a number gets an exponent, so that 1.299 is not taken for a text that may mean 1299. #}
{% macro column_amount(part, name) -%}
  {%- set json = json_at(part, name) -%}
  {%- if json -%} if(starts_with({{ json }}, '"'), {{ json_text(json, '$') }}, {{ as_number(json_text(json, '$')) }})
  {%- elif part.columns.get(name | lower, {}).get('kind') == 'number' -%} {{ as_number(column_text(part, name)) }}
  {%- else -%} {{ column_text(part, name) }}
  {%- endif -%}
{%- endmacro %}

{# A column as microseconds since 1970: a timestamp, text, or a count of seconds or of a smaller unit,
   which its number of digits tells apart. `zone` is that of a time that names none.
   latehits/sources/event_files.py reads the time of arrival in the same way. #}
{% macro column_micros(part, name, zone='UTC') -%}
  {%- set column = part.columns.get(name | lower) -%}
  {%- set value = 'trim(' ~ column_text(part, name) ~ ')' -%}
  {%- set count = regex_extract(value, '^((?:[0-9]{3}){3,6}[0-9](?:\\.[0-9]*)?)$') -%}
  {%- set names_zone = regex_contains(value, ':[0-9.]+ ?(?:[-+][0-9:]+|[A-Za-z].*)$') -%}
  {%- if not (column or json_at(part, name)) -%} cast(null as int64)
  {%- elif column and (column.kind == 'moment' or (column.kind == 'time' and zone == 'UTC')) -%}
    {{ to_micros('cast(' ~ column.sql ~ ' as timestamp)') }}
  {%- else -%}
    coalesce(
      {{ to_micros(parse_timestamp(
        value if zone == 'UTC' else 'if(' ~ names_zone ~ ', ' ~ value ~ ', ' ~ value ~ ' || ' ~ text(' ' ~ zone) ~ ')'
      )) }},
      cast(substr(replace({{ count }}, '.', '') || '000000', 1, 16) as int64)
    )
  {%- endif -%}
{%- endmacro %}
