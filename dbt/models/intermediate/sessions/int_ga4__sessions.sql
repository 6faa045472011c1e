-- One row per session, with what its own events say. Models with a long reach read this, not the events.
{% set window = date_window('session_date', earlier=setting('session_max_midnights')) %}
{{ config(tags=['sessions'], cluster_by=['property_id', 'user_pseudo_id']) }}

select
    session_key, property_id, session_date, last_event_date, stream_id, user_pseudo_id, ga_session_id,
    ga_session_number, tracker_session_id, user_id, first_user_id,
    {{ from_micros('started_timestamp') }} as session_started_at,
    (ended_timestamp - started_timestamp) / 1000000 as duration_seconds,
    events, pageviews, screen_views, conversions, engagement_time_msec, gross_revenue_usd,
    landing_hostname, landing_page, landing_page_url, exit_page, exit_page_url, landing_screen, exit_screen,
    source, medium, campaign, term, content, channel,
    last_click_source, last_click_medium, last_click_campaign, last_click_channel,
    user_first_touch_at, first_user_source, first_user_medium, first_user_campaign,
    has_session_start, has_view_item, has_purchase, has_add_to_cart, has_begin_checkout, has_sign_up, has_generate_lead,
    is_marked_engaged
        or engagement_time_msec >= {{ setting('engaged_seconds') * 1000 }}
        or pageviews + screen_views >= 2
        or conversions > 0 as is_engaged,
    is_new_user, is_cut, is_bot, is_internal,
    platform, device_category, operating_system, browser, country, region, city, app_version
    {{ select_custom_columns(['session', 'user'], 'sessions') }}
from {{ ref('int_channels') }} as sessions
