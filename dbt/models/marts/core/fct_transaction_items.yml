models:
  - name: fct_transaction_items
    description: One row per item of a transaction.
    columns:
      - name: event_item_key
        data_type: string
        description: '{{ doc("event_item_key") }}'
        data_tests: [key: {name: unique_fct_transaction_items_event_item_key}]
      - name: event_key
        data_type: string
        description: '{{ doc("event_key") }}'
      - name: transaction_id
        data_type: string
        description: '{{ doc("transaction_id") }}'
      - name: session_key
        data_type: string
        description: '{{ doc("session_key") }}'
      - name: property_id
        data_type: string
        description: '{{ doc("property_id") }}'
      - name: transaction_date
        data_type: date
        description: '{{ doc("transaction_date") }}'
      - name: transaction_type
        data_type: string
        description: '{{ doc("transaction_type") }}'
      - name: currency
        data_type: string
        description: '{{ doc("currency") }}'
      - name: item_number
        data_type: int64
        description: '{{ doc("item_number") }}'
      - name: item_id
        data_type: string
        description: '{{ doc("item_id") }}'
      - name: item_name
        data_type: string
        description: '{{ doc("item_name") }}'
      - name: item_brand
        data_type: string
        description: '{{ doc("item_brand") }}'
      - name: item_variant
        data_type: string
        description: '{{ doc("item_variant") }}'
      - name: item_category
        data_type: string
        description: '{{ doc("item_category") }}'
      - name: coupon
        data_type: string
        description: '{{ doc("coupon") }}'
      - name: quantity
        data_type: int64
        description: '{{ doc("quantity") }}'
      - name: price
        data_type: float64
        description: '{{ doc("price") }}'
      - name: price_usd
        data_type: float64
        description: '{{ doc("price_usd") }}'
      - name: price_base
        data_type: float64
        description: price_usd in the reporting currency.
      - name: item_revenue
        data_type: float64
        description: '{{ doc("item_revenue") }}'
      - name: item_revenue_usd
        data_type: float64
        description: '{{ doc("item_revenue_usd") }}'
      - name: item_revenue_base
        data_type: float64
        description: item_revenue_usd in the reporting currency.
      - name: item_refund
        data_type: float64
        description: '{{ doc("item_refund") }}'
      - name: item_refund_usd
        data_type: float64
        description: '{{ doc("item_refund_usd") }}'
      - name: item_refund_base
        data_type: float64
        description: item_refund_usd in the reporting currency.
