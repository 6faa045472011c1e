models:
  - name: int_ga4__commerce_events
    description: One row per purchase or refund event, repeats included.
    columns:
      - name: event_key
        description: '{{ doc("event_key") }}'
        data_tests: [key: {name: unique_int_ga4__commerce_events_event_key}]
      - name: session_key
        description: '{{ doc("session_key") }}'
      - name: property_id
        description: '{{ doc("property_id") }}'
      - name: event_date
        description: '{{ doc("event_date") }}'
      - name: session_date
        description: '{{ doc("session_date") }}'
      - name: stream_id
        description: '{{ doc("stream_id") }}'
      - name: event_name
        description: '{{ doc("event_name") }}'
      - name: event_at
        description: '{{ doc("event_at") }}'
      - name: transaction_id
        description: '{{ doc("transaction_id") }}'
      - name: user_pseudo_id
        description: '{{ doc("user_pseudo_id") }}'
      - name: user_id
        description: '{{ doc("user_id") }}'
      - name: ga_session_id
        description: '{{ doc("ga_session_id") }}'
      - name: analytics_storage
        description: '{{ doc("analytics_storage") }}'
      - name: currency
        description: '{{ doc("currency") }}'
      - name: total_item_quantity
        description: '{{ doc("total_item_quantity") }}'
      - name: purchase_revenue
        description: '{{ doc("purchase_revenue") }}'
      - name: purchase_revenue_usd
        description: '{{ doc("purchase_revenue_usd") }}'
      - name: refund_value
        description: '{{ doc("refund_value") }}'
      - name: refund_value_usd
        description: '{{ doc("refund_value_usd") }}'
      - name: shipping_value
        description: '{{ doc("shipping_value") }}'
      - name: shipping_value_usd
        description: '{{ doc("shipping_value_usd") }}'
      - name: tax_value
        description: '{{ doc("tax_value") }}'
      - name: tax_value_usd
        description: '{{ doc("tax_value_usd") }}'
      - name: source
        description: '{{ doc("source") }}'
      - name: medium
        description: '{{ doc("medium") }}'
      - name: campaign
        description: '{{ doc("campaign") }}'
      - name: channel
        description: '{{ doc("channel") }}'
      - name: is_bot
        description: '{{ doc("is_bot") }}'
      - name: is_internal
        description: '{{ doc("is_internal") }}'
      - name: items
        description: '{{ doc("items") }}'
