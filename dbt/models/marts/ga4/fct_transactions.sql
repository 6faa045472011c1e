-- One row per transaction: a purchase that is not a repeat, or a refund.
{% set repeat_days = setting('repeat_days') %}
{% set window = date_window('transaction_date', later=repeat_days) %}
{{ config(tags=['commerce'], cluster_by=['property_id', 'transaction_id']) }}

with commerce_events as (
    select
        *,
        event_name = 'purchase' as is_purchase,
        lag(event_date) over (
            partition by property_id, transaction_id, event_name order by event_date, event_at, event_key
        ) as last_seen_date
    from {{ ref('int_ga4__commerce_events') }}
    where event_date {{ window.reads }}
)

select
    event_key,
    transaction_id,
    session_key,
    property_id,
    event_date as transaction_date,
    session_date,
    user_pseudo_id,
    user_id,
    event_name as transaction_type,
    event_at as transaction_at,
    currency,
    if(is_purchase, coalesce(purchase_revenue, 0), 0) as revenue,
    if(is_purchase, coalesce(purchase_revenue_usd, 0), 0) as revenue_usd,
    if(is_purchase, 0, coalesce(refund_value, 0)) as refund,
    if(is_purchase, 0, coalesce(refund_value_usd, 0)) as refund_usd,
    shipping_value,
    shipping_value_usd,
    tax_value,
    tax_value_usd,
    total_item_quantity,
    source,
    medium,
    campaign,
    coalesce(channel, '(no session)') as channel,
    is_bot,
    is_internal
from commerce_events
where not is_purchase
    or transaction_id is null
    or last_seen_date is null
    or last_seen_date < event_date - {{ repeat_days }}
