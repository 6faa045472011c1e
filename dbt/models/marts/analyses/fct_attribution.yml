models:
  - name: fct_attribution
    description: >-
      One row per conversion and touch. Each of the five weights adds up to 1 over a conversion's rows. Add up
      the revenue of one model, such as linear_revenue_base: revenue_base and revenue_usd repeat on each touch.
    data_tests:
      - reconciles:
          name: attribution_matches_conversions
          arguments:
            to: ref('fct_conversions')
            to_date: event_date
            totals:
              - ["sum(first_weight)", "count(*)"]
              - ["sum(last_weight)", "count(*)"]
              - ["sum(linear_weight)", "count(*)"]
              - ["sum(position_weight)", "count(*)"]
              - ["sum(time_decay_weight)", "count(*)"]
    columns:
      - name: event_key
        data_type: string
        description: Key of the conversion in fct_conversions.
      - name: session_key
        data_type: string
        description: Key of the touch in fct_sessions. Null for a conversion with no touch.
      - name: user_key
        data_type: string
        description: Key of the user whose sessions are the touches. Null where no user is known.
      - name: property_id
        data_type: string
        description: '{{ doc("property_id") }}'
      - name: event_date
        data_type: date
        description: The conversion's date.
      - name: session_date
        data_type: date
        description: The touch's date.
      - name: event_name
        data_type: string
        description: The conversion's name.
      - name: touch_number
        data_type: int64
        description: The touch's place in the path, from 1 for the oldest.
      - name: touch_count
        data_type: int64
        description: The number of rows that the conversion has.
      - name: days_before
        data_type: float64
        description: Days from the start of the touch to the conversion.
      - name: source
        data_type: string
        description: '{{ doc("source") }}'
      - name: medium
        data_type: string
        description: '{{ doc("medium") }}'
      - name: campaign
        data_type: string
        description: '{{ doc("campaign") }}'
      - name: channel
        data_type: string
        description: The touch's own channel. `(no session)` for a conversion with no touch.
      - name: revenue_usd
        data_type: float64
        description: The whole conversion's revenue in USD. 0 for a repeat, and for what is no purchase.
      - name: revenue_base
        data_type: float64
        description: revenue_usd in the reporting currency. Never add it up without a weight.
      - name: first_weight
        data_type: float64
        description: 1 for the first touch.
      - name: first_revenue_base
        data_type: float64
        description: The touch's share of revenue_base by first_weight. It adds up.
      - name: last_weight
        data_type: float64
        description: 1 for the last touch.
      - name: last_revenue_base
        data_type: float64
        description: The touch's share of revenue_base by last_weight. It adds up.
      - name: linear_weight
        data_type: float64
        description: The same for each touch.
      - name: linear_revenue_base
        data_type: float64
        description: The touch's share of revenue_base by linear_weight. It adds up.
      - name: position_weight
        data_type: float64
        description: 0.4 for each end, and 0.2 shared by the middle. Two touches get 0.5 each.
      - name: position_revenue_base
        data_type: float64
        description: The touch's share of revenue_base by position_weight. It adds up.
      - name: time_decay_weight
        data_type: float64
        description: Halves with each attribution.half_life_days of the touch's age.
      - name: time_decay_revenue_base
        data_type: float64
        description: The touch's share of revenue_base by time_decay_weight. It adds up.
      - name: is_repeat
        data_type: boolean
        description: Whether the conversion is a repeated purchase, which fct_transactions leaves out.
      - name: is_bot
        data_type: boolean
        description: Whether the conversion is flagged as a bot's.
      - name: is_internal
        data_type: boolean
        description: Whether the conversion is flagged as internal.
