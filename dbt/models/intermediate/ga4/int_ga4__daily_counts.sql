-- One row per property and day: what the ledger, the report and the volume tests need, at a few bytes a day.
{% set window = date_window('event_date') %}
{{ config(tags=['events'], cluster_by=['property_id']) }}

with staged as (
    select
        property_id, event_date, event_name, left_out, source_copies, shard_rows, shard_excluded_rows,
        shard_set_aside_rows, user_pseudo_id, ga_session_id, tracker_session_id, session_gap_seconds,
        transaction_id, purchase_revenue, purchase_revenue_usd,
        left_out is null as is_event,
        left_out is null and is_purchase as is_bought
    from {{ staged_events(with_left_out=true) }} as staged_rows
    where event_date {{ window.reads }}
),

-- GA4's events carry the counts of their shard. Other formats keep the rows that they leave out.
counted as (
    select
        property_id,
        event_date,
        if(count(source_copies) > 0, max(shard_rows), count(*)) as source_rows,
        if(count(source_copies) > 0, max(shard_excluded_rows), {{ count_if("left_out != 'duplicate'") }})
            as excluded_rows,
        coalesce(max(shard_set_aside_rows), {{ count_if("left_out not in ('duplicate', 'excluded')") }})
            as set_aside_rows,
        {{ sum_int('source_copies - 1') }} + {{ count_if("left_out = 'duplicate'") }} as duplicate_rows,
        {{ count_if('is_event') }} as events,
        {{ count_if('is_event and user_pseudo_id is null') }} as events_without_device,
        {{ count_if(
            'is_event and user_pseudo_id is not null and coalesce(ga_session_id, session_gap_seconds) is null'
            ~ ' and tracker_session_id is null'
        ) }} as events_without_session,
        {{ count_if("is_event and event_name in ('page_view', 'screen_view')") }} as views,
        {{ count_if('is_bought') }} as purchases,
        {{ count_if("is_event and event_name = 'purchase' and transaction_id is null") }} as purchases_without_id,
        {{ count_if('is_bought and purchase_revenue is null and coalesce(purchase_revenue_usd, 0) = 0') }}
            as purchases_without_amount,
        {{ sum_exact('if(is_bought, purchase_revenue_usd, null)') }} as gross_revenue_usd
    from staged
    group by property_id, event_date
),

-- A day whose rows are all excluded has no staged row to carry its counts.
shards as (
    {{ shard_sizes(window) }}
)

select
    property_id || '/' || cast(event_date as string) as property_day_key,
    property_id,
    event_date,
    coalesce(counted.source_rows, shards.shard_rows) as source_rows,
    coalesce(counted.excluded_rows, shards.shard_rows) as excluded_rows
    {%- for column in [
        'set_aside_rows', 'duplicate_rows', 'events', 'events_without_device', 'events_without_session',
        'views', 'purchases', 'purchases_without_id', 'purchases_without_amount', 'gross_revenue_usd',
    ] %},
    coalesce(counted.{{ column }}, 0) as {{ column }}
    {%- endfor %}
from counted
full outer join shards using (property_id, event_date)
