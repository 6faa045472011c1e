models:
  - name: stg_snowplow__arrivals
    description: One row per row of Snowplow's events, by the day it arrived.
    config:
      meta:
        erasure: {pipeline: ga4, user: user_id, device: user_pseudo_id}
    columns:
      - name: property_id
        description: '{{ doc("property_id") }}'
      - name: arrival_date
        description: The day, in UTC, of the partition or file rows that it came with.
      - name: event_id
        description: The id that the tracker gave the event.
      - name: copy_key
        description: The same for all copies of an event, and different for events that only share an id.
      - name: collected_timestamp
        description: When the collector received it, in microseconds. The first copy wins.
      - name: event_timestamp
        description: '{{ doc("event_timestamp") }}'
      - name: event_name
        description: '{{ doc("event_name") }}'
      - name: event_params
        description: The scalar fields of the event's own payload. Read them with the get_param macros.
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
      - name: session_number
        description: The number of the session on its device.
      - name: engagement_time_msec
        description: '{{ doc("engagement_time_msec") }}'
      - name: raw_location
        description: The page's URL, as sent.
      - name: raw_referrer
        description: The referrer's URL, as sent.
      - name: page_title
        description: '{{ doc("page_title") }}'
      - name: useragent
        description: The user agent.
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
      - name: event_value
        description: '{{ doc("event_value") }}'
      - name: items_json
        description: Its products, as a JSON array.
      - name: page_view_id
        description: The page view that the event belongs to.
      - name: heartbeat_number
        description: For a ping, the heartbeat since 1970 that it falls in.
      - name: first_heartbeat_msec
        description: What a ping counts for if it is its page view's first.
      - name: foreground_msec
        description: How long the screen view has been in the foreground so far, by its screen_summary.
      - name: screen_name
        description: '{{ doc("screen_name") }}'
      - name: has_internal_referrer
        description: Whether the pipeline found the referrer to be your own.
      - name: tagged_source
        description: The source that the pipeline found.
      - name: tagged_medium
        description: The medium that the pipeline found.
      - name: tagged_campaign
        description: The campaign that the pipeline found.
      - name: tagged_term
        description: The term that the pipeline found.
      - name: tagged_content
        description: The content that the pipeline found.
      - name: tagged_click
        description: The click id that the pipeline found, as a URL param.
      - name: is_marked_bot
        description: Whether the source marks it as a bot's.
      - name: device_category
        description: '{{ doc("device_category") }}'
      - name: operating_system
        description: '{{ doc("operating_system") }}'
      - name: browser
        description: '{{ doc("browser") }}'
      - name: device_language
        description: The device's language.
      - name: tax_value
        description: '{{ doc("tax_value") }}'
      - name: shipping_value
        description: '{{ doc("shipping_value") }}'
      - name: converted_event_value
        description: event_value in USD, where the pipeline converts to that.
      - name: converted_tax_value
        description: tax_value in USD, where the pipeline converts to that.
      - name: converted_shipping_value
        description: shipping_value in USD, where the pipeline converts to that.
      - name: order_item_json
        description: For a transaction_item, the item as a JSON object.
