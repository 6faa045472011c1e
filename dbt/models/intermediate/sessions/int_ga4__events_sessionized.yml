models:
  - name: int_ga4__events_sessionized
    description: One row per event, with its session's context. Events with no session stay.
    columns:
      - name: event_key
        description: '{{ doc("event_key") }}'
      - name: session_key
        description: '{{ doc("session_key") }}'
      - name: property_id
        description: '{{ doc("property_id") }}'
      - name: event_date
        description: '{{ doc("event_date") }}'
      - name: session_date
        description: '{{ doc("session_date") }}'
      - name: stream_id
        description: '{{ doc("stream_id") }}'
      - name: user_pseudo_id
        description: '{{ doc("user_pseudo_id") }}'
      - name: ga_session_id
        description: '{{ doc("ga_session_id") }}'
      - name: user_id
        description: '{{ doc("user_id") }}'
      - name: event_name
        description: '{{ doc("event_name") }}'
      - name: event_timestamp
        description: '{{ doc("event_timestamp") }}'
      - name: event_at
        description: '{{ doc("event_at") }}'
      - name: page_location
        description: '{{ doc("page_location") }}'
      - name: page_path
        description: '{{ doc("page_path") }}'
      - name: page_title
        description: '{{ doc("page_title") }}'
      - name: page_referrer
        description: '{{ doc("page_referrer") }}'
      - name: screen_name
        description: '{{ doc("screen_name") }}'
      - name: screen_class
        description: '{{ doc("screen_class") }}'
      - name: event_value
        description: '{{ doc("event_value") }}'
      - name: event_value_usd
        description: '{{ doc("event_value_usd") }}'
      - name: is_conversion
        description: Whether conversion_events names the event.
      - name: item_count
        description: The number of item rows of the event.
      - name: item_revenue_usd
        description: '{{ doc("item_revenue_usd") }}'
      - name: event_sequence_number
        description: The event's position in its session, from 1.
      - name: is_first_event
        description: Whether the event is its session's first.
      - name: is_last_event
        description: Whether the event is its session's last.
      - name: seconds_since_previous_event
        description: Seconds since the session's previous event. Null for the first.
      - name: view_number
        description: '{{ doc("view_number") }}'
      - name: seconds_to_next_view
        description: Seconds to the session's next view of the same kind. Null for the last.
      - name: session_user_id
        description: The latest user id that the session showed.
      - name: session_first_user_id
        description: The first user id that the session showed.
      - name: ga_session_number
        description: '{{ doc("ga_session_number") }}'
      - name: session_started_at
        description: '{{ doc("session_started_at") }}'
      - name: session_duration_seconds
        description: Seconds from the session's earliest event to its latest.
      - name: session_events
        description: The number of events in the session.
      - name: session_pageviews
        description: The number of page views in the session.
      - name: session_screen_views
        description: The number of screen views in the session.
      - name: session_conversions
        description: The number of conversion events in the session.
      - name: session_engagement_time_msec
        description: The session's milliseconds in the foreground.
      - name: session_gross_revenue_usd
        description: USD revenue of all the session's purchase events, repeats included.
      - name: landing_page
        description: '{{ doc("landing_page") }}'
      - name: landing_page_url
        description: '{{ doc("landing_page_url") }}'
      - name: exit_page
        description: '{{ doc("exit_page") }}'
      - name: exit_page_url
        description: '{{ doc("exit_page_url") }}'
      - name: landing_screen
        description: '{{ doc("landing_screen") }}'
      - name: exit_screen
        description: '{{ doc("exit_screen") }}'
      - name: source
        description: '{{ doc("source") }}'
      - name: medium
        description: '{{ doc("medium") }}'
      - name: campaign
        description: '{{ doc("campaign") }}'
      - name: term
        description: '{{ doc("term") }}'
      - name: content
        description: '{{ doc("content") }}'
      - name: channel
        description: '{{ doc("channel") }}'
      - name: last_click_source
        description: '{{ doc("last_click_source") }}'
      - name: last_click_medium
        description: '{{ doc("last_click_medium") }}'
      - name: last_click_campaign
        description: '{{ doc("last_click_campaign") }}'
      - name: last_click_channel
        description: '{{ doc("last_click_channel") }}'
      - name: has_session_start
        description: '{{ doc("has_session_start") }}'
      - name: has_purchase
        description: '{{ doc("has_purchase") }}'
      - name: has_add_to_cart
        description: '{{ doc("has_add_to_cart") }}'
      - name: has_begin_checkout
        description: '{{ doc("has_begin_checkout") }}'
      - name: has_sign_up
        description: '{{ doc("has_sign_up") }}'
      - name: has_generate_lead
        description: '{{ doc("has_generate_lead") }}'
      - name: is_engaged
        description: '{{ doc("is_engaged") }}'
      - name: is_new_user
        description: '{{ doc("is_new_user") }}'
      - name: is_cut
        description: '{{ doc("is_cut") }}'
      - name: is_bot
        description: '{{ doc("is_bot") }}'
      - name: is_internal
        description: '{{ doc("is_internal") }}'
      - name: platform
        description: '{{ doc("platform") }}'
      - name: device_category
        description: '{{ doc("device_category") }}'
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
      - name: app_version
        description: '{{ doc("app_version") }}'
