models:
  - name: int_campaign_outcomes
    description: >-
      One row per day, source, medium, campaign, channel, currency and flag. It is fct_campaign_daily without spend.
    columns:
      - name: property_id
        description: '{{ doc("property_id") }}'
      - name: date_day
        description: The session's date, or the purchase's where it has no session.
      - name: source
        description: The source, in lower case and under its name in source_aliases.
      - name: medium
        description: The medium, in lower case.
      - name: campaign
        description: The campaign, in lower case. Google Ads' name for it where a gclid tells.
      - name: channel
        description: '{{ doc("channel") }}'
      - name: currency
        description: The currency of revenue.
      - name: is_bot
        description: '{{ doc("is_bot") }}'
      - name: is_internal
        description: '{{ doc("is_internal") }}'
      - name: sessions
        description: '{{ doc("sessions") }}'
      - name: transactions
        description: '{{ doc("transactions") }}'
      - name: revenue
        description: The revenue, in the row's currency.
      - name: revenue_usd
        description: '{{ doc("revenue_usd") }}'
      - name: revenue_base
        description: '{{ doc("revenue_base") }}'
      - name: first_revenue_base
        description: The revenue that first_weight credits to the campaign, in the reporting currency.
      - name: last_revenue_base
        description: The revenue that last_weight credits to the campaign, in the reporting currency.
      - name: linear_revenue_base
        description: The revenue that linear_weight credits to the campaign, in the reporting currency.
      - name: position_revenue_base
        description: The revenue that position_weight credits to the campaign, in the reporting currency.
      - name: time_decay_revenue_base
        description: The revenue that time_decay_weight credits to the campaign, in the reporting currency.
