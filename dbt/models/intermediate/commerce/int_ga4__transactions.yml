models:
  - name: int_ga4__transactions
    description: One row per purchase or refund event, saying whether it is a repeat.
    columns:
      - name: event_key
        description: '{{ doc("event_key") }}'
      - name: session_key
        description: '{{ doc("session_key") }}'
      - name: property_id
        description: '{{ doc("property_id") }}'
      - name: event_date
        description: '{{ doc("event_date") }}'
      - name: transaction_id
        description: '{{ doc("transaction_id") }}'
      - name: transaction_type
        description: '{{ doc("transaction_type") }}'
      - name: is_repeat
        description: Whether it is a purchase whose id was last seen within repeat_days, or a store's event that the app sent too.
      - name: has_other_amount
        description: Whether it is a repeat with another amount than the copy before it.
      - name: revenue_usd
        description: The USD amount that a purchase records, also a repeat. The marts take theirs from int_amounts.
      - name: refund_usd
        description: The same of a refund.
