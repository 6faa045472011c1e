-- One row per property and day: what the ledger, the report and the volume tests need, at a few bytes a day.
{% set window = date_window('event_date') %}
{{ config(tags=['events'], cluster_by=['property_id']) }}

-- It reads staging, since it also counts the rows that are no events. GA4's events carry the counts of their shard.
-- Other formats keep the rows that they leave out.
with staged as (
    {%- if 'ga4' in formats() %}
    select
        property_id, event_date, event_name, user_pseudo_id, transaction_id, purchase_revenue, purchase_revenue_usd,
        coalesce(ga_session_id, {{ session_gap_seconds(ga4_gap_rules(), 'ga_session_id') }}) is null as lacks_session,
        cast(null as string) as left_out,
        source_copies, shard_rows, shard_excluded_rows, shard_set_aside_rows
    from {{ ref('stg_ga4__events') }}
    where event_date {{ window.reads }}
    {%- if arrival_formats() %}

    union all
    {% endif %}{% endif %}

    {%- if arrival_formats() %}
    select
        property_id, event_date, event_name, user_pseudo_id, transaction_id, purchase_revenue, purchase_revenue_usd,
        tracker_session_id is null and session_gap_seconds is null as lacks_session,
        left_out,
        cast(null as int64) as source_copies,
        cast(null as int64) as shard_rows,
        cast(null as int64) as shard_excluded_rows,
        cast(null as int64) as shard_set_aside_rows
    from {{ ref('stg_arrivals__events') }}
    where event_date {{ window.reads }}
    {%- endif %}
),

flagged as (
    select
        *,
        left_out is null as is_event,
        left_out is null and {{ is_one_of('event_name', setting('purchase_events')) }} as is_bought
    from staged
),

counted as (
    select
        property_id,
        event_date,
        if(count(source_copies) > 0, max(shard_rows), count(*)) as source_rows,
        if(count(source_copies) > 0, max(shard_excluded_rows), count(if(left_out != 'duplicate', 1, null)))
            as excluded_rows,
        coalesce(max(shard_set_aside_rows), count(if(left_out not in ('duplicate', 'excluded'), 1, null)))
            as set_aside_rows,
        cast(coalesce(sum(source_copies - 1), 0) as int64) + count(if(left_out = 'duplicate', 1, null))
            as duplicate_rows,
        count(if(is_event, 1, null)) as events,
        count(if(is_event and user_pseudo_id is null, 1, null)) as events_without_device,
        count(if(is_event and user_pseudo_id is not null and lacks_session, 1, null)) as events_without_session,
        count(if(is_event and event_name in ('page_view', 'screen_view'), 1, null)) as views,
        count(if(is_bought, 1, null)) as purchases,
        count(if(is_event and event_name = 'purchase' and transaction_id is null, 1, null)) as purchases_without_id,
        count(if(is_bought and purchase_revenue is null and coalesce(purchase_revenue_usd, 0) = 0, 1, null))
            as purchases_without_amount,
        {{ sum_exact('if(is_bought, purchase_revenue_usd, null)') }} as gross_revenue_usd
    from flagged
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
