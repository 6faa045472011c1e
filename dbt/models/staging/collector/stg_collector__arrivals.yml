models:
  - name: stg_collector__arrivals
    description: One row per row of a collector's source, by the day it arrived.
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
      - name: screen_name
        description: '{{ doc("screen_name") }}'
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
