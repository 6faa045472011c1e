models:
  - name: int_amounts
    description: >-
      One row per purchase or refund event, repeats included, with its amount in each currency. Null where it is unknown.
    columns:
      - name: event_key
        description: '{{ doc("event_key") }}'
      - name: session_key
        description: '{{ doc("session_key") }}'
      - name: property_id
        description: '{{ doc("property_id") }}'
      - name: event_date
        description: '{{ doc("event_date") }}'
      - name: is_refund
        description: Whether it is a refund.
      - name: currency_code
        description: The event's currency, or the reporting currency where it names none.
      - name: currency_rate
        description: What one unit of that currency is worth in the reporting currency, by ga4.rates.
      - name: usd_rate
        description: The same for one US dollar, else as the day's orders show it.
      - name: revenue
        description: The purchase's amount in its own currency. 0 for a refund.
      - name: refund
        description: The refund's amount in its own currency, never negative. 0 for a purchase.
      - name: revenue_usd
        description: revenue in USD.
      - name: refund_usd
        description: refund in USD.
      - name: revenue_base
        description: revenue in the reporting currency.
      - name: refund_base
        description: refund in the reporting currency.
