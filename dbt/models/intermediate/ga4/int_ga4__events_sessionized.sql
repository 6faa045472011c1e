-- One row per event, with its session's context. An event's session depends on the 2M days before
-- it and the M days after it, where M is session_max_midnights.
{% set midnights = setting('session_max_midnights') %}
{% set window = date_window('event_date', earlier=midnights, later=2 * midnights) %}
{{ config(tags=['sessions'], cluster_by=['event_name', 'property_id']) }}

with events as {{ streamed() }} (
    select
        *,
        if(
            user_pseudo_id is not null and ga_session_id is not null,
            {{ joined_text(['property_id', 'stream_id', 'user_pseudo_id', 'ga_session_id']) }},
            null
        ) as visit_id,
        event_name = 'page_view' as is_page_view,
        event_name = 'screen_view' as is_screen_view,
        {{ is_one_of('event_name', setting('conversion_events')) }} as is_conversion,
        {{ matches_any_rule(setting('bot_rules')) }} as is_bot_event,
        {{ matches_any_rule(setting('internal_rules')) }} as is_internal_event
    from {{ ref('stg_ga4__events') }}
    where event_date {{ window.reads }}
),

item_totals as (
    select
        event_key,
        count(*) as item_count,
        {{ sum_exact('item_revenue_usd') }} as item_revenue_usd
    from {{ ref('stg_ga4__event_items') }}
    where event_date {{ window.writes }}
    group by event_key
),

-- A date starts a session if the id is absent on the M dates before it.
visit_days as (
    select
        visit_id,
        event_date,
        coalesce(
            lag(event_date) over (partition by visit_id order by event_date) < event_date - {{ midnights }}, true
        ) as starts_session
    from events
    where visit_id is not null
    group by visit_id, event_date
),

-- The next M dates join it. Any other date stands alone.
dated_visit_days as (
    select
        visit_id,
        event_date,
        max(if(starts_session, event_date, null)) over (
            partition by visit_id order by {{ day_number('event_date') }}
            range between {{ midnights }} preceding and current row
        ) as joined_date
    from visit_days
),

session_days as (
    select
        visit_id,
        event_date,
        coalesce(joined_date, event_date) as session_date,
        {{ hash_key(['visit_id', 'coalesce(joined_date, event_date)']) }} as session_key,
        joined_date is null as is_cut
    from dated_visit_days
),

-- Only what ordering needs is sorted; the wide columns join back by key.
sequenced as (
    select
        events.event_key,
        session_days.session_key,
        session_days.session_date,
        session_days.is_cut,
        row_number() over session_order as event_number,
        lag(events.event_timestamp) over session_order as previous_timestamp
    from events
    inner join session_days
        on events.visit_id = session_days.visit_id and events.event_date = session_days.event_date
    window session_order as (
        partition by session_days.session_key
        order by
            events.event_date,
            coalesce(events.event_timestamp, 0),
            -- A whole batch shares one timestamp.
            coalesce(events.batch_page_id, 0),
            coalesce(events.batch_ordering_id, 0),
            coalesce(events.batch_event_index, 0),
            case events.event_name
                when 'first_visit' then 1 when 'first_open' then 1 when 'session_start' then 2
                when 'page_view' then 3 when 'screen_view' then 3 else 4
            end,
            events.event_key
    )
),

session_events as {{ streamed() }} (
    select
        events.*,
        sequenced.session_key,
        sequenced.is_cut,
        sequenced.event_number
    from events
    inner join sequenced on events.event_key = sequenced.event_key
),

views as (
    select
        event_key,
        row_number() over view_order as view_number,
        lead(event_timestamp) over view_order as next_view_timestamp
    from session_events
    where is_page_view or is_screen_view
    window view_order as (partition by session_key, event_name order by event_number)
),

sessions as (
    select
        session_key,
        max(is_cut) as is_cut,
        min(event_timestamp) as first_timestamp,
        max(event_timestamp) as last_timestamp,
        count(*) as events,
        {{ count_if('is_page_view') }} as pageviews,
        {{ count_if('is_screen_view') }} as screen_views,
        {{ count_if('is_conversion') }} as conversions,
        {{ sum_int('engagement_time_msec') }} as engagement_time_msec,
        {{ sum_exact("if(event_name = 'purchase', purchase_revenue_usd, null)") }} as gross_revenue_usd,
        min(if(is_page_view or is_screen_view, event_number, null)) as first_view_number,
        coalesce(max(session_engaged), false) as is_marked_engaged,
        {{ count_if("ga_session_number = 1 or event_name in ('first_visit', 'first_open')") }} > 0 as is_new_user,
        max(is_bot_event) as is_bot,
        max(is_internal_event) as is_internal,
        {%- for name in ['session_start', 'purchase', 'add_to_cart', 'begin_checkout', 'sign_up', 'generate_lead'] %}
        {{ count_if("event_name = '" ~ name ~ "'") }} > 0 as has_{{ name }},
        {%- endfor %}

        -- Page views decide the landing and the exit. A session without one uses its other events.
        {%- for name, column, is_view in [
            ('page', 'page_path', 'is_page_view'),
            ('page_url', 'page_location', 'is_page_view'),
            ('screen', 'coalesce(screen_name, screen_class)', 'is_screen_view'),
        ] %}
        {{ first_of(column, 'event_number + if(' ~ is_view ~ ', 0, 1000000000)') }} as landing_{{ name }},
        {{ last_of(column, 'event_number + if(' ~ is_view ~ ', 1000000000, 0)') }} as exit_{{ name }},
        {%- endfor %}

        {%- for column in [
            'ga_session_number', 'platform', 'device_category', 'operating_system', 'browser',
            'country', 'region', 'city', 'app_version',
        ] %}
        {{ first_of(column, 'event_number') }} as {{ column }},
        {%- endfor %}
        {%- for field in ['source', 'medium', 'campaign', 'channel'] %}
        {{ first_of(
            "if(last_click_source is null, null, coalesce(last_click_" ~ field ~ ", '(not set)'))", 'event_number'
        ) }} as last_click_{{ field }},
        {%- endfor %}
        {%- for custom in custom_columns(['user']) %}
        {{ last_of(adapter.quote(custom.column), 'event_number') }} as {{ adapter.quote(custom.column) }},
        {%- endfor %}
        {{ first_of('user_id', 'event_number') }} as first_user_id,
        {{ last_of('user_id', 'event_number') }} as user_id
    from session_events
    group by session_key
),

