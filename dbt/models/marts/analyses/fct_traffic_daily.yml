models:
  - name: fct_traffic_daily
    description: >-
      One row per day, last non-direct channel, landing host and page, device and country. Every measure adds up.
      Revenue outside any session has the channel `(no session)`.
    data_tests:
      - reconciles:
          name: traffic_matches_sessions
          arguments:
            to: ref('fct_sessions')
            to_date: session_date
            totals:
              - ["sum(sessions)", "count(*)"]
              - ["sum(if(sessions > 0, revenue_usd, 0))", "sum(revenue_usd)"]
              - ["sum(if(sessions > 0, revenue_base, 0))", "sum(revenue_base)"]
    columns:
      - name: property_id
        data_type: string
        description: '{{ doc("property_id") }}'
      - name: date_day
        data_type: date
        description: The session's date; the transaction's where it has no session.
      - name: last_non_direct_channel
        data_type: string
        description: '{{ doc("last_non_direct_channel") }}'
      - name: landing_hostname
        data_type: string
        description: '{{ doc("landing_hostname") }}'
      - name: landing_page
        data_type: string
        description: '{{ doc("landing_page") }}'
      - name: device_category
        data_type: string
        description: '{{ doc("device_category") }}'
      - name: country
        data_type: string
        description: '{{ doc("country") }}'
      - name: is_bot
        data_type: boolean
        description: '{{ doc("is_bot") }}'
      - name: is_internal
        data_type: boolean
        description: '{{ doc("is_internal") }}'
      - name: sessions
        data_type: int64
        description: '{{ doc("sessions") }}'
      - name: engaged_sessions
        data_type: int64
        description: '{{ doc("engaged_sessions") }}'
      - name: new_user_sessions
        data_type: int64
        description: The number of sessions that were a device's first.
      - name: pageviews
        data_type: int64
        description: '{{ doc("pageviews") }}'
      - name: conversions
        data_type: int64
        description: '{{ doc("conversions") }}'
      - name: transactions
        data_type: int64
        description: '{{ doc("transactions") }}'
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
