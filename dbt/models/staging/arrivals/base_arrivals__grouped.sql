-- The same rows, with what the other rows of their session, view or order say of them.
{{ config(materialized='ephemeral', enabled=arrival_rules() | length > 0) }}

-- Until a visitor consents, their session stands in for their device. Then those events are the device's too.
with consented as (
    select
        * replace (
            if(
                user_pseudo_id = tracker_session_id
                and cast(substr(first_device, 1, 10) as date) <= {{ plus_days('event_date', 'days_late') }},
                substr(first_device, 11),
                user_pseudo_id
            ) as user_pseudo_id
        )
    from {{ ref('base_arrivals__judged') }}
)

-- The pings or summaries of one view belong together, and so do an order and its items.
select
    *,
    lag(event_date) over its_group as previous_date,
    lag(heartbeat_number) over its_group as previous_heartbeat,
    lag(if(event_name = 'screen_end', null, foreground_msec)) over its_group as previous_foreground_msec,
    string_agg(order_item_json, {{ text('\n') }}) over (
        its_group rows between unbounded preceding and unbounded following
    ) as order_items
from consented
window its_group as (
    partition by
        case
            when left_out is not null then row_hash
            when heartbeat_number is not null then {{ joined_text([
                'property_id', 'user_pseudo_id', 'tracker_session_id', 'coalesce(page_view_id, raw_location)',
            ]) }}
            when foreground_msec is not null
                then {{ joined_text(['property_id', 'user_pseudo_id', 'coalesce(page_view_id, screen_name)']) }}
            when transaction_id is not null then {{ joined_text(['property_id', 'event_date', 'transaction_id']) }}
            else row_hash
        end
    order by event_date, heartbeat_number, event_timestamp, row_hash
)
