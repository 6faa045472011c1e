-- One row per item of a transaction. Item revenue is the export's, so it need not add up to the transaction's.
{% set window = date_window('transaction_date') %}
{{ config(tags=['commerce'], cluster_by=['property_id', 'item_id'], meta={'custom_columns': ['item']}) }}

with transactions as (
    select
        transactions.event_key,
        transactions.transaction_id,
        transactions.session_key,
        transactions.property_id,
        transactions.transaction_date,
        transactions.transaction_type,
        transactions.currency,
        amounts.currency_code,
        amounts.currency_rate,
        amounts.usd_rate,
        commerce_events.items
    from {{ ref('fct_transactions') }} as transactions
    inner join {{ ref('int_ga4__commerce_events') }} as commerce_events
        on transactions.event_key = commerce_events.event_key
    inner join {{ ref('int_amounts') }} as amounts on transactions.event_key = amounts.event_key
    where transactions.transaction_date {{ window.reads }}
        and commerce_events.event_date {{ window.reads }}
        and amounts.event_date {{ window.reads }}
),

transaction_items as (
    {{ unnest_items('transactions', [
        'event_key', 'transaction_id', 'session_key', 'property_id', 'transaction_date', 'transaction_type', 'currency',
        'currency_code', 'currency_rate', 'usd_rate',
    ]) }}
)

select
    event_key || '-' || cast(item_number as string) as event_item_key,
    event_key,
    transaction_id,
    session_key,
    property_id,
    transaction_date,
    transaction_type,
    currency,
    item_number,
    {{ known_id('item.item_id') }} as item_id,
    item.item_name,
    item.item_brand,
    item.item_variant,
    item.item_category,
    item.coupon,
    item.quantity
    {%- for name, form in [('price', '%s'), ('item_revenue', '%s'), ('item_refund', 'abs(%s)')] %}
    {%- set own, usd = form % amount('item.' ~ name), form % amount('item.' ~ name ~ '_in_usd') %},
    {{ own }} as {{ name }},
    {{ in_usd(own, usd, 'transaction_items') }} as {{ name }}_usd,
    {{ in_base(own, usd, 'transaction_items') }} as {{ name }}_base
    {%- endfor %}
    {%- for custom in custom_columns(['item']) %},
    {{ get_param(custom.name, custom.type, 'item.item_params') }} as {{ adapter.quote(custom.column) }}
    {%- endfor %}
from transaction_items
