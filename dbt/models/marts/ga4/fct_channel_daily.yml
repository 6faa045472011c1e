models:
  - name: fct_channel_daily
    description: One row per property, day and channel, for dashboards.
    columns:
      - name: channel_day_key
        data_type: string
        description: "Key: a hash of property, date and channel."
        data_tests: [unique, not_null]
      - name: property_id
        data_type: string
        description: '{{ doc("property_id") }}'
      - name: date_day
        data_type: date
        description: The session's date; the transaction's where it has no session.
      - name: channel
        data_type: string
        description: '{{ doc("channel") }}'
        data_tests: [not_null]
      - name: sessions
        data_type: int64
        description: '{{ doc("sessions") }}'
      - name: engaged_sessions
        data_type: int64
        description: '{{ doc("engaged_sessions") }}'
      - name: new_user_sessions
        data_type: int64
        description: The number of sessions that were a device's first.
      - name: bot_sessions
        data_type: int64
        description: How many of the sessions are flagged as bots.
      - name: internal_sessions
        data_type: int64
        description: How many of the sessions are flagged as internal.
      - name: users
        data_type: int64
        description: Distinct users on this day and channel. Do not add it up.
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
      - name: refund_usd
        data_type: float64
        description: '{{ doc("refund_usd") }}'
