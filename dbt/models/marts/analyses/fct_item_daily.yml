models:
  - name: fct_item_daily
    description: >-
      One row per item, day and flag. Every measure adds up, except purchases across items.
    data_tests:
      - reconciles:
          name: items_match_transaction_items
          arguments:
            to: ref('fct_transaction_items')
            to_date: transaction_date
            totals:
              - ["sum(revenue_usd)", "sum(if(transaction_type = 'purchase', item_revenue_usd, 0))"]
              - ["sum(revenue_base)", "sum(if(transaction_type = 'purchase', item_revenue_base, 0))"]
              - ["count(*) - count(distinct concat(item_key, cast(is_bot as string), cast(is_internal as string)))", "0"]
    columns:
      - name: property_id
        data_type: string
        description: '{{ doc("property_id") }}'
      - name: date_day
        data_type: date
        description: The date of the event.
      - name: item_key
        data_type: string
        description: The item's values of the fields that item_key names, joined by ` / `. With none, its name or its id.
      - name: is_bot
        data_type: boolean
        description: '{{ doc("is_bot") }}'
      - name: is_internal
        data_type: boolean
        description: '{{ doc("is_internal") }}'
      - name: item_id
        data_type: string
        description: An id that the item had that day. The first in alphabetical order.
      - name: item_name
        data_type: string
        description: A name that it had, likewise.
      - name: item_category
        data_type: string
        description: A top category that it had, likewise.
      - name: views
        data_type: int64
        description: How often a view_item event lists it.
      - name: add_to_carts
        data_type: int64
        description: How often an add_to_cart event lists it.
      - name: checkouts
        data_type: int64
        description: How often a begin_checkout event lists it.
      - name: purchases
        data_type: int64
        description: The purchases that hold it, without repeats.
      - name: quantity
        data_type: int64
        description: The units in those purchases.
      - name: revenue_usd
        data_type: float64
        description: Its revenue in those purchases, as exported. It need not add up to the purchases' own.
      - name: revenue_base
        data_type: float64
        description: '{{ doc("revenue_base") }}'
      - name: refund_usd
        data_type: float64
        description: Its refunds in USD.
      - name: refund_base
        data_type: float64
        description: '{{ doc("refund_base") }}'
