-- One row per session, with the totals of its events and the touch that ranks first.
{{ config(materialized='ephemeral') }}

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
    count(if(is_page_view, 1, null)) as pageviews,
    count(if(is_screen_view, 1, null)) as screen_views,
    count(if(is_conversion, 1, null)) as conversions,
    cast(coalesce(sum(engagement_time_msec), 0) as int64) as engagement_time_msec,
    {{ sum_money('if(is_purchase, ' ~ known_usd('purchase_revenue', 'purchase_revenue_usd') ~ ', 0)') }}
        as gross_revenue_usd,
    coalesce(max(session_engaged), false) as is_marked_engaged,
    count(if(ga_session_number = 1 or event_name in ('first_visit', 'first_open'), 1, null)) > 0 as is_new_user,
    max(is_cut) as is_cut,
    max(is_bot_event) as is_bot,
    max(is_internal_event) as is_internal,
    count(if(is_purchase, 1, null)) > 0 as has_purchase,
    {%- for name in ['session_start', 'view_item', 'add_to_cart', 'begin_checkout', 'sign_up', 'generate_lead'] %}
    count(if(event_name = '{{ name }}', 1, null)) > 0 as has_{{ name }},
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
    {%- for custom in custom_columns(['session', 'user']) %}{% set column = adapter.quote(custom.column) %}
    {{ last_of('touched.' ~ column, 'event_number') }} as {{ column }},
    {%- endfor %}
    {{ first_of('touch', 'touch_rank') }} as touch
from {{ ref('int_touches') }} as touched
group by session_key, property_id, session_date
