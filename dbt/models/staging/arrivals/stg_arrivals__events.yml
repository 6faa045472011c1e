models:
  - name: stg_arrivals__events
    description: One row per row that arrived in a format other than GA4, on its event's date. Events have no `left_out`.
    columns:
      - name: event_key
        description: '{{ doc("event_key") }}'
        data_tests:
          - key: {name: unique_stg_arrivals__events_event_key, config: {where: left_out is null}}
      - name: property_id
        description: '{{ doc("property_id") }}'
      - name: event_date
        description: '{{ doc("event_date") }}'
      - name: arrival_date
        description: The day, in UTC, of the partition or file rows that it came with.
      - name: left_out
        description: "Null for an event. Otherwise duplicate or excluded, or why it is set aside on its arrival day: too_late, too_early or no_time."
      - name: event_id
        description: The id that the tracker gave the event.
      - name: event_name
        description: '{{ doc("event_name") }}'
      - name: event_timestamp
        description: '{{ doc("event_timestamp") }}'
      - name: event_at
        description: '{{ doc("event_at") }}'
      - name: engagement_time_msec
        description: '{{ doc("engagement_time_msec") }}'
      - name: event_value
        description: '{{ doc("event_value") }}'
      - name: event_value_usd
        description: '{{ doc("event_value_usd") }}'
      - name: traffic_type
        description: The `traffic_type` param.
      - name: stream_id
        description: '{{ doc("stream_id") }}'
      - name: platform
        description: '{{ doc("platform") }}'
      - name: user_id
        description: '{{ doc("user_id") }}'
      - name: user_pseudo_id
        description: '{{ doc("user_pseudo_id") }}'
      - name: tracker_session_id
        description: '{{ doc("tracker_session_id") }}'
      - name: ga_session_number
        description: '{{ doc("ga_session_number") }}'
      - name: session_gap_seconds
        description: '{{ doc("session_gap_seconds") }}'
      - name: page_view_id
        description: The page view that the event belongs to.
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
        description: The source that the pipeline found, else the one in the URL.
      - name: utm_medium
        description: The medium that the pipeline found, else the one in the URL.
      - name: utm_campaign
        description: The campaign that the pipeline found, else the one in the URL.
      - name: utm_term
        description: The term that the pipeline found, else the one in the URL.
      - name: utm_content
        description: The content that the pipeline found, else the one in the URL.
      - name: click_id_param
        description: '{{ doc("click_id_param") }}'
      - name: gclid
        description: The id of the Google Ads click.
      - name: referrer_hostname
        description: The referrer's host. Null for one that the pipeline found to be your own.
      - name: is_marked_bot
        description: '{{ doc("is_marked_bot") }}'
      - name: device_category
        description: '{{ doc("device_category") }}'
      - name: operating_system
        description: '{{ doc("operating_system") }}'
      - name: browser
        description: '{{ doc("browser") }}'
      - name: device_language
        description: '{{ doc("device_language") }}'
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
      - name: event_params
        description: The scalar fields of the event's own payload. Read them with the get_param macros.
      - name: user_properties
        description: Always empty.
      - name: items
        description: '{{ doc("items") }}'
