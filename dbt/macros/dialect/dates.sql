{# A UTC timestamp from microseconds since 1970, or null outside the years 1 to 9999. #}
{% macro from_micros(expression) -%}
  case when {{ expression }} between -62135596800000000 and 253402300799999999
    then {{ 'timestamp_micros' if target.type == 'bigquery' else 'make_timestamp' }}({{ expression }}) end
{%- endmacro %}

{% macro to_micros(expression) -%}
  {{ 'unix_micros' if target.type == 'bigquery' else 'epoch_us' }}({{ expression }})
{%- endmacro %}

{# Days since 1970: what a range frame orders by. #}
{% macro day_number(expression) -%}
  {%- if target.type == 'bigquery' -%}
    unix_date({{ expression }})
  {%- else -%}
    ({{ expression }} - date '1970-01-01')
  {%- endif -%}
{%- endmacro %}

{% macro parse_date(expression, format) -%}
  {%- set format = latehits.text(format) -%}
  {%- if target.type == 'bigquery' -%}
    safe.parse_date({{ format }}, {{ expression }})
  {%- else -%}
    {#- DuckDB reads the words `infinity` and `epoch` as dates in any format. -#}
    cast(try_strptime(if(regexp_matches({{ expression }}, '[0-9]'), {{ expression }}, null), {{ format }}) as date)
  {%- endif -%}
{%- endmacro %}

{# The date of a UTC timestamp in a time zone. #}
{% macro local_date(expression, zone) -%}
  {%- if zone == 'UTC' -%}
    cast({{ expression }} as date)
  {%- elif target.type == 'bigquery' -%}
    date({{ expression }}, {{ text(zone) }})
  {%- else -%}
    cast(timezone({{ text(zone) }}, timezone('UTC', {{ expression }})) as date)
  {%- endif -%}
{%- endmacro %}

{# A date, later by a computed number of days. DuckDB adds only its 32-bit integer. #}
{% macro plus_days(day, days) -%}
  {%- if target.type == 'bigquery' -%}
    ({{ day }} + ({{ days }}))
  {%- else -%}
    ({{ day }} + cast({{ days }} as integer))
  {%- endif -%}
{%- endmacro %}

{# Text as a UTC timestamp, or null. Text without an offset is taken as UTC. #}
{% macro parse_timestamp(expression) -%}
  {%- if target.type == 'bigquery' -%}
    safe_cast({{ expression }} as timestamp)
  {%- else -%}
    cast(try_cast({{ expression }} as timestamptz) as timestamp)
  {%- endif -%}
{%- endmacro %}
