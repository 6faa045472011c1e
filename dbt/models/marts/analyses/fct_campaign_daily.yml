models:
  - name: fct_campaign_daily
    description: >-
      One row per day, source, medium, campaign, channel, currency and flag. Add up cost and revenue only within
      one currency. Every other measure adds up freely.
    data_tests:
      - reconciles:
          name: campaigns_match_sessions
          arguments:
            to: ref('fct_sessions')
            to_date: session_date
            totals:
              - ["sum(sessions)", "count(*)"]
    columns:
      - name: property_id
        data_type: string
        description: '{{ doc("property_id") }}'
      - name: date_day
        data_type: date
        description: The date of the spend or of the session; the purchase's where it has no session.
      - name: source
        data_type: string
        description: The source of the spend, or of the session's own touch, in lower case and under its name in source_aliases.
      - name: medium
        data_type: string
        description: The medium, in lower case.
      - name: campaign
        data_type: string
        description: The campaign, likewise. Google Ads' name for it where a gclid tells.
      - name: channel
        data_type: string
        description: The channel of the sessions. Spend has that of its sessions, else the one that the rules give it.
      - name: currency
        data_type: string
        description: The currency of cost and revenue. Sessions and attributed revenue are on the row of the reporting currency.
      - name: is_bot
        data_type: boolean
        description: Whether the sessions are flagged as bots. False for spend.
      - name: is_internal
        data_type: boolean
        description: Whether the sessions are flagged as internal. False for spend.
      - name: cost
        data_type: float64
        description: The spend, in the row's currency. Null where none is known.
      - name: cost_base
        data_type: float64
        description: The spend in the reporting currency. Null where none is known, or no rate.
      - name: unmatched_cost_base
        data_type: float64
        description: The part of cost_base whose campaign had no session on that day or the 7 before.
      - name: clicks
        data_type: int64
        description: The clicks that the ad platform reports.
      - name: impressions
        data_type: int64
        description: The impressions that the ad platform reports.
      - name: sessions
        data_type: int64
        description: '{{ doc("sessions") }}'
      - name: transactions
        data_type: int64
        description: '{{ doc("transactions") }}'
      - name: revenue
        data_type: float64
        description: The revenue of those purchases, in the row's currency.
      - name: revenue_usd
        data_type: float64
        description: '{{ doc("revenue_usd") }}'
      - name: revenue_base
        data_type: float64
        description: '{{ doc("revenue_base") }}'
      - name: first_revenue_base
        data_type: float64
        description: The revenue of the day's orders that first_weight of fct_attribution credits to the campaign, in the reporting currency.
      - name: last_revenue_base
        data_type: float64
        description: The revenue of the day's orders that last_weight of fct_attribution credits to the campaign, in the reporting currency.
      - name: linear_revenue_base
        data_type: float64
        description: The revenue of the day's orders that linear_weight of fct_attribution credits to the campaign, in the reporting currency.
      - name: position_revenue_base
        data_type: float64
        description: The revenue of the day's orders that position_weight of fct_attribution credits to the campaign, in the reporting currency.
      - name: time_decay_revenue_base
        data_type: float64
        description: The revenue of the day's orders that time_decay_weight of fct_attribution credits to the campaign, in the reporting currency.
