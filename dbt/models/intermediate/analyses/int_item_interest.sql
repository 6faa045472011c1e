-- One row per item and day, up to checkout. Purchases have a long reach, which these wide reads must not share.
{% set window = date_window('date_day') %}
{{ config(enabled=has_mart('items'), tags=['items'], cluster_by=['property_id']) }}

with item_events as (
    select
        events.property_id,
        events.event_date,
        events.event_name,
        events.items,
        coalesce(sessions.is_bot, events.is_bot_event) as is_bot,
        coalesce(sessions.is_internal, events.is_internal_event) as is_internal
    from {{ events_and_sessions(window) }}
    where events.event_date {{ window.reads }} and events.event_name in ('view_item', 'add_to_cart', 'begin_checkout')
),

event_items as (
    {{ unnest_items('item_events', ['property_id', 'event_date', 'event_name', 'is_bot', 'is_internal']) }}
),

-- Counted first, so that the key is worked out once for each item and not for each view.
counted as (
    select
        property_id, event_date, is_bot, is_internal,
        {%- for field in (['item_id', 'item_name', 'item_category'] + setting('item_key')) | unique %}
        item.{{ field }},
        {%- endfor %}
        count(if(event_name = 'view_item', 1, null)) as views,
        count(if(event_name = 'add_to_cart', 1, null)) as add_to_carts,
        count(if(event_name = 'begin_checkout', 1, null)) as checkouts
    from event_items
    group by all
)

select
    property_id,
    event_date as date_day,
    {{ item_key('counted') }} as item_key,
    is_bot,
    is_internal,
    min({{ known_id('item_id') }}) as item_id,
    min({{ known_id('item_name') }}) as item_name,
    min({{ known_id('item_category') }}) as item_category,
    cast(coalesce(sum(views), 0) as int64) as views,
    cast(coalesce(sum(add_to_carts), 0) as int64) as add_to_carts,
    cast(coalesce(sum(checkouts), 0) as int64) as checkouts
from counted
group by 1, 2, 3, 4, 5
