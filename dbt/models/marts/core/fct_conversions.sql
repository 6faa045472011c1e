-- One row per event that conversion_events names. A repeated purchase is here, but not in fct_transactions.
{% set window = date_window('event_date') %}
{{ config(tags=['conversions'], cluster_by=['property_id', 'event_name'], meta={'custom_columns': ['event', 'url']}) }}

select
    events.event_key,
    sessions.session_key,
    events.property_id,
    events.event_date,
    events.user_pseudo_id,
    events.event_name,
    events.event_at,
    events.event_value,
    events.event_value_usd,
    events.page_path,
    sessions.source,
    sessions.medium,
    sessions.campaign,
    sessions.channel,
    coalesce(sessions.is_bot, events.is_bot_event) as is_bot,
    coalesce(sessions.is_internal, events.is_internal_event) as is_internal
    {{ select_custom_columns(['event', 'url'], 'events') }}
from {{ events_and_sessions(window) }}
-- By name, not by is_conversion, so that BigQuery can skip clusters.
where events.event_date {{ window.reads }} and {{ is_one_of('events.event_name', setting('conversion_events')) }}
