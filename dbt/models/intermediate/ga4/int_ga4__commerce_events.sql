-- One row per purchase or refund event, repeats included: a small table for the long look back.
{% set window = date_window('event_date') %}
{{ config(tags=['commerce'], cluster_by=['property_id', 'transaction_id']) }}

with events as (
    select *
    from {{ ref('stg_ga4__events') }}
    where event_date {{ window.reads }} and event_name in ('purchase', 'refund')
),

sessionized as (
    select event_key, session_key, session_date, source, medium, campaign, channel, is_bot, is_internal
    from {{ ref('int_ga4__events_sessionized') }}
    where event_date {{ window.reads }} and event_name in ('purchase', 'refund')
)

select
    events.event_key,
    sessionized.session_key,
    events.property_id,
    events.event_date,
    sessionized.session_date,
    events.event_name,
    events.event_at,
    events.transaction_id,
    events.user_pseudo_id,
    events.user_id,
    events.analytics_storage,
    events.currency,
    events.total_item_quantity,
    events.purchase_revenue,
    events.purchase_revenue_usd,
    events.refund_value,
    events.refund_value_usd,
    events.shipping_value,
    events.shipping_value_usd,
    events.tax_value,
    events.tax_value_usd,
    sessionized.source,
    sessionized.medium,
    sessionized.campaign,
    sessionized.channel,
    sessionized.is_bot,
    sessionized.is_internal,
    events.items
from events
left join sessionized on events.event_key = sessionized.event_key
