-- One row per row that arrived, of every format, on the days that stg_arrivals__events reads. A column that a
-- format's table lacks is null, also where the table is from before the column.
{{ config(materialized='ephemeral', enabled=arrival_rules() | length > 0) }}
{% set window = window_of('model.latehits.stg_arrivals__events') %}

{% for format in arrival_formats() %}
{%- set table = ref('stg_' ~ format ~ '__arrivals') %}
{%- set given = adapter.get_columns_in_relation(table) | map(attribute='name') | list if execute else [] %}
select
    property_id, arrival_date, copy_key, event_params
    {%- for column, type in arrival_columns().items() %}{% set missing = 'cast(null as ' ~ sql_type(type) ~ ')' %},
    {{ column if column in given else missing }} as {{ column }}
    {%- endfor %}
from {{ table }}
where arrival_date {{ window.reads }}
{{ 'union all' if not loop.last }}
{%- endfor %}
