models:
  - name: dim_users
    description: One row per person, or per device whose sessions are stitched to nobody.
    config: {meta: {may_be_view: true}}
    columns:
      - name: user_key
        data_type: string
        description: '{{ doc("user_key") }}'
      - name: property_id
        data_type: string
        description: '{{ doc("property_id") }}'
      - name: user_type
        data_type: string
        description: person, device, or unknown for revenue with neither.
      - name: user_id
        data_type: string
        description: '{{ doc("user_id") }}'
      - name: user_pseudo_id
        data_type: string
        description: '{{ doc("user_pseudo_id") }}'
      - name: devices
        data_type: int64
        description: The number of devices that the user was seen on.
      - name: first_seen_date
        data_type: date
        description: The date of the user's first session or transaction.
      - name: last_seen_date
        data_type: date
        description: The date of the user's latest session or transaction.
      - name: first_seen_at
        data_type: timestamp
        description: When the user was first seen, in UTC.
      - name: first_source
        data_type: string
        description: The source of the user's first session.
      - name: first_medium
        data_type: string
        description: The medium of the user's first session.
      - name: first_campaign
        data_type: string
        description: The campaign of the user's first session.
      - name: first_channel
        data_type: string
        description: The channel of the user's first session.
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
      - name: predates_history
        data_type: boolean
        description: Whether GA4 had counted a session before the user's first one here, so that the user was not new then.
      - name: sessions
        data_type: int64
        description: '{{ doc("sessions") }}'
      - name: engaged_sessions
        data_type: int64
        description: '{{ doc("engaged_sessions") }}'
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
      - name: is_bot
        data_type: boolean
        description: '{{ doc("is_bot") }}'
      - name: is_internal
        data_type: boolean
        description: '{{ doc("is_internal") }}'
