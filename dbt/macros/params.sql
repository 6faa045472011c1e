{# Read one param, whichever of the four value fields GA4 put it in. A missing or unparsable value
   is null. `params` may also be user_properties or an item's item_params. #}

{% macro get_param_string(key, params='event_params') -%}
  {{ latehits.read_param(params, key, latehits.param_text()) }}
{%- endmacro %}

{% macro get_param_int(key, params='event_params') -%}
  {{ latehits.read_param(params, key, 'coalesce(_param.value.int_value, ' ~ latehits.parse_int(latehits.param_text()) ~ ')') }}
{%- endmacro %}

{% macro get_param_float(key, params='event_params') -%}
  {%- set as_float -%}
    coalesce(
      _param.value.double_value,
      _param.value.float_value,
      cast(_param.value.int_value as {{ latehits.sql_type('float64') }}),
      {{ latehits.parse_float('_param.value.string_value') }}
    )
  {%- endset -%}
  {{ latehits.read_param(params, key, as_float) }}
{%- endmacro %}

{% macro get_param_date_from_string(key, format='%Y-%m-%d', params='event_params') -%}
  {{ latehits.read_param(params, key, latehits.parse_date(latehits.param_text(), format)) }}
{%- endmacro %}

{# `type` is a type of latehits.yml. #}
{% macro get_param(key, type, params='event_params') -%}
  {%- if type == 'float' -%} {{ latehits.get_param_float(key, params) }}
  {%- else -%} {{ latehits.read_param(params, key, latehits.parse_as(latehits.param_text(), type)) }}
  {%- endif -%}
{%- endmacro %}

{% macro param_text() -%}
  coalesce(
    nullif(_param.value.string_value, ''),
    cast(_param.value.int_value as string),
    {{ latehits.float_text('coalesce(_param.value.double_value, _param.value.float_value)') }}
  )
{%- endmacro %}

{# All params as one text, for a key. #}
{% macro params_text(params, sort=true) -%}
  {{ array_text(params, '_param', joined_text(['_param.key', param_text()]), sort) }}
{%- endmacro %}

{# GA4's placeholders for a value that it does not have. #}
{% macro known(expression) -%}
  nullif(nullif({{ expression }}, ''), '(not set)')
{%- endmacro %}

{# An id, or null for what a tag sends when it has none. Such text would make all its rows one. #}
{% macro known_id(expression) -%}
  nullif({{ regex_replace(expression, '(?i)^\\s*(?:\\(not set\\)|undefined|null|none|nan)?\\s*$', '') }}, '')
{%- endmacro %}

{# Money, or null for what a broken tag sends in its place: NaN, infinity, or enough to overflow a sum. #}
{% macro amount(expression) -%}
  if(abs({{ expression }}) < 1e15, {{ expression }}, null)
{%- endmacro %}
