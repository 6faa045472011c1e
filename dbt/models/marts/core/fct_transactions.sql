-- One row per transaction: a purchase that is not a repeat, or a refund. Its session may be of an earlier date.
{% set window = date_window('transaction_date', later=setting('session_max_midnights')) %}
{{ config(tags=['commerce'], cluster_by=['property_id', 'transaction_id'], meta={'custom_columns': ['event']}) }}

with transactions as (
    select * from {{ ref('int_ga4__transactions') }} where event_date {{ window.writes }} and not is_repeat
),

events as (
    select * from {{ ref('int_ga4__commerce_events') }} where event_date {{ window.writes }}
),

amounts as (
    select * from {{ ref('int_amounts') }} where event_date {{ window.writes }}
),

identity as (
    select * from {{ ref('int_ga4__identity') }} where session_date {{ window.reads }}
),

attribution as (
    select * from {{ ref('int_ga4__attribution') }} where session_date {{ window.reads }}
)

select
    events.event_key,
    events.transaction_id,
    events.session_key,
    {{ user_key(
        'events.property_id',
        'if(events.session_key is null, events.user_id, identity.stitched_user_id)',
        'events.user_pseudo_id',
    ) }} as user_key,
    events.property_id,
    events.event_date as transaction_date,
    events.session_date,
    events.user_pseudo_id,
    events.user_id,
    transactions.transaction_type,
    events.event_at as transaction_at,
    amounts.currency_code as currency,
    amounts.revenue,
    amounts.revenue_usd,
    amounts.revenue_base,
    amounts.refund,
    amounts.refund_usd,
    amounts.refund_base,
    {%- for name in ['shipping_value', 'tax_value'] %}
    events.{{ name }},
    {{ in_usd('events.' ~ name, 'events.' ~ name ~ '_usd', 'amounts') }} as {{ name }}_usd,
    {{ in_base('events.' ~ name, 'events.' ~ name ~ '_usd', 'amounts') }} as {{ name }}_base,
    {%- endfor %}
    events.total_item_quantity,
    events.source,
    events.medium,
    events.campaign,
    coalesce(events.channel, '(no session)') as channel,
    attribution.last_non_direct_source,
    attribution.last_non_direct_medium,
    attribution.last_non_direct_campaign,
    coalesce(attribution.last_non_direct_channel, '(no session)') as last_non_direct_channel,
    events.is_bot,
    events.is_internal
    {{ select_custom_columns(['event'], 'events') }}
from transactions
inner join events on transactions.event_key = events.event_key
inner join amounts on transactions.event_key = amounts.event_key
left join identity on events.session_key = identity.session_key
left join attribution on events.session_key = attribution.session_key
