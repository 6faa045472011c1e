models:
  - name: stg_ga4__event_items
    description: One row per item of an event.
    columns:
      - name: event_item_key
        description: '{{ doc("event_item_key") }}'
      - name: event_key
        description: '{{ doc("event_key") }}'
      - name: property_id
        description: '{{ doc("property_id") }}'
      - name: event_date
        description: '{{ doc("event_date") }}'
      - name: event_name
        description: '{{ doc("event_name") }}'
      - name: item_number
        description: '{{ doc("item_number") }}'
      - name: item_id
        description: '{{ doc("item_id") }}'
      - name: item_name
        description: '{{ doc("item_name") }}'
      - name: item_brand
        description: '{{ doc("item_brand") }}'
      - name: item_variant
        description: '{{ doc("item_variant") }}'
      - name: item_category
        description: '{{ doc("item_category") }}'
      - name: item_category2
        description: The item's second-level category.
      - name: item_category3
        description: The item's third-level category.
      - name: item_category4
        description: The item's fourth-level category.
      - name: item_category5
        description: The item's fifth-level category.
      - name: quantity
        description: '{{ doc("quantity") }}'
      - name: price
        description: '{{ doc("price") }}'
      - name: price_usd
        description: '{{ doc("price_usd") }}'
      - name: item_revenue
        description: '{{ doc("item_revenue") }}'
      - name: item_revenue_usd
        description: '{{ doc("item_revenue_usd") }}'
      - name: item_refund
        description: '{{ doc("item_refund") }}'
      - name: item_refund_usd
        description: '{{ doc("item_refund_usd") }}'
      - name: coupon
        description: '{{ doc("coupon") }}'
      - name: affiliation
        description: The store or supplier.
      - name: item_list_id
        description: The id of the list that showed the item.
      - name: item_list_name
        description: The name of the list that showed the item.
      - name: item_list_index
        description: The item's position in that list.
      - name: promotion_id
        description: The promotion's id.
      - name: promotion_name
        description: The promotion's name.
      - name: creative_name
        description: The promotion's creative.
      - name: creative_slot
        description: The slot of the promotion's creative.
      - name: item_params
        description: The item's params, as exported. Empty before October 2023.
