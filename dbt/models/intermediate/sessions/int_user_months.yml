models:
  - name: int_user_months
    description: One row per user, device, month and flag, which dim_users adds up.
    columns:
      - name: user_key
        description: '{{ doc("user_key") }}'
      - name: property_id
        description: '{{ doc("property_id") }}'
      - name: activity_month
        description: The first day of the month.
      - name: user_id
        description: '{{ doc("user_id") }}'
      - name: user_pseudo_id
        description: '{{ doc("user_pseudo_id") }}'
      - name: first_seen_date
        description: The date of the month's first session or transaction on this device.
      - name: last_seen_date
        description: The date of its latest.
      - name: first_seen_at
        description: The time of its first, in UTC.
      - name: user_first_touch_at
        description: '{{ doc("user_first_touch_at") }}'
      - name: first_source
        description: The source of the user's first session of the month, on any device.
      - name: first_medium
        description: The medium of the user's first session of the month, on any device.
      - name: first_campaign
        description: The campaign of the user's first session of the month, on any device.
      - name: first_channel
        description: The channel of the user's first session of the month, on any device.
      - name: first_user_source
        description: '{{ doc("first_user_source") }}'
      - name: first_user_medium
        description: '{{ doc("first_user_medium") }}'
      - name: first_user_campaign
        description: '{{ doc("first_user_campaign") }}'
      - name: follows_a_session
        description: Whether GA4 had counted a session before that one.
      - name: sessions
        description: '{{ doc("sessions") }}'
      - name: engaged_sessions
        description: '{{ doc("engaged_sessions") }}'
      - name: pageviews
        description: '{{ doc("pageviews") }}'
      - name: conversions
        description: '{{ doc("conversions") }}'
      - name: transactions
        description: '{{ doc("transactions") }}'
      - name: revenue_usd
        description: '{{ doc("revenue_usd") }}'
      - name: refund_usd
        description: '{{ doc("refund_usd") }}'
      - name: revenue_base
        description: '{{ doc("revenue_base") }}'
      - name: refund_base
        description: '{{ doc("refund_base") }}'
      - name: is_bot
        description: '{{ doc("is_bot") }}'
      - name: is_internal
        description: '{{ doc("is_internal") }}'
