-- One row per purchase or refund event, repeats included: a small table for the long look back.
{% set window = date_window('event_date') %}
{{ config(tags=['commerce'], cluster_by=['property_id', 'transaction_id']) }}

select
    events.event_key,
    sessions.session_key,
    events.property_id,
    events.event_date,
    sessions.session_date,
    events.stream_id,
    events.event_name,
    events.event_at,
    events.transaction_id,
    events.user_pseudo_id,
    events.user_id,
    events.ga_session_id,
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
    sessions.source,
    sessions.medium,
    sessions.campaign,
    sessions.channel,
    coalesce(sessions.is_bot, events.is_bot_event) as is_bot,
    coalesce(sessions.is_internal, events.is_internal_event) as is_internal,
    events.items
    {{ select_custom_columns(['event'], 'events') }}
from {{ events_and_sessions(window) }}
where events.event_date {{ window.reads }}
    and {{ is_one_of('events.event_name', setting('purchase_events') + ['refund']) }}
