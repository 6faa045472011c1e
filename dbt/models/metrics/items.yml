semantic_models:
  - name: items
    model: ref('fct_item_daily')
    description: One row per item and day of the event.
    config: &switch
      enabled: >-
        {% set marts = var('latehits', {}).get('marts', {}) -%}
        {{ (marts.get('metrics', true) and marts.get('items', true)) | as_bool }}
    defaults: {agg_time_dimension: date_day}
    primary_entity: item
    entities:
      - {name: property, type: foreign, expr: property_id}
    dimensions:
      - {name: date_day, type: time, type_params: {time_granularity: day}}
      - {name: is_flagged, type: categorical, expr: is_bot or is_internal}
      - {name: item_key, type: categorical}
      - {name: item_name, type: categorical}
      - {name: item_category, type: categorical}
    measures:
      - {name: item_views, agg: sum, expr: views}
      - {name: item_add_to_carts, agg: sum, expr: add_to_carts}
      - {name: items_sold, agg: sum, expr: quantity}
      - {name: item_revenue, agg: sum, expr: revenue_base}

metrics:
  - name: item_views
    label: Item views
    description: How often items were viewed.
    type: simple
    type_params: {measure: {name: item_views, fill_nulls_with: 0}}
    filter: &external "not {{ Dimension('item__is_flagged') }}"
    config: *switch
  - name: item_add_to_carts
    label: Adds to cart
    description: How often items were added to a cart.
    type: simple
    type_params: {measure: {name: item_add_to_carts, fill_nulls_with: 0}}
    filter: *external
    config: *switch
  - name: items_sold
    label: Items sold
    description: The quantity in orders.
    type: simple
    type_params: {measure: {name: items_sold, fill_nulls_with: 0}}
    filter: *external
    config: *switch
  - name: item_revenue
    label: Item revenue
    description: The items' revenue as exported, which need not add up to that of their orders.
    type: simple
    type_params: {measure: item_revenue}
    filter: *external
    config: *switch
