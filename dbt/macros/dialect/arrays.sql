{# `expression`, of the first `_param` in an array of params that has this key. No custom column
   starts with an underscore, so none can be taken for it. #}
{% macro read_param(params, key, expression) -%}
  {%- set key = latehits.text(key) -%}
  {%- if target.type == 'bigquery' -%}
    (
      select {{ expression }}
      from unnest({{ params }}) as _param with offset as param_offset
      where _param.key = {{ key }}
      order by param_offset
      limit 1
    )
  {%- else -%}
    {#- A correlated unnest, as on BigQuery, is about 60 times slower here. -#}
    list_transform(list_filter({{ params }}, lambda _param: _param.key = {{ key }}), lambda _param: {{ expression }})[1]
  {%- endif -%}
{%- endmacro %}

{# A query's rows, on which `event_param` works: as `get_param_string`, but DuckDB passes over the params only once. #}
{% macro with_params_indexed(query) -%}
  {%- if target.type == 'bigquery' %}{{ return(query) }}{% endif -%}
  select
    *,
    {{ array_of('event_params', '_param', '_param.key') }} as _param_keys,
    {{ array_of('event_params', '_param', param_text()) }} as _param_texts
  from ({{ query }})
{%- endmacro %}

{% macro event_param(key) -%}
  {%- if target.type == 'bigquery' %}{{ return(get_param_string(key)) }}{% endif -%}
  _param_texts[list_position(_param_keys, {{ text(key) }})]
{%- endmacro %}

{# The texts that `expression` gives for each `element` of an array, joined; empty for no elements. #}
{% macro array_text(array, element, expression, sort) -%}
  {%- if target.type == 'bigquery' -%}
    array_to_string(array(
      select {{ expression }} as element_text
      from unnest({{ array }}) as {{ element }} with offset as element_offset
      order by {{ 'element_text' if sort else 'element_offset' }}
    ), chr(30))
  {%- else -%}
    {%- set texts = 'list_transform(' ~ array ~ ', lambda ' ~ element ~ ': ' ~ expression ~ ')' -%}
    coalesce(array_to_string({{ 'list_sort(' ~ texts ~ ')' if sort else texts }}, chr(30)), '')
  {%- endif -%}
{%- endmacro %}

{# A query with a row for each of a relation's `items`: its `columns`, `item` and `item_number`. #}
{% macro unnest_items(relation, columns) -%}
  {%- set columns = columns | join(', ') -%}
  {%- if target.type == 'bigquery' -%}
    select {{ columns }}, item, item_offset + 1 as item_number
    from {{ relation }}
    cross join unnest(items) as item with offset as item_offset
  {%- else -%}
    select {{ columns }}, unnest(items) as item, generate_subscripts(items, 1) as item_number
    from {{ relation }}
  {%- endif -%}
{%- endmacro %}

{# The elements of an array that meet a condition, in their order. #}
{% macro array_where(array, element, condition) -%}
  {%- if target.type == 'bigquery' -%}
    array(select {{ element }} from unnest({{ array }}) as {{ element }} with offset as _offset where {{ condition }} order by _offset)
  {%- else -%}
    list_filter({{ array }}, lambda {{ element }}: {{ condition }})
  {%- endif -%}
{%- endmacro %}

{# `sum_exact` of an expression over each `element` of an array. #}
{% macro array_sum_exact(array, element, expression) -%}
  {%- if target.type == 'bigquery' -%}
    (select {{ sum_exact(expression) }} from unnest({{ array }}) as {{ element }})
  {%- else -%}
    cast(coalesce(list_sum(list_transform({{ array }}, lambda {{ element }}: {{ to_decimal(expression) }})), 0) as double)
  {%- endif -%}
{%- endmacro %}

{# An array of `expression`, for each `element` of another. #}
{% macro array_of(array, element, expression) -%}
  {%- if target.type == 'bigquery' -%}
    array(select {{ expression }} from unnest({{ array }}) as {{ element }} with offset as {{ element }}_offset order by {{ element }}_offset)
  {%- else -%}
    list_transform({{ array }}, lambda {{ element }}: {{ expression }})
  {%- endif -%}
{%- endmacro %}

{% macro first_element(array) -%}
  ({{ array }})[{{ 'safe_offset(0)' if target.type == 'bigquery' else 1 }}]
{%- endmacro %}

{# The distinct lines of a text, sorted, with commas between them. #}
{% macro distinct_lines(expression) -%}
  {%- if target.type == 'bigquery' -%}
    (select string_agg(distinct _line, ',' order by _line) from unnest(split({{ expression }}, '\n')) as _line)
  {%- else -%}
    array_to_string(list_sort(list_distinct(string_split({{ expression }}, chr(10)))), ',')
  {%- endif -%}
{%- endmacro %}

{# Goes after `from` or `join`: a row for each element of an array, in a column `name`. #}
{% macro elements_of(array, name) -%}
  {%- if target.type == 'bigquery' -%}
    unnest({{ array }}) as {{ name }}
  {%- else -%}
    unnest({{ array }}) as {{ name }}_elements ({{ name }})
  {%- endif -%}
{%- endmacro %}

{# The same for the numbers from 0 to `last`. #}
{% macro numbers_to(last, name) -%}
  {{ elements_of(('generate_array' if target.type == 'bigquery' else 'generate_series') ~ '(0, ' ~ last ~ ')', name) }}
{%- endmacro %}

{# A query with a row for each of a relation's `event_params`: its `columns`, and `param`. #}
{% macro unnest_params(relation, columns) -%}
  {%- if target.type == 'bigquery' -%}
    select {{ columns | join(', ') }}, param from {{ relation }} cross join unnest(event_params) as param
  {%- else -%}
    select {{ columns | join(', ') }}, unnest(event_params) as param from {{ relation }}
  {%- endif -%}
{%- endmacro %}
