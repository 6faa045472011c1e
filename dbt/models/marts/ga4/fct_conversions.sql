-- One row per event that conversion_events names. A repeated purchase is here, but not in fct_transactions.
{% set window = date_window('event_date') %}
{{ config(tags=['conversions'], cluster_by=['property_id', 'event_name'], meta={'custom_columns': ['event', 'url']}) }}

select
    event_key,
    session_key,
    property_id,
    event_date,
    user_pseudo_id,
    event_name,
    event_at,
    event_value,
    event_value_usd,
    page_path,
    source,
    medium,
    campaign,
    channel,
    is_bot,
    is_internal
    {{ select_custom_columns(['event', 'url']) }}
from {{ ref('int_ga4__events_sessionized') }}
-- By name, not by is_conversion, so that BigQuery can skip clusters.
where event_date {{ window.reads }} and {{ is_one_of('event_name', setting('conversion_events')) }}
