-- One row per event, with its session's context. No model reads it, so it need not be stored.
{% set window = date_window('event_date') %}
{{ config(tags=['sessions'], cluster_by=['event_name', 'property_id'], meta={'may_be_view': true}) }}

select
    events.event_key,
    sessions.session_key,
    events.property_id,
    events.event_date,
    sessions.session_date,
    events.stream_id,
    events.user_pseudo_id,
    events.ga_session_id,
    events.user_id,

    -- the event
    events.event_name,
    events.event_timestamp,
    events.event_at,
    events.page_location,
    events.page_path,
    events.page_title,
    events.page_referrer,
    events.screen_name,
    events.screen_class,
    events.event_value,
    events.event_value_usd,
    events.is_conversion,
    events.item_count,
    events.item_revenue_usd,

    -- its place in the session
    {%- set position = 'coalesce(sessions.earlier_events, 0) + row_number() ' ~ over_span() %}
    if(sessions.session_key is null, null, {{ position }}) as event_sequence_number,
    if(sessions.session_key is null, null, {{ position }} = 1) as is_first_event,
    {{ position }} = sessions.events as is_last_event,
    (events.event_timestamp - coalesce(lag(events.event_timestamp) {{ over_span() }}, sessions.previous_timestamp))
        / 1000000 as seconds_since_previous_event,
    {{ view_number(['page_view', 'screen_view']) }} as view_number,
    {{ seconds_to_next_view(['page_view', 'screen_view']) }} as seconds_to_next_view,

    -- the session
    {%- for column in [
        'user_id', 'first_user_id', 'duration_seconds', 'events', 'pageviews', 'screen_views', 'conversions',
        'engagement_time_msec', 'gross_revenue_usd',
    ] %}
    sessions.{{ column }} as session_{{ column }},
    {%- endfor %}
    sessions.ga_session_number, sessions.session_started_at,
    sessions.landing_page, sessions.landing_page_url, sessions.landing_screen,
    sessions.exit_page, sessions.exit_page_url, sessions.exit_screen,
    sessions.source, sessions.medium, sessions.campaign, sessions.term, sessions.content, sessions.channel,
    sessions.last_click_source, sessions.last_click_medium, sessions.last_click_campaign, sessions.last_click_channel,
    sessions.has_session_start, sessions.has_purchase, sessions.has_add_to_cart, sessions.has_begin_checkout,
    sessions.has_sign_up, sessions.has_generate_lead, sessions.is_engaged, sessions.is_new_user, sessions.is_cut,

    -- the session's, or the event's own where it has no session
    coalesce(sessions.is_bot, events.is_bot_event) as is_bot,
    coalesce(sessions.is_internal, events.is_internal_event) as is_internal
    {%- for column in [
        'platform', 'device_category', 'operating_system', 'browser', 'country', 'region', 'city', 'app_version',
    ] %},
    coalesce(sessions.{{ column }}, events.{{ column }}) as {{ column }}
    {%- endfor %}
    {%- for custom in custom_columns(['session', 'user']) %}{% set column = adapter.quote(custom.column) %},
    coalesce(sessions.{{ column }}, events.{{ column }}) as {{ column }}
    {%- endfor %}
    {{ select_custom_columns(['event', 'url'], 'events') }}
from {{ events_and_sessions(window) }}
where events.event_date {{ window.reads }}
