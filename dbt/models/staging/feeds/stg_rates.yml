models:
  - name: stg_rates
    description: >-
      One row per day with events or spend, and currency, from ga4.rates.
    columns:
      - name: property_id
        description: '{{ doc("property_id") }}'
      - name: rate_date
        description: The day on which the rate is in force. It may have been quoted up to max_age_days earlier.
      - name: currency
        description: Any currency but the reporting one.
      - name: to_currency
        description: The reporting currency when the day was loaded. An expired day may have an earlier one.
      - name: rate
        description: What one unit of currency is worth in to_currency.
