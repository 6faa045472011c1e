-- One row per item and day of the event.
{% set window = date_window('date_day') %}
{{ config(enabled=has_mart('items'), tags=['items'], cluster_by=['property_id', 'item_key']) }}

with activity as (
    select
        property_id, date_day, item_key, is_bot, is_internal, item_id, item_name, item_category,
        views, add_to_carts, checkouts,
        null as purchase_key, null as quantity,
        0 as revenue_usd, 0 as refund_usd, 0 as revenue_base, 0 as refund_base
    from {{ ref('int_item_interest') }}
    where date_day {{ window.reads }}

    union all

    select
        items.property_id,
        items.transaction_date as date_day,
        {{ item_key('items') }} as item_key,
        transactions.is_bot,
        transactions.is_internal,
        {{ known_id('items.item_id') }} as item_id,
        {{ known_id('items.item_name') }} as item_name,
        {{ known_id('items.item_category') }} as item_category,
        0 as views,
        0 as add_to_carts,
        0 as checkouts,
        if(items.transaction_type = 'purchase', items.event_key, null) as purchase_key,
        -- GA4 takes a missing quantity as 1. A broken tag's could overflow the sum.
        if(
            items.transaction_type = 'purchase' and coalesce(items.quantity, 1) between -1e12 and 1e12,
            coalesce(items.quantity, 1),
            0
        ) as quantity
        {%- for unit in ['usd', 'base'] %},
        if(items.transaction_type = 'purchase', items.item_revenue_{{ unit }}, 0) as revenue_{{ unit }},
        if(items.transaction_type = 'refund', items.item_refund_{{ unit }}, 0) as refund_{{ unit }}
        {%- endfor %}
    from {{ ref('fct_transaction_items') }} as items
    inner join {{ ref('fct_transactions') }} as transactions on items.event_key = transactions.event_key
    where items.transaction_date {{ window.reads }} and transactions.transaction_date {{ window.reads }}
)

select
    property_id,
    date_day,
    item_key,
    is_bot,
    is_internal,
    min(item_id) as item_id,
    min(item_name) as item_name,
    min(item_category) as item_category,
    cast(coalesce(sum(views), 0) as int64) as views,
    cast(coalesce(sum(add_to_carts), 0) as int64) as add_to_carts,
    cast(coalesce(sum(checkouts), 0) as int64) as checkouts,
    count(distinct purchase_key) as purchases,
    cast(coalesce(sum(quantity), 0) as int64) as quantity
    {%- for name in ['revenue_usd', 'refund_usd', 'revenue_base', 'refund_base'] %},
    {{ sum_money(name) }} as {{ name }}
    {%- endfor %}
from activity
group by 1, 2, 3, 4, 5
