-- One row per day, last non-direct channel, landing page, device and country.
{% set window = date_window('date_day') %}
{{ config(enabled=has_mart('traffic'), tags=['traffic'], cluster_by=['property_id', 'last_non_direct_channel']) }}

with activity as (
    select
        property_id, session_date as date_day, last_non_direct_channel,
        landing_hostname, landing_page, device_category, country, is_bot, is_internal,
        true as is_session, is_engaged, is_new_user, pageviews, conversions, transactions,
        revenue_usd, refund_usd, revenue_base, refund_base
    from {{ ref('fct_sessions') }}
    where session_date {{ window.reads }}

    union all

    -- So that revenue adds up.
    select
        property_id, transaction_date as date_day, channel as last_non_direct_channel,
        null as landing_hostname, null as landing_page, null as device_category, null as country, is_bot, is_internal,
        false as is_session, false as is_engaged, false as is_new_user, 0 as pageviews, 0 as conversions,
        if(transaction_type = 'purchase', 1, 0) as transactions, revenue_usd, refund_usd, revenue_base, refund_base
    from {{ ref('fct_transactions') }}
    where transaction_date {{ window.reads }} and session_key is null
)

select
    property_id,
    date_day,
    last_non_direct_channel,
    landing_hostname,
    landing_page,
    device_category,
    country,
    is_bot,
    is_internal,
    count(if(is_session, 1, null)) as sessions,
    count(if(is_engaged, 1, null)) as engaged_sessions,
    count(if(is_new_user, 1, null)) as new_user_sessions,
    cast(coalesce(sum(pageviews), 0) as int64) as pageviews,
    cast(coalesce(sum(conversions), 0) as int64) as conversions,
    cast(coalesce(sum(transactions), 0) as int64) as transactions
    {%- for name in ['revenue_usd', 'refund_usd', 'revenue_base', 'refund_base'] %},
    {{ sum_money(name) }} as {{ name }}
    {%- endfor %}
from activity
group by 1, 2, 3, 4, 5, 6, 7, 8, 9
