-- One row per session, with what its own events say. Models with a long reach read this, not the events.
{% set window = date_window('session_date', earlier=setting('session_max_midnights')) %}
{{ config(tags=['sessions'], cluster_by=['property_id', 'user_pseudo_id']) }}

with numbered as (
    select
        events.*,
        spans.session_key,
        spans.session_date,
        spans.is_cut,
        row_number() over session_order as event_number,
        {{ count_if('is_page_view or is_screen_view') }} over (
            session_order rows between unbounded preceding and 1 preceding
        ) > 0 as follows_a_view
    from {{ staged_events() }} as events
    inner join {{ ref('int_ga4__session_spans') }} as spans on {{ is_in_span('events', 'spans') }}
    where events.event_date {{ window.reads }} and spans.event_date {{ window.reads }}
    window session_order as (partition by spans.session_key order by {{ event_order('events') }})
),

touched as (
    {{ with_touches('numbered') }}
),

totals as (
    select
        session_key,
        property_id,
        session_date,
        max(if(is_unattended, null, event_date)) as last_event_date,
        any_value(user_pseudo_id) as user_pseudo_id,
        {{ last_of('user_id', 'event_number') }} as user_id,
        {{ first_of('user_id', 'event_number') }} as first_user_id,
        min(if(is_unattended, null, event_timestamp)) as started_timestamp,
        max(if(is_unattended, null, event_timestamp)) as ended_timestamp,
        count(*) as events,
        {{ count_if('is_page_view') }} as pageviews,
        {{ count_if('is_screen_view') }} as screen_views,
        {{ count_if('is_conversion') }} as conversions,
        {{ sum_int('engagement_time_msec') }} as engagement_time_msec,
        {{ sum_money('if(is_purchase, ' ~ known_usd('purchase_revenue', 'purchase_revenue_usd') ~ ', 0)') }}
            as gross_revenue_usd,
        coalesce(max(session_engaged), false) as is_marked_engaged,
        {{ count_if("ga_session_number = 1 or event_name in ('first_visit', 'first_open')") }} > 0 as is_new_user,
        max(is_cut) as is_cut,
        max(is_bot_event) as is_bot,
        max(is_internal_event) as is_internal,
        {{ count_if('is_purchase') }} > 0 as has_purchase,
        {%- for name in ['session_start', 'view_item', 'add_to_cart', 'begin_checkout', 'sign_up', 'generate_lead'] %}
        {{ count_if("event_name = '" ~ name ~ "'") }} > 0 as has_{{ name }},
        {%- endfor %}

        -- Views decide the landing and the exit. A session without one uses its other events.
        {%- for name, column, is_view in [
            ('page', 'page_path', 'is_page_view'),
            ('page_url', 'page_location', 'is_page_view'),
            ('screen', 'coalesce(screen_name, screen_class)', 'is_screen_view'),
        ] %}
        {{ first_of(column, 'event_number + if(' ~ is_view ~ ', 0, 1000000000)') }} as landing_{{ name }},
        {{ last_of(column, 'event_number + if(' ~ is_view ~ ', 1000000000, 0)') }} as exit_{{ name }},
        {%- endfor %}
        {{ first_of('page_hostname', 'event_number + if(is_page_view, 0, 1000000000)') }} as landing_hostname,

        {%- for column in [
            'stream_id', 'ga_session_id', 'tracker_session_id',
            'ga_session_number', 'platform', 'device_category', 'operating_system', 'browser',
            'country', 'region', 'city', 'app_version',
            'user_first_touch_at', 'first_user_source', 'first_user_medium', 'first_user_campaign',
        ] %}
        {{ first_of(column, 'event_number') }} as {{ column }},
        {%- endfor %}
        {%- for field in ['source', 'medium', 'campaign', 'channel'] %}
        {{ first_of(
            "if(last_click_source is null, null, coalesce(last_click_" ~ field ~ ", '(not set)'))", 'event_number'
        ) }} as last_click_{{ field }},
        {%- endfor %}
        {%- for custom in custom_columns(['user']) %}{% set column = adapter.quote(custom.column) %}
        {{ last_of('touched.' ~ column, 'event_number') }} as {{ column }},
        {%- endfor %}
        {{ first_of('touch', 'touch_rank') }} as touch
    from touched
    group by session_key, property_id, session_date
),

attributed as (
    {{ with_channel('totals') }}
)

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
    {{ select_custom_columns(['user'], 'attributed') }}
from attributed
