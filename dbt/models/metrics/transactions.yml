semantic_models:
  - name: transactions
    model: ref('fct_transactions')
    description: One row per order or refund, on its session's date and under its session's own channel.
    config: &switch
      enabled: "{{ var('latehits', {}).get('marts', {}).get('metrics', true) | as_bool }}"
    defaults: {agg_time_dimension: order_date}
    entities:
      - {name: transaction, type: primary, expr: event_key}
      - {name: session, type: foreign, expr: session_key}
      - {name: property, type: foreign, expr: property_id}
      - {name: channel, type: foreign}
    dimensions:
      - {name: order_date, type: time, type_params: {time_granularity: day}, expr: "coalesce(session_date, transaction_date)"}
      - {name: is_flagged, type: categorical, expr: is_bot or is_internal}
      - {name: currency, type: categorical}
    measures:
      - {name: orders, agg: sum, expr: "if(transaction_type = 'purchase', 1, 0)"}
      - {name: revenue, agg: sum, expr: "if(transaction_type = 'purchase', revenue_base, null)"}
      - {name: order_value, agg: average, expr: "if(transaction_type = 'purchase', revenue_base, null)"}
      - {name: refunds, agg: sum, expr: "if(transaction_type = 'refund', refund_base, null)"}

metrics:
  - name: orders
    label: Orders
    description: Purchases, without repeats of one transaction id.
    type: simple
    type_params: {measure: {name: orders, fill_nulls_with: 0}}
    filter: &external "not {{ Dimension('transaction__is_flagged') }}"
    config: *switch
  - name: revenue
    label: Revenue
    description: The known amounts of orders, before refunds, in the reporting currency.
    type: simple
    type_params: {measure: revenue}
    filter: *external
    config: *switch
  - name: order_value
    label: Order value
    description: The average revenue of the orders whose amount is known.
    type: simple
    type_params: {measure: order_value}
    filter: *external
    config: *switch
  - name: refunds
    label: Refunds
    description: The known amounts of refunds, in the reporting currency.
    type: simple
    type_params: {measure: refunds}
    filter: *external
    config: *switch
