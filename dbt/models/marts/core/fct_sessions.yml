models:
  - name: fct_sessions
    description: One row per session, with its attribution, user, engagement and net revenue.
    columns:
      - name: session_key
        data_type: string
        description: '{{ doc("session_key") }}'
        data_tests: [key: {name: unique_fct_sessions_session_key, arguments: {filled: [channel]}}]
      - name: user_key
        data_type: string
        description: '{{ doc("user_key") }}'
      - name: property_id
        data_type: string
        description: '{{ doc("property_id") }}'
      - name: session_date
        data_type: date
        description: '{{ doc("session_date") }}'
      - name: last_event_date
        data_type: date
        description: '{{ doc("last_event_date") }}'
      - name: stream_id
        data_type: string
        description: '{{ doc("stream_id") }}'
      - name: user_pseudo_id
        data_type: string
        description: '{{ doc("user_pseudo_id") }}'
      - name: ga_session_id
        data_type: int64
        description: '{{ doc("ga_session_id") }}'
      - name: tracker_session_id
        data_type: string
        description: '{{ doc("tracker_session_id") }}'
      - name: ga_session_number
        data_type: int64
        description: '{{ doc("ga_session_number") }}'
      - name: user_id
        data_type: string
        description: '{{ doc("user_id") }}'
      - name: stitched_user_id
        data_type: string
        description: '{{ doc("stitched_user_id") }}'
      - name: stitched_by
        data_type: string
        description: '{{ doc("stitched_by") }}'
      - name: source
        data_type: string
        description: '{{ doc("source") }}'
      - name: medium
        data_type: string
        description: '{{ doc("medium") }}'
      - name: campaign
        data_type: string
        description: '{{ doc("campaign") }}'
      - name: term
        data_type: string
        description: '{{ doc("term") }}'
      - name: content
        data_type: string
        description: '{{ doc("content") }}'
      - name: channel
        data_type: string
        description: '{{ doc("channel") }}'
      - name: last_non_direct_source
        data_type: string
        description: '{{ doc("last_non_direct_source") }}'
      - name: last_non_direct_medium
        data_type: string
        description: '{{ doc("last_non_direct_medium") }}'
      - name: last_non_direct_campaign
        data_type: string
        description: '{{ doc("last_non_direct_campaign") }}'
      - name: last_non_direct_channel
        data_type: string
        description: '{{ doc("last_non_direct_channel") }}'
      - name: last_click_source
        data_type: string
        description: '{{ doc("last_click_source") }}'
      - name: last_click_medium
        data_type: string
        description: '{{ doc("last_click_medium") }}'
      - name: last_click_campaign
        data_type: string
        description: '{{ doc("last_click_campaign") }}'
      - name: last_click_channel
        data_type: string
        description: '{{ doc("last_click_channel") }}'
      - name: user_first_touch_at
        data_type: timestamp
        description: '{{ doc("user_first_touch_at") }}'
      - name: first_user_source
        data_type: string
        description: '{{ doc("first_user_source") }}'
      - name: first_user_medium
        data_type: string
        description: '{{ doc("first_user_medium") }}'
      - name: first_user_campaign
        data_type: string
        description: '{{ doc("first_user_campaign") }}'
      - name: session_started_at
        data_type: timestamp
        description: '{{ doc("session_started_at") }}'
      - name: duration_seconds
        data_type: float64
        description: '{{ doc("duration_seconds") }}'
      - name: engagement_time_msec
        data_type: int64
        description: '{{ doc("engagement_time_msec") }}'
      - name: events
        data_type: int64
        description: '{{ doc("events") }}'
      - name: pageviews
        data_type: int64
        description: '{{ doc("pageviews") }}'
      - name: screen_views
        data_type: int64
        description: '{{ doc("screen_views") }}'
      - name: landing_hostname
        data_type: string
        description: '{{ doc("landing_hostname") }}'
      - name: landing_page
        data_type: string
        description: '{{ doc("landing_page") }}'
      - name: landing_page_url
        data_type: string
        description: '{{ doc("landing_page_url") }}'
      - name: exit_page
        data_type: string
        description: '{{ doc("exit_page") }}'
      - name: exit_page_url
        data_type: string
        description: '{{ doc("exit_page_url") }}'
      - name: landing_screen
        data_type: string
        description: '{{ doc("landing_screen") }}'
      - name: exit_screen
        data_type: string
        description: '{{ doc("exit_screen") }}'
      - name: is_engaged
        data_type: boolean
        description: '{{ doc("is_engaged") }}'
      - name: is_new_user
        data_type: boolean
        description: '{{ doc("is_new_user") }}'
      - name: is_cut
        data_type: boolean
        description: '{{ doc("is_cut") }}'
      - name: is_bot
        data_type: boolean
        description: '{{ doc("is_bot") }}'
      - name: is_internal
        data_type: boolean
        description: '{{ doc("is_internal") }}'
      - name: has_session_start
        data_type: boolean
        description: '{{ doc("has_session_start") }}'
      - name: has_view_item
        data_type: boolean
        description: '{{ doc("has_view_item") }}'
      - name: has_purchase
        data_type: boolean
        description: '{{ doc("has_purchase") }}'
      - name: has_add_to_cart
        data_type: boolean
        description: '{{ doc("has_add_to_cart") }}'
      - name: has_begin_checkout
        data_type: boolean
        description: '{{ doc("has_begin_checkout") }}'
      - name: has_sign_up
        data_type: boolean
        description: '{{ doc("has_sign_up") }}'
      - name: has_generate_lead
        data_type: boolean
        description: '{{ doc("has_generate_lead") }}'
      - name: conversions
        data_type: int64
        description: '{{ doc("conversions") }}'
      - name: transactions
        data_type: int64
        description: '{{ doc("transactions") }}'
      - name: gross_revenue_usd
        data_type: float64
        description: '{{ doc("gross_revenue_usd") }}'
      - name: gross_revenue_base
        data_type: float64
        description: gross_revenue_usd in the reporting currency.
      - name: revenue_usd
        data_type: float64
        description: '{{ doc("revenue_usd") }}'
      - name: revenue_base
        data_type: float64
        description: '{{ doc("revenue_base") }}'
      - name: refund_usd
        data_type: float64
        description: '{{ doc("refund_usd") }}'
      - name: refund_base
        data_type: float64
        description: '{{ doc("refund_base") }}'
      - name: platform
        data_type: string
        description: '{{ doc("platform") }}'
      - name: device_category
        data_type: string
        description: '{{ doc("device_category") }}'
      - name: operating_system
        data_type: string
        description: '{{ doc("operating_system") }}'
      - name: browser
        data_type: string
        description: '{{ doc("browser") }}'
      - name: country
        data_type: string
        description: '{{ doc("country") }}'
      - name: region
        data_type: string
        description: '{{ doc("region") }}'
      - name: city
        data_type: string
        description: '{{ doc("city") }}'
      - name: app_version
        data_type: string
        description: '{{ doc("app_version") }}'
