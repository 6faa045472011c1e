models:
  - name: fct_transactions
    description: One row per purchase that is not a repeat, and per refund.
    columns:
      - name: event_key
        data_type: string
        description: '{{ doc("event_key") }}'
        data_tests: [key: {name: unique_fct_transactions_event_key}]
      - name: transaction_id
        data_type: string
        description: '{{ doc("transaction_id") }}'
      - name: session_key
        data_type: string
        description: '{{ doc("session_key") }}'
      - name: user_key
        data_type: string
        description: '{{ doc("user_key") }}'
      - name: property_id
        data_type: string
        description: '{{ doc("property_id") }}'
      - name: transaction_date
        data_type: date
        description: '{{ doc("transaction_date") }}'
      - name: session_date
        data_type: date
        description: '{{ doc("session_date") }}'
      - name: user_pseudo_id
        data_type: string
        description: '{{ doc("user_pseudo_id") }}'
      - name: user_id
        data_type: string
        description: '{{ doc("user_id") }}'
      - name: transaction_type
        data_type: string
        description: '{{ doc("transaction_type") }}'
      - name: transaction_at
        data_type: timestamp
        description: When the purchase or refund happened, in UTC.
      - name: currency
        data_type: string
        description: '{{ doc("currency") }}'
      - name: revenue
        data_type: float64
        description: Revenue in the transaction's currency. 0 for a refund.
      - name: revenue_usd
        data_type: float64
        description: '{{ doc("revenue_usd") }}'
      - name: revenue_base
        data_type: float64
        description: '{{ doc("revenue_base") }}'
      - name: refund
        data_type: float64
        description: The amount refunded, in the transaction's currency. 0 for a purchase.
      - name: refund_usd
        data_type: float64
        description: '{{ doc("refund_usd") }}'
      - name: refund_base
        data_type: float64
        description: '{{ doc("refund_base") }}'
      - name: shipping_value
        data_type: float64
        description: '{{ doc("shipping_value") }}'
      - name: shipping_value_usd
        data_type: float64
        description: '{{ doc("shipping_value_usd") }}'
      - name: shipping_value_base
        data_type: float64
        description: shipping_value_usd in the reporting currency.
      - name: tax_value
        data_type: float64
        description: '{{ doc("tax_value") }}'
      - name: tax_value_usd
        data_type: float64
        description: '{{ doc("tax_value_usd") }}'
      - name: tax_value_base
        data_type: float64
        description: tax_value_usd in the reporting currency.
      - name: total_item_quantity
        data_type: int64
        description: '{{ doc("total_item_quantity") }}'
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
        description: '{{ doc("channel") }}'
      - name: last_non_direct_source
        data_type: string
        description: '{{ doc("last_non_direct_source") }}'
      - name: last_non_direct_medium
        data_type: string
        description: '{{ doc("last_non_direct_medium") }}'
      - name: last_non_direct_campaign
        data_type: string
        description: '{{ doc("last_non_direct_campaign") }}'
      - name: last_non_direct_channel
        data_type: string
        description: '{{ doc("last_non_direct_channel") }}'
      - name: is_bot
        data_type: boolean
        description: '{{ doc("is_bot") }}'
      - name: is_internal
        data_type: boolean
        description: '{{ doc("is_internal") }}'
