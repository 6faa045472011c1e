{# Whether text is JSON. Null for null. #}
{% macro is_json(expression) -%}
  {%- if target.type == 'bigquery' -%}
    if({{ expression }} is null, null, safe.parse_json({{ expression }}, wide_number_mode => 'round') is not null)
  {%- else -%}
    json_valid({{ expression }})
  {%- endif -%}
{%- endmacro %}

{# The scalar at a JSONPath, as text. Null if it is missing, an object or an array, or if the text is not JSON. #}
{% macro json_text(expression, path) -%}
  case when {{ is_json(expression) }}
    then (json_value({{ expression }}, {{ text(path) }}){{ " ->> '$'" if target.type != 'bigquery' }}) end
{%- endmacro %}

{# Whatever is at a JSONPath, as JSON text. #}
{% macro json_part(expression, path) -%}
  {%- set path = text(path) -%}
  {%- if target.type == 'bigquery' -%}
    json_query({{ expression }}, {{ path }})
  {%- else -%}
    cast(try(json_extract({{ expression }}, {{ path }})) as string)
  {%- endif -%}
{%- endmacro %}

{# Any value as JSON text. Null for null. #}
{% macro to_json_text(expression) -%}
  {%- if target.type == 'bigquery' -%}
    nullif(to_json_string({{ expression }}), 'null')
  {%- else -%}
    cast(to_json({{ expression }}) as string)
  {%- endif -%}
{%- endmacro %}

{# The elements of a JSON array. Any other text has none. #}
{% macro json_array(json) -%}
  {%- if target.type == 'bigquery' -%}
    json_query_array({{ json }})
  {%- else -%}
    coalesce(try(json_extract({{ json }}, '$[*]')), [])
  {%- endif -%}
{%- endmacro %}

{# An array of `expression`, for each `_key` of a JSON object whose `_value` is a scalar, by key.
   A whole number loses its `.0`, which only one engine writes when it turns a float column into JSON. #}
{% macro json_scalars(json, expression) -%}
  {%- if target.type == 'bigquery' -%}
    array(
      select {{ expression }}
      from (
        {#- JSON_KEYS puts quotes around a key that has special characters. #}
        select
          trim(_path, '"') as _key,
          if(json_type(_member) = 'number', regexp_replace(json_value(_member), '[.]0$', ''), json_value(_member)) as _value
        from unnest([safe.parse_json({{ json }}, wide_number_mode => 'round')]) as _object
        cross join unnest(json_keys(_object, 1)) as _path
        cross join unnest([_object[trim(_path, '"')]]) as _member
      )
      where _value is not null
      order by _key
    )
  {%- else -%}
    {%- set value = "(_entry.value ->> '$')" -%}
    {%- set value = "if(json_type(_entry.value) = 'DOUBLE', regexp_replace(" ~ value ~ ", '[.]0$', ''), " ~ value ~ ")" -%}
    list_transform(
      list_filter(
        list_sort(coalesce(try(map_entries(json_transform({{ json }}, '"MAP(VARCHAR, JSON)"'))), [])),
        lambda _entry: json_type(_entry.value) not in ('OBJECT', 'ARRAY', 'NULL')
      ),
      lambda _entry: {{ modules.re.sub('\\b_value\\b', value, modules.re.sub('\\b_key\\b', '_entry.key', expression)) }}
    )
  {%- endif -%}
{%- endmacro %}

{# The list under `data` in a JSON object, as an array of `schema` and `data`. #}
{% macro self_describing(json) -%}
  {%- if target.type == 'bigquery' -%}
    {{ array_of("json_query_array(safe.parse_json(" ~ json ~ ", wide_number_mode => 'round'), '$.data')", '_pair',
      "struct(json_value(_pair, '$.schema') as schema, json_query(_pair, '$.data') as data)") }}
  {%- else -%}
    try(json_transform({{ json }}, '{"data": [{"schema": "VARCHAR", "data": "JSON"}]}').data)
  {%- endif -%}
{%- endmacro %}
