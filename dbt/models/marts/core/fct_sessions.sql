-- One row per session. A purchase after midnight belongs to the session of the day before, hence the reach.
{% set window = date_window('session_date', earlier=setting('session_max_midnights'), for_parents={
    'int_ga4__sessions': {'earlier': 0}, 'int_ga4__identity': {'earlier': 0}, 'int_ga4__attribution': {'earlier': 0},
}) %}
{{ config(tags=['sessions'], cluster_by=['property_id', 'channel'], meta={'custom_columns': ['session', 'user']}) }}

with sessions as (
    select * from {{ ref('int_ga4__sessions') }} where session_date {{ window.writes }}
),

identity as (
    select * from {{ ref('int_ga4__identity') }} where session_date {{ window.writes }}
),

attribution as (
    select * from {{ ref('int_ga4__attribution') }} where session_date {{ window.writes }}
),

revenue as (
    select
        amounts.session_key,
        count(if(not is_refund and not is_repeat, 1, null)) as transactions
        {%- for unit in ['usd', 'base'] %},
        {{ sum_money('amounts.revenue_' ~ unit) }} as gross_revenue_{{ unit }},
        {{ sum_money('if(is_repeat, 0, amounts.revenue_' ~ unit ~ ')') }} as revenue_{{ unit }},
        {{ sum_money('amounts.refund_' ~ unit) }} as refund_{{ unit }}
        {%- endfor %}
    from {{ ref('int_amounts') }} as amounts
    inner join {{ ref('int_ga4__transactions') }} as transactions on amounts.event_key = transactions.event_key
    where amounts.event_date {{ window.reads }} and transactions.event_date {{ window.reads }}
    group by amounts.session_key
)

select
    sessions.session_key,
    {{ user_key('sessions.property_id', 'identity.stitched_user_id', 'sessions.user_pseudo_id') }} as user_key,
    sessions.property_id,
    sessions.session_date,
    sessions.last_event_date,
    sessions.stream_id,
    sessions.user_pseudo_id,
    sessions.ga_session_id,
    sessions.tracker_session_id,
    sessions.ga_session_number,
    sessions.user_id,
    identity.stitched_user_id,
    identity.stitched_by,

    -- attribution: the session's own touch, the last non-direct one, and Google's record
    sessions.source,
    sessions.medium,
    sessions.campaign,
    sessions.term,
    sessions.content,
    sessions.channel,
    attribution.last_non_direct_source,
    attribution.last_non_direct_medium,
    attribution.last_non_direct_campaign,
    attribution.last_non_direct_channel,
    sessions.last_click_source,
    sessions.last_click_medium,
    sessions.last_click_campaign,
    sessions.last_click_channel,

    -- how the tracker first saw the device
    sessions.user_first_touch_at,
    sessions.first_user_source,
    sessions.first_user_medium,
    sessions.first_user_campaign,

    -- behaviour
    sessions.session_started_at,
    sessions.duration_seconds,
    sessions.engagement_time_msec,
    sessions.events,
    sessions.pageviews,
    sessions.screen_views,
    sessions.landing_hostname,
    sessions.landing_page,
    sessions.landing_page_url,
    sessions.exit_page,
    sessions.exit_page_url,
    sessions.landing_screen,
    sessions.exit_screen,
    sessions.is_engaged,
    sessions.is_new_user,
    sessions.is_cut,
    sessions.is_bot,
    sessions.is_internal,
    sessions.has_session_start,

    -- outcome
    sessions.has_view_item,
    sessions.has_purchase,
    sessions.has_add_to_cart,
    sessions.has_begin_checkout,
    sessions.has_sign_up,
    sessions.has_generate_lead,
    sessions.conversions,
    coalesce(revenue.transactions, 0) as transactions,
    {%- for unit in ['usd', 'base'] %}{% for name in ['gross_revenue', 'revenue', 'refund'] %}
    if(revenue.session_key is null, 0, revenue.{{ name }}_{{ unit }}) as {{ name }}_{{ unit }},
    {%- endfor %}{% endfor %}

    -- device, geo and app
    sessions.platform,
    sessions.device_category,
    sessions.operating_system,
    sessions.browser,
    sessions.country,
    sessions.region,
    sessions.city,
    sessions.app_version
    {{ select_custom_columns(['session', 'user'], 'sessions') }}
from sessions
left join identity on sessions.session_key = identity.session_key
left join attribution on sessions.session_key = attribution.session_key
left join revenue on sessions.session_key = revenue.session_key
