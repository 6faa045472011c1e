models:
  - name: int_ga4__session_days
    description: One row per session and date, with the whole session's columns, for events to look up.
    columns:
      - name: event_date
        description: '{{ doc("event_date") }}'
      - name: visit_id
        description: '{{ doc("visit_id") }}'
      - name: first_timestamp
        description: '{{ doc("first_timestamp") }}'
      - name: last_timestamp
        description: '{{ doc("last_timestamp") }}'
      - name: earlier_events
        description: '{{ doc("earlier_events") }}'
      - name: earlier_page_views
        description: '{{ doc("earlier_page_views") }}'
      - name: earlier_screen_views
        description: '{{ doc("earlier_screen_views") }}'
      - name: previous_timestamp
        description: '{{ doc("previous_timestamp") }}'
      - name: next_page_view_timestamp
        description: '{{ doc("next_page_view_timestamp") }}'
      - name: next_screen_view_timestamp
        description: '{{ doc("next_screen_view_timestamp") }}'
      - name: session_key
        description: '{{ doc("session_key") }}'
      - name: property_id
        description: '{{ doc("property_id") }}'
      - name: session_date
        description: '{{ doc("session_date") }}'
      - name: last_event_date
        description: '{{ doc("last_event_date") }}'
      - name: stream_id
        description: '{{ doc("stream_id") }}'
      - name: user_pseudo_id
        description: '{{ doc("user_pseudo_id") }}'
      - name: ga_session_id
        description: '{{ doc("ga_session_id") }}'
      - name: tracker_session_id
        description: '{{ doc("tracker_session_id") }}'
      - name: ga_session_number
        description: '{{ doc("ga_session_number") }}'
      - name: user_id
        description: '{{ doc("user_id") }}'
      - name: first_user_id
        description: '{{ doc("first_user_id") }}'
      - name: session_started_at
        description: '{{ doc("session_started_at") }}'
      - name: duration_seconds
        description: '{{ doc("duration_seconds") }}'
      - name: events
        description: '{{ doc("events") }}'
      - name: pageviews
        description: '{{ doc("pageviews") }}'
      - name: screen_views
        description: '{{ doc("screen_views") }}'
      - name: conversions
        description: '{{ doc("conversions") }}'
      - name: engagement_time_msec
        description: '{{ doc("engagement_time_msec") }}'
      - name: gross_revenue_usd
        description: '{{ doc("gross_revenue_usd") }}'
      - name: landing_hostname
        description: '{{ doc("landing_hostname") }}'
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
      - name: user_first_touch_at
        description: '{{ doc("user_first_touch_at") }}'
      - name: first_user_source
        description: '{{ doc("first_user_source") }}'
      - name: first_user_medium
        description: '{{ doc("first_user_medium") }}'
      - name: first_user_campaign
        description: '{{ doc("first_user_campaign") }}'
      - name: has_session_start
        description: '{{ doc("has_session_start") }}'
      - name: has_view_item
        description: '{{ doc("has_view_item") }}'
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
