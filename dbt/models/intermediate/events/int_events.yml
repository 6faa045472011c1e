models:
  - name: int_events
    description: One row per event, of every format, with your custom columns. What only GA4 exports is null for the others.
    columns:
      - name: event_key
        description: '{{ doc("event_key") }}'
      - name: property_id
        description: '{{ doc("property_id") }}'
      - name: event_date
        description: '{{ doc("event_date") }}'
      - name: event_name
        description: '{{ doc("event_name") }}'
      - name: event_timestamp
        description: '{{ doc("event_timestamp") }}'
      - name: event_at
        description: '{{ doc("event_at") }}'
      - name: engagement_time_msec
        description: '{{ doc("engagement_time_msec") }} Null if negative or over 24 hours.'
      - name: event_value
        description: '{{ doc("event_value") }}'
      - name: event_value_usd
        description: '{{ doc("event_value_usd") }}'
      - name: traffic_type
        description: '{{ doc("traffic_type") }}'
      - name: event_params
        description: '{{ doc("event_params") }}'
      - name: user_properties
        description: '{{ doc("user_properties") }}'
      - name: stream_id
        description: '{{ doc("stream_id") }}'
      - name: platform
        description: '{{ doc("platform") }}'
      - name: user_id
        description: '{{ doc("user_id") }}'
      - name: user_pseudo_id
        description: '{{ doc("user_pseudo_id") }}'
      - name: ga_session_number
        description: '{{ doc("ga_session_number") }}'
      - name: page_location
        description: '{{ doc("page_location") }}'
      - name: page_referrer
        description: '{{ doc("page_referrer") }}'
      - name: page_hostname
        description: '{{ doc("page_hostname") }}'
      - name: page_path
        description: '{{ doc("page_path") }}'
      - name: page_title
        description: '{{ doc("page_title") }}'
      - name: screen_name
        description: '{{ doc("screen_name") }}'
      - name: utm_source
        description: '{{ doc("utm_source") }}'
      - name: utm_medium
        description: '{{ doc("utm_medium") }}'
      - name: utm_campaign
        description: '{{ doc("utm_campaign") }}'
      - name: utm_term
        description: '{{ doc("utm_term") }}'
      - name: utm_content
        description: '{{ doc("utm_content") }}'
      - name: click_id_param
        description: '{{ doc("click_id_param") }}'
      - name: gclid
        description: '{{ doc("gclid") }}'
      - name: referrer_hostname
        description: '{{ doc("referrer_hostname") }}'
      - name: device_category
        description: '{{ doc("device_category") }}'
      - name: device_language
        description: '{{ doc("device_language") }}'
      - name: operating_system
        description: '{{ doc("operating_system") }}'
      - name: browser
        description: '{{ doc("browser") }}'
      - name: country
        description: '{{ doc("country") }}'
      - name: region
        description: '{{ doc("region") }}'
      - name: city
        description: '{{ doc("city") }}'
      - name: transaction_id
        description: '{{ doc("transaction_id") }}'
      - name: currency
        description: '{{ doc("currency") }}'
      - name: total_item_quantity
        description: '{{ doc("total_item_quantity") }}'
      - name: purchase_revenue
        description: '{{ doc("purchase_revenue") }}'
      - name: purchase_revenue_usd
        description: '{{ doc("purchase_revenue_usd") }}'
      - name: refund_value
        description: '{{ doc("refund_value") }}'
      - name: refund_value_usd
        description: '{{ doc("refund_value_usd") }}'
      - name: shipping_value
        description: '{{ doc("shipping_value") }}'
      - name: shipping_value_usd
        description: '{{ doc("shipping_value_usd") }}'
      - name: tax_value
        description: '{{ doc("tax_value") }}'
      - name: tax_value_usd
        description: '{{ doc("tax_value_usd") }}'
      - name: items
        description: '{{ doc("items") }}'
      - name: app_id
        description: The app's package name or bundle id. In formats other than GA4, the stream.
      - name: session_scope
        description: What a session id is unique within, beside its device. The stream for GA4, else null.
      - name: tracker_session_id
        description: '{{ doc("tracker_session_id") }}'
      - name: session_gap_seconds
        description: '{{ doc("session_gap_seconds") }}'
      - name: is_marked_bot
        description: '{{ doc("is_marked_bot") }}'
      - name: ga_session_id
        description: '{{ doc("ga_session_id") }}'
      - name: batch_page_id
        description: '{{ doc("batch_page_id") }}'
      - name: batch_ordering_id
        description: '{{ doc("batch_ordering_id") }}'
      - name: batch_event_index
        description: '{{ doc("batch_event_index") }}'
      - name: session_engaged
        description: '{{ doc("session_engaged") }}'
      - name: is_after_session
        description: '{{ doc("is_after_session") }}'
      - name: user_first_touch_at
        description: '{{ doc("user_first_touch_at") }}'
      - name: analytics_storage
        description: '{{ doc("analytics_storage") }}'
      - name: screen_class
        description: '{{ doc("screen_class") }}'
      - name: device_brand
        description: '{{ doc("device_brand") }}'
      - name: device_model
        description: '{{ doc("device_model") }}'
      - name: browser_version
        description: '{{ doc("browser_version") }}'
      - name: app_version
        description: '{{ doc("app_version") }}'
      - name: collected_source
        description: '{{ doc("collected_source") }}'
      - name: collected_medium
        description: '{{ doc("collected_medium") }}'
      - name: collected_campaign
        description: '{{ doc("collected_campaign") }}'
      - name: collected_term
        description: '{{ doc("collected_term") }}'
      - name: collected_content
        description: '{{ doc("collected_content") }}'
      - name: param_source
        description: '{{ doc("param_source") }}'
      - name: param_medium
        description: '{{ doc("param_medium") }}'
      - name: param_campaign
        description: '{{ doc("param_campaign") }}'
      - name: param_term
        description: '{{ doc("param_term") }}'
      - name: param_content
        description: '{{ doc("param_content") }}'
      - name: first_user_source
        description: '{{ doc("first_user_source") }}'
      - name: first_user_medium
        description: '{{ doc("first_user_medium") }}'
      - name: first_user_campaign
        description: '{{ doc("first_user_campaign") }}'
      - name: last_click_source
        description: '{{ doc("last_click_source") }}'
      - name: last_click_medium
        description: '{{ doc("last_click_medium") }}'
      - name: last_click_campaign
        description: '{{ doc("last_click_campaign") }}'
      - name: last_click_channel
        description: '{{ doc("last_click_channel") }}'
      - name: visit_id
        description: '{{ doc("visit_id") }}'
      - name: is_page_view
        description: Whether it is a page_view.
      - name: is_screen_view
        description: Whether it is a screen_view.
      - name: is_conversion
        description: Whether conversion_events names it.
      - name: is_purchase
        description: Whether purchase_events names it.
      - name: is_unattended
        description: Whether it neither starts nor lengthens a session, as background_events and late server events do not.
      - name: is_bot_event
        description: Whether its source marks it, or bot_rules match it. Its session may be flagged for another event.
      - name: is_internal_event
        description: Whether internal_rules match it. Its session may be flagged for another event.
      - name: item_count
        description: The number of its items.
      - name: item_revenue_usd
        description: The revenue of its items in USD.
