-- One row per item of an event.
{% set window = date_window('event_date') %}
{{ config(tags=['events'], cluster_by=['event_name', 'item_id'], meta={'may_be_view': true}) }}

with events as (
    select event_key, property_id, event_date, event_name, items
    from {{ ref('int_events') }}
    where event_date {{ window.reads }}
),

event_items as (
    {{ unnest_items('events', ['event_key', 'property_id', 'event_date', 'event_name']) }}
)

select
    event_key || '-' || cast(item_number as string) as event_item_key,
    event_key,
    property_id,
    event_date,
    event_name,
    item_number,
    {{ known_id('item.item_id') }} as item_id,
    item.item_name,
    item.item_brand,
    item.item_variant,
    item.item_category,
    item.item_category2,
    item.item_category3,
    item.item_category4,
    item.item_category5,
    item.quantity,
    {{ amount('item.price') }} as price,
    {{ amount('item.price_in_usd') }} as price_usd,
    {{ amount('item.item_revenue') }} as item_revenue,
    {{ amount('item.item_revenue_in_usd') }} as item_revenue_usd,
    {{ amount('item.item_refund') }} as item_refund,
    {{ amount('item.item_refund_in_usd') }} as item_refund_usd,
    item.coupon,
    item.affiliation,
    item.item_list_id,
    item.item_list_name,
    item.item_list_index,
    item.promotion_id,
    item.promotion_name,
    item.creative_name,
    item.creative_slot,
    coalesce(item.item_params, []) as item_params
    {%- for custom in custom_columns(['item']) %},
    {{ get_param(custom.name, custom.type, 'item.item_params') }} as {{ adapter.quote(custom.column) }}
    {%- endfor %}
from event_items
