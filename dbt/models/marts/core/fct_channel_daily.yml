models:
  - name: fct_channel_daily
    description: One row per property, day and channel, for dashboards.
    columns:
      - name: channel_day_key
        data_type: string
        description: "Key: a hash of property, date and channel."
        data_tests: [key: {name: unique_fct_channel_daily_channel_day_key, arguments: {filled: [channel]}}]
      - name: property_id
        data_type: string
        description: '{{ doc("property_id") }}'
      - name: date_day
        data_type: date
        description: The session's date; the transaction's where it has no session.
      - name: channel
        data_type: string
        description: '{{ doc("channel") }}'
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
      - name: revenue_base
        data_type: float64
        description: '{{ doc("revenue_base") }}'
      - name: refund_usd
        data_type: float64
        description: '{{ doc("refund_usd") }}'
      - name: refund_base
        data_type: float64
        description: '{{ doc("refund_base") }}'
      - name: bot_revenue_usd
        data_type: float64
        description: '{{ doc("bot_revenue_usd") }}'
      - name: bot_revenue_base
        data_type: float64
        description: bot_revenue_usd in the reporting currency.
      - name: internal_revenue_usd
        data_type: float64
        description: '{{ doc("internal_revenue_usd") }}'
      - name: internal_revenue_base
        data_type: float64
        description: internal_revenue_usd in the reporting currency.
      - name: flagged_sessions
        data_type: int64
        description: The part of sessions that is a bot's or internal. Subtract it for the rest.
      - name: flagged_engaged_sessions
        data_type: int64
        description: The part of engaged_sessions that is a bot's or internal. Subtract it for the rest.
      - name: flagged_new_user_sessions
        data_type: int64
        description: The part of new_user_sessions that is a bot's or internal. Subtract it for the rest.
      - name: flagged_pageviews
        data_type: int64
        description: The part of pageviews that is a bot's or internal. Subtract it for the rest.
      - name: flagged_conversions
        data_type: int64
        description: The part of conversions that is a bot's or internal. Subtract it for the rest.
      - name: flagged_transactions
        data_type: int64
        description: The part of transactions that is a bot's or internal. Subtract it for the rest.
      - name: flagged_revenue_usd
        data_type: float64
        description: The part of revenue_usd that is a bot's or internal. Subtract it for the rest.
      - name: flagged_revenue_base
        data_type: float64
        description: flagged_revenue_usd in the reporting currency.
      - name: flagged_refund_usd
        data_type: float64
        description: The part of refund_usd that is a bot's or internal. Subtract it for the rest.
      - name: flagged_refund_base
        data_type: float64
        description: flagged_refund_usd in the reporting currency.
