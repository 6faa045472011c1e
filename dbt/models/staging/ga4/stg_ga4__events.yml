models:
  - name: stg_ga4__events
    description: One row per event, renamed, typed and deduplicated.
    config:
      meta:
        erasure: {pipeline: ga4, user: user_id, device: user_pseudo_id, counted_in: shard_excluded_rows}
    columns:
      - name: event_key
        description: '{{ doc("event_key") }}'
        data_tests: [key: {name: unique_stg_ga4__events_event_key}]
      - name: property_id
        description: '{{ doc("property_id") }}'
      - name: event_date
        description: '{{ doc("event_date") }}'
      - name: shard_kind
        description: "The shard that the row came from: daily, fresh or intraday."
      - name: event_name
        description: '{{ doc("event_name") }}'
      - name: event_timestamp
        description: '{{ doc("event_timestamp") }}'
        data_tests: [not_null]
      - name: event_at
        description: '{{ doc("event_at") }}'
      - name: batch_page_id
        description: '{{ doc("batch_page_id") }}'
      - name: batch_ordering_id
        description: '{{ doc("batch_ordering_id") }}'
      - name: batch_event_index
        description: '{{ doc("batch_event_index") }}'
      - name: engagement_time_msec
        description: '{{ doc("engagement_time_msec") }} Null if negative or over 24 hours.'
      - name: event_value
        description: '{{ doc("event_value") }}'
      - name: event_value_usd
        description: '{{ doc("event_value_usd") }}'
      - name: traffic_type
        description: '{{ doc("traffic_type") }}'
      - name: stream_id
        description: '{{ doc("stream_id") }}'
      - name: platform
        description: '{{ doc("platform") }}'
      - name: user_id
        description: '{{ doc("user_id") }}'
      - name: user_pseudo_id
        description: '{{ doc("user_pseudo_id") }}'
      - name: ga_session_id
        description: '{{ doc("ga_session_id") }}'
      - name: ga_session_number
        description: '{{ doc("ga_session_number") }}'
      - name: session_engaged
        description: '{{ doc("session_engaged") }}'
      - name: is_active_user
        description: Whether GA4 saw the user as active that day. Null before July 2023.
      - name: user_first_touch_at
        description: '{{ doc("user_first_touch_at") }}'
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
      - name: screen_class
        description: '{{ doc("screen_class") }}'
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
      - name: device_category
        description: '{{ doc("device_category") }}'
      - name: device_brand
        description: '{{ doc("device_brand") }}'
      - name: device_model
        description: '{{ doc("device_model") }}'
      - name: device_language
        description: '{{ doc("device_language") }}'
      - name: operating_system
        description: '{{ doc("operating_system") }}'
      - name: operating_system_version
        description: The operating system's version.
      - name: browser
        description: '{{ doc("browser") }}'
      - name: browser_version
        description: '{{ doc("browser_version") }}'
      - name: continent
        description: The continent, by IP address.
      - name: country
        description: '{{ doc("country") }}'
      - name: region
        description: '{{ doc("region") }}'
      - name: city
        description: '{{ doc("city") }}'
      - name: app_id
        description: The app's package name or bundle id.
      - name: app_version
        description: '{{ doc("app_version") }}'
      - name: app_install_source
        description: The store that installed the app.
      - name: analytics_storage
        description: '{{ doc("analytics_storage") }}'
      - name: ads_storage
        description: "Consent to ad storage: Yes, No or Unset."
      - name: uses_transient_token
        description: Whether measurement ran on a transient token in place of a cookie.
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
      - name: event_params
        description: '{{ doc("event_params") }}'
      - name: user_properties
        description: '{{ doc("user_properties") }}'
      - name: items
        description: '{{ doc("items") }}'
      - name: copy_key
        description: The key that the event would have with its items sorted, where that differs. Copies are found by it.
      - name: referrer_hostname
        description: '{{ doc("referrer_hostname") }}'
      - name: is_after_session
        description: '{{ doc("is_after_session") }}'
      - name: source_copies
        description: How many rows of the shard were this event. All but one were dropped.
      - name: shard_rows
        description: How many rows the event's shard held when it was read.
      - name: shard_excluded_rows
        description: How many of them were left out, by exclude_events and exclude_hostnames, as set aside or as erased.
      - name: shard_set_aside_rows
        description: How many of those were set aside for having no timestamp.
