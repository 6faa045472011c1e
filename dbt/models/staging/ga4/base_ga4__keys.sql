-- The same rows, with what tells one event from another, its time and its session id.
{{ config(materialized='ephemeral', enabled='ga4' in formats()) }}
{% set item_text = joined_text([
    'item.item_id', 'item.item_name', 'item.item_variant', 'item.quantity', 'item.item_list_name',
    'item.item_list_index', 'item.promotion_id', 'item.promotion_name',
]) %}

with described as (
    select
        *,
        -- What happened, to whom and when. A re-sent copy may differ in upload fields, so they stay out.
        {{ joined_text([
            'property_id', 'event_date', 'stream_id', 'user_pseudo_id', 'user_id', 'event_name', 'event_timestamp',
            'batch_page_id', 'batch_ordering_id', 'batch_event_index', 'ecommerce.transaction_id',
            float_text('ecommerce.purchase_revenue_in_usd'), float_text('ecommerce.refund_value_in_usd'),
            params_text('event_params'),
        ]) }} as event_text,
        {{ array_text('items', 'item', item_text, sort=false) }} as items_as_sent,
        {{ array_text('items', 'item', item_text, sort=true) }} as items_sorted,
        coalesce(
            {{ event_param('ga_session_id') }},
            {{ get_param_string('ga_session_id', 'user_properties')
                if setting('session_id_from_user_property') else 'null' }}
        ) as raw_session_id
    from {{ ref('base_ga4__rows') }}
)

select
    *,
    {{ hash_key(['event_text', 'items_as_sent']) }} as event_key,
    if(items_sorted = items_as_sent, null, {{ hash_key(['event_text', 'items_sorted']) }}) as copy_key,
    -- A clock before 1970 or after 9999 counts as the start of the shard's date.
    if(
        event_timestamp not between 0 and 253402300799999999,
        {{ day_number('event_date') }} * 86400000000,
        event_timestamp
    ) as sound_timestamp,
    -- Some tags send the whole cookie: GS2.1.s1747075570$o5$g1, or the older GS1.1.1747075570.5.1.
    coalesce(
        {{ parse_int('raw_session_id') }},
        {{ parse_int(regex_extract('raw_session_id', '(?:^|\\.)s([0-9]+)')) }},
        {{ parse_int(regex_extract('raw_session_id', '^\\s*(?:GS1\\.[0-9-]+\\.)?([0-9]+)\\.[0-9]+\\.[0-9]')) }}
    ) as ga_session_id
from described