touches as (
    {{ event_touches('session_events') }}
),

-- session_start and first_visit often carry placeholders such as `(cpc)`, so they yield to the landing.
first_touches as (
    select touches.*
    from touches
    inner join sessions on touches.session_key = sessions.session_key
    where true
    qualify row_number() over (
        partition by touches.session_key
        order by
            case
                when touches.event_name in ('session_start', 'first_visit', 'first_open') then 2
                when touches.event_number > sessions.first_view_number then 3
                else 1
            end,
            touches.event_number
    ) = 1
),

session_touches as (
    select
        sessions.session_key,
        coalesce(first_touches.source, '(direct)') as source,
        coalesce(first_touches.medium, '(none)') as medium,
        coalesce(first_touches.campaign, '(direct)') as campaign,
        first_touches.term,
        first_touches.content
    from sessions
    left join first_touches on sessions.session_key = first_touches.session_key
),

source_categories as (
    {{ categorize_sources('session_touches', ref('ga4_source_categories')) }}
),

session_channels as (
    select session_touches.*, {{ channel() }} as channel
    from session_touches
    left join source_categories on session_touches.source = source_categories.raw_source
)

select
    events.event_key,
    sequenced.session_key,
    events.property_id,
    events.event_date,
    sequenced.session_date,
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
    coalesce(item_totals.item_count, 0) as item_count,
    coalesce(item_totals.item_revenue_usd, 0) as item_revenue_usd,

    -- its place in the session
    sequenced.event_number as event_sequence_number,
    sequenced.event_number = 1 as is_first_event,
    sequenced.event_number = sessions.events as is_last_event,
    (events.event_timestamp - sequenced.previous_timestamp) / 1000000 as seconds_since_previous_event,
    views.view_number,
    (views.next_view_timestamp - events.event_timestamp) / 1000000 as seconds_to_next_view,

    -- the session
    sessions.user_id as session_user_id,
    sessions.first_user_id as session_first_user_id,
    sessions.ga_session_number,
    {{ from_micros('sessions.first_timestamp') }} as session_started_at,
    (sessions.last_timestamp - sessions.first_timestamp) / 1000000 as session_duration_seconds,
    sessions.events as session_events,
    sessions.pageviews as session_pageviews,
    sessions.screen_views as session_screen_views,
    sessions.conversions as session_conversions,
    sessions.engagement_time_msec as session_engagement_time_msec,
    sessions.gross_revenue_usd as session_gross_revenue_usd,
    sessions.landing_page,
    sessions.landing_page_url,
    sessions.exit_page,
    sessions.exit_page_url,
    sessions.landing_screen,
    sessions.exit_screen,
    session_channels.source,
    session_channels.medium,
    session_channels.campaign,
    session_channels.term,
    session_channels.content,
    session_channels.channel,
    sessions.last_click_source,
    sessions.last_click_medium,
    sessions.last_click_campaign,
    sessions.last_click_channel,
    sessions.has_session_start,
    sessions.has_purchase,
    sessions.has_add_to_cart,
    sessions.has_begin_checkout,
    sessions.has_sign_up,
    sessions.has_generate_lead,
    sessions.is_marked_engaged
        or sessions.engagement_time_msec >= {{ setting('engaged_seconds') * 1000 }}
        or sessions.pageviews + sessions.screen_views >= 2
        or sessions.conversions > 0 as is_engaged,
    sessions.is_new_user,
    sessions.is_cut,

    -- the session's, or the event's own where it has no session
    coalesce(sessions.is_bot, events.is_bot_event) as is_bot,
    coalesce(sessions.is_internal, events.is_internal_event) as is_internal,
    coalesce(sessions.platform, events.platform) as platform,
    coalesce(sessions.device_category, events.device_category) as device_category,
    coalesce(sessions.operating_system, events.operating_system) as operating_system,
    coalesce(sessions.browser, events.browser) as browser,
    coalesce(sessions.country, events.country) as country,
    coalesce(sessions.region, events.region) as region,
    coalesce(sessions.city, events.city) as city,
    coalesce(sessions.app_version, events.app_version) as app_version
    {%- for custom in custom_columns(['user']) %}{% set column = adapter.quote(custom.column) %},
    coalesce(sessions.{{ column }}, events.{{ column }}) as {{ column }}
    {%- endfor %}
    {{ select_custom_columns(['event', 'url'], 'events') }}
from events
left join item_totals on events.event_key = item_totals.event_key
left join sequenced on events.event_key = sequenced.event_key
left join views on events.event_key = views.event_key
left join sessions on sequenced.session_key = sessions.session_key
left join session_channels on sequenced.session_key = session_channels.session_key
