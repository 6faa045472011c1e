-- One row per purchase or refund event, saying whether it is a repeat. An app store's event and the app's
-- own may lie on either side of midnight, hence the day on each side.
{% set repeat_days = setting('repeat_days') %}
{% set window = date_window('event_date', earlier=1, later=repeat_days + 1) %}
{{ config(tags=['commerce'], cluster_by=['property_id', 'transaction_id']) }}

with compared as (
    select
        event_key, session_key, property_id, event_date, event_at, transaction_id, user_pseudo_id,
        purchase_revenue_usd, refund_value_usd,
        event_name != 'refund' as is_purchase,
        event_name = 'in_app_purchase' or starts_with(event_name, 'app_store_') as is_stores,
        cast(round(100 * coalesce(purchase_revenue, nullif(purchase_revenue_usd, 0))) as int64) as cents,
        coalesce(
            event_name != 'refund'
            and transaction_id is not null
            and lag(event_date) over copies >= event_date - {{ repeat_days }},
            false
        ) as repeats_id,
        -- In USD only where the local amount is missing, since the rate moves from day to day.
        coalesce(
            purchase_revenue != lag(purchase_revenue) over copies,
            purchase_revenue_usd != lag(purchase_revenue_usd) over copies,
            false
        ) as differs
    from {{ ref('int_ga4__commerce_events') }}
    where event_date {{ window.reads }}
    -- Of one date's copies, the first that has a session says most.
    window copies as (
        partition by
            property_id, transaction_id, event_name = 'refund'
            {{- ', stream_id' if setting('repeats_within') == 'stream' }}
        order by event_date, session_key is null, event_at, event_key
    )
),

-- A bout is a device's purchases of one amount, each within a minute of the one before.
spaced as (
    select *, {{ to_micros('event_at') }} - lag({{ to_micros('event_at') }}) over alike as pause
    from (
        select
            *,
            if(
                is_purchase and not repeats_id and user_pseudo_id is not null and cents is not null,
                {{ joined_text(['property_id', 'user_pseudo_id', 'cents']) }},
                event_key
            ) as likeness
        from compared
    ) as likened
    window alike as (partition by likeness order by event_at, event_key)
),

bouts as (
    select
        *,
        count(if(coalesce(pause > 60000000, true), 1, null)) over (partition by likeness order by event_at, event_key)
            as bout
    from spaced
)

select
    event_key,
    session_key,
    property_id,
    event_date,
    transaction_id,
    if(is_purchase, 'purchase', 'refund') as transaction_type,
    -- Each of the app's own purchases stands for one of the store's, and says more: it has the id and the items.
    repeats_id or (
        is_stores
        and row_number() over (partition by likeness, bout, is_stores order by event_at, event_key)
        <= count(if(not is_stores, 1, null)) over (partition by likeness, bout)
    ) as is_repeat,
    repeats_id and differs as has_other_amount,
    if(is_purchase, coalesce(purchase_revenue_usd, 0), 0) as revenue_usd,
    if(is_purchase, 0, coalesce(refund_value_usd, 0)) as refund_usd
from bouts
