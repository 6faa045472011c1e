{# A format's arrivals model gives `property_id`, `arrival_date`, `copy_key`, `event_params` and any of these. #}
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
