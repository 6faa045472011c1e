{# The fields of the export that staging reads, in today's types. A list is a repeated field. #}
{% macro ga4_export_fields() %}
  {% set params = [{
    'key': 'string',
    'value': {'string_value': 'string', 'int_value': 'int64', 'float_value': 'float64', 'double_value': 'float64'},
  }] %}
  {{ return({
    'event_timestamp': 'int64',
    'event_name': 'string',
    'event_params': params,
    'event_value_in_usd': 'float64',
    'batch_page_id': 'int64',
    'batch_ordering_id': 'int64',
    'batch_event_index': 'int64',
    'stream_id': 'string',
    'platform': 'string',
    'user_id': 'string',
    'user_pseudo_id': 'string',
    'user_properties': params,
    'user_first_touch_timestamp': 'int64',
    'is_active_user': 'boolean',
    'privacy_info': {'analytics_storage': 'string', 'ads_storage': 'string', 'uses_transient_token': 'string'},
    'device': {
      'category': 'string', 'mobile_brand_name': 'string', 'mobile_model_name': 'string',
      'operating_system': 'string', 'operating_system_version': 'string', 'language': 'string',
      'web_info': {'browser': 'string', 'browser_version': 'string', 'hostname': 'string'},
    },
    'geo': {'continent': 'string', 'country': 'string', 'region': 'string', 'city': 'string'},
    'app_info': {'id': 'string', 'version': 'string', 'install_source': 'string'},
    'traffic_source': {'source': 'string', 'medium': 'string', 'name': 'string'},
    'collected_traffic_source': {
      'manual_source': 'string', 'manual_medium': 'string', 'manual_campaign_name': 'string',
      'manual_term': 'string', 'manual_content': 'string', 'gclid': 'string', 'dclid': 'string',
    },
    'session_traffic_source_last_click': {
      'manual_campaign': {'source': 'string', 'medium': 'string', 'campaign_name': 'string'},
      'google_ads_campaign': {'campaign_name': 'string'},
      'cross_channel_campaign': {
        'source': 'string', 'medium': 'string', 'campaign_name': 'string', 'default_channel_group': 'string',
      },
    },
    'ecommerce': {
      'transaction_id': 'string', 'total_item_quantity': 'int64',
      'purchase_revenue': 'float64', 'purchase_revenue_in_usd': 'float64',
      'refund_value': 'float64', 'refund_value_in_usd': 'float64',
      'shipping_value': 'float64', 'shipping_value_in_usd': 'float64',
      'tax_value': 'float64', 'tax_value_in_usd': 'float64',
    },
    'items': [{
      'item_id': 'string', 'item_name': 'string', 'item_brand': 'string', 'item_variant': 'string',
      'item_category': 'string', 'item_category2': 'string', 'item_category3': 'string',
      'item_category4': 'string', 'item_category5': 'string',
      'price': 'float64', 'price_in_usd': 'float64', 'quantity': 'int64',
      'item_revenue': 'float64', 'item_revenue_in_usd': 'float64',
      'item_refund': 'float64', 'item_refund_in_usd': 'float64',
      'coupon': 'string', 'affiliation': 'string', 'item_list_id': 'string', 'item_list_name': 'string',
      'item_list_index': 'string', 'promotion_id': 'string', 'promotion_name': 'string',
      'creative_name': 'string', 'creative_slot': 'string', 'item_params': params,
    }],
  }) }}
{% endmacro %}
