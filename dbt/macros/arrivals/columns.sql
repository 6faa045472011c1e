{# A query of what every format's arrivals model holds for the window, in one set of columns. A model gives
   `property_id`, `arrival_date`, `copy_key`, `event_params` and any of these. One that its table lacks is null,
   also where the table is from before the column. #}
{% macro all_arrivals(window) -%}
  {%- for format in arrival_formats() %}
  {%- set name = 'stg_' ~ format ~ '__arrivals' %}
  {%- set given = adapter.get_columns_in_relation(ref(name)) | map(attribute='name') | list if execute else [] %}
  select
    property_id, arrival_date, copy_key, event_params
    {%- for column, type in arrival_columns().items() %},
    {{ 'cast(null as ' ~ sql_type(type) ~ ') as ' if column not in given }}{{ column }}
    {%- endfor %}
  from {{ ref(name) }}
  where arrival_date {{ window.reads }}
  {{ 'union all' if not loop.last }}
  {%- endfor %}
{%- endmacro %}

{% macro arrival_columns() %}
  {% set columns = {} %}
  {% for type, names in {
    'int64': [
      'collected_timestamp', 'event_timestamp', 'session_number',
      'engagement_time_msec', 'heartbeat_number', 'first_heartbeat_msec', 'foreground_msec',
    ],
    'string': [
      'event_id', 'event_name', 'stream_id', 'platform', 'user_id', 'user_pseudo_id', 'tracker_session_id',
      'page_view_id', 'raw_location', 'raw_referrer', 'page_title', 'screen_name',
      'tagged_source', 'tagged_medium', 'tagged_campaign', 'tagged_term', 'tagged_content', 'tagged_click',
      'useragent', 'device_category', 'operating_system', 'browser', 'device_language', 'country', 'region', 'city',
      'transaction_id', 'currency', 'items_json', 'order_item_json',
    ],
    'float64': [
      'event_value', 'tax_value', 'shipping_value',
      'converted_event_value', 'converted_tax_value', 'converted_shipping_value',
    ],
    'boolean': ['has_internal_referrer', 'is_marked_bot'],
  }.items() %}
    {% do columns.update(dict.fromkeys(names, type)) %}
  {% endfor %}
  {{ return(columns) }}
{% endmacro %}
