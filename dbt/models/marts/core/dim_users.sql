-- One row per person, or per device whose sessions are stitched to nobody.
{{ all_history('Lifetime totals: any day can alter any user.') }}
{{ config(tags=['users'], cluster_by=['property_id', 'user_key'], meta={'custom_columns': ['user']}) }}

with activity as (
    select
        -- Hashing again is cheaper than reading the stored key for all history.
        {{ user_key('property_id', 'stitched_user_id', 'user_pseudo_id') }} as user_key,
        property_id,
        stitched_user_id as user_id,
        user_pseudo_id,
        session_date as activity_date,
        session_started_at as activity_at,
        true as is_session,
        source,
        medium,
        campaign,
        channel,
        user_first_touch_at,
        first_user_source,
        first_user_medium,
        first_user_campaign,
        coalesce(not is_new_user and ga_session_number > 1, false) as follows_a_session,
        is_engaged,
        is_bot,
        is_internal,
        pageviews,
        conversions,
        transactions,
        revenue_usd,
        refund_usd,
        revenue_base,
        refund_base
        {{ select_custom_columns(['user'], 'sessions') }}
    from {{ ref('fct_sessions') }} as sessions

    union all

    -- So that revenue adds up. With neither user nor device, it goes to the property's `unknown` row.
    select
        {{ user_key('property_id', 'user_id', 'user_pseudo_id') }} as user_key,
        property_id,
        user_id,
        user_pseudo_id,
        transaction_date as activity_date,
        transaction_at as activity_at,
        false as is_session,
        null as source,
        null as medium,
        null as campaign,
        null as channel,
        null as user_first_touch_at,
        null as first_user_source,
        null as first_user_medium,
        null as first_user_campaign,
        null as follows_a_session,
        false as is_engaged,
        is_bot,
        is_internal,
        0 as pageviews,
        0 as conversions,
        if(transaction_type = 'purchase', 1, 0) as transactions,
        revenue_usd,
        refund_usd,
        revenue_base,
        refund_base
        {%- for custom in custom_columns(['user']) %},
        null as {{ adapter.quote(custom.column) }}
        {%- endfor %}
    from {{ ref('fct_transactions') }}
    where session_key is null
),

-- Ties fall to the values themselves, which spares reading session_key for all history.
numbered as (
    select
        *,
        row_number() over (
            partition by user_key
            order by
                activity_date, activity_at, is_session, source, medium, campaign, channel,
                first_user_source, first_user_medium, first_user_campaign, follows_a_session
                {{ select_custom_columns(['user'], 'activity') }}
        ) as activity_number
    from activity
)

select
    user_key,
    property_id,
    case
        when max(user_id) is not null then 'person'
        when max(user_pseudo_id) is not null then 'device'
        else 'unknown'
    end as user_type,
    max(user_id) as user_id,
    if(max(user_id) is null, max(user_pseudo_id), null) as user_pseudo_id,
    count(distinct user_pseudo_id) as devices,
    min(activity_date) as first_seen_date,
    max(activity_date) as last_seen_date,
    min(activity_at) as first_seen_at,
    {{ first_of('source', 'activity_number') }} as first_source,
    {{ first_of('medium', 'activity_number') }} as first_medium,
    {{ first_of('campaign', 'activity_number') }} as first_campaign,
    {{ first_of('channel', 'activity_number') }} as first_channel,
    min(user_first_touch_at) as user_first_touch_at,
    {%- for field in ['source', 'medium', 'campaign'] %}
    {{ first_of(
        "if(first_user_source is null, null, coalesce(first_user_" ~ field ~ ", '(not set)'))", 'activity_number'
    ) }} as first_user_{{ field }},
    {%- endfor %}
    coalesce({{ first_of('follows_a_session', 'activity_number') }}, false) as predates_history,
    count(if(is_session, 1, null)) as sessions,
    count(if(is_engaged, 1, null)) as engaged_sessions,
    cast(coalesce(sum(pageviews), 0) as int64) as pageviews,
    cast(coalesce(sum(conversions), 0) as int64) as conversions,
    cast(coalesce(sum(transactions), 0) as int64) as transactions,
    {%- for unit in ['usd', 'base'] %}
    {{ sum_money('revenue_' ~ unit) }} as revenue_{{ unit }},
    {{ sum_money('refund_' ~ unit) }} as refund_{{ unit }},
    {{ sum_money('if(is_bot, revenue_' ~ unit ~ ', 0)') }} as bot_revenue_{{ unit }},
    {{ sum_money('if(is_internal, revenue_' ~ unit ~ ', 0)') }} as internal_revenue_{{ unit }},
    {%- endfor %}
    max(is_bot) as is_bot,
    max(is_internal) as is_internal
    {%- for custom in custom_columns(['user']) %},
    {{ last_of('numbered.' ~ adapter.quote(custom.column), 'activity_number') }} as {{ adapter.quote(custom.column) }}
    {%- endfor %}
from numbered
group by user_key, property_id
