-- One row per user, device, month and flag, which dim_users adds up. A month's last day is 30 days after its first.
{% set window = date_window('activity_month', earlier=30) %}
{{ config(tags=['users'], cluster_by=['property_id', 'user_key']) }}

with activity as (
    select
        -- Hashing again is cheaper than reading the stored key.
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
    where session_date {{ in_written_months(window) }}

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
    where transaction_date {{ in_written_months(window) }} and session_key is null
),

dated as (
    select *, {{ month_start('activity_date') }} as activity_month from activity
),

-- Each of a user's rows gets the month's first and latest values of them all.
-- Ties fall to the values themselves, which spares reading session_key.
shared as (
    select
        *,
        {%- for field in ['source', 'medium', 'campaign', 'channel'] %}
        first_value({{ field }} ignore nulls) over its_month as _first_{{ field }},
        {%- endfor %}
        {%- for field in ['source', 'medium', 'campaign'] %}
        first_value(if(first_user_source is null, null, coalesce(first_user_{{ field }}, '(not set)')) ignore nulls)
            over its_month as _first_user_{{ field }},
        {%- endfor %}
        {%- for custom in custom_columns(['user']) %}
        last_value(dated.{{ adapter.quote(custom.column) }} ignore nulls) over its_month as _last_{{ custom.column }},
        {%- endfor %}
        first_value(follows_a_session ignore nulls) over its_month as _follows_a_session
    from dated
    window its_month as (
        partition by user_key, activity_month
        order by
            activity_date, activity_at, is_session, source, medium, campaign, channel,
            first_user_source, first_user_medium, first_user_campaign, follows_a_session
            {{ select_custom_columns(['user'], 'dated') }}
        rows between unbounded preceding and unbounded following
    )
)

select
    user_key,
    property_id,
    activity_month,
    user_id,
    user_pseudo_id,
    is_bot,
    is_internal,
    min(activity_date) as first_seen_date,
    max(activity_date) as last_seen_date,
    min(activity_at) as first_seen_at,
    min(user_first_touch_at) as user_first_touch_at,
    {%- for field in ['source', 'medium', 'campaign', 'channel', 'user_source', 'user_medium', 'user_campaign'] %}
    any_value(_first_{{ field }}) as first_{{ field }},
    {%- endfor %}
    any_value(_follows_a_session) as follows_a_session,
    count(if(is_session, 1, null)) as sessions,
    count(if(is_engaged, 1, null)) as engaged_sessions,
    {%- for name in ['pageviews', 'conversions', 'transactions'] %}
    cast(coalesce(sum({{ name }}), 0) as int64) as {{ name }},
    {%- endfor %}
    {%- for name in ['revenue_usd', 'refund_usd', 'revenue_base', 'refund_base'] %}
    {{ sum_money(name) }} as {{ name }}{{ ',' if not loop.last }}
    {%- endfor %}
    {%- for custom in custom_columns(['user']) %},
    any_value(_last_{{ custom.column }}) as {{ adapter.quote(custom.column) }}
    {%- endfor %}
from shared
group by user_key, property_id, activity_month, user_id, user_pseudo_id, is_bot, is_internal
