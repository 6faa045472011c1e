-- One row per day, campaign, channel and currency. Sessions, orders and credits are stacked and not joined, so
-- none can be lost or doubled. An order after midnight belongs to the session of the day before, hence the reach.
{% set window = date_window('date_day', earlier=setting('session_max_midnights')) %}
{{ config(enabled=has_mart('campaigns'), tags=['campaigns'], cluster_by=['property_id']) }}
{% set base = text(setting('currency')) %}

with orders as (
    select *, coalesce(session_date, transaction_date) as date_day
    from {{ ref('fct_transactions') }}
    where transaction_date {{ window.reads }} and transaction_type = 'purchase'
),
{%- if has_mart('attribution') %}

touches as (
    select * from {{ ref('fct_attribution') }} where event_date {{ window.reads }}
),
{%- endif %}

outcomes as (
    select
        session_key, property_id, session_date as date_day, source, medium, campaign, channel, is_bot, is_internal,
        {{ base }} as currency, 1 as sessions, 0 as transactions,
        0e0 as revenue, 0e0 as revenue_usd, 0e0 as revenue_base
    from {{ ref('fct_sessions') }}
    where session_date {{ window.writes }}

    union all

    select
        session_key, property_id, date_day, source, medium, campaign, channel, is_bot, is_internal,
        currency, 0 as sessions, 1 as transactions,
        if(currency = {{ base }}, revenue_base, revenue) as revenue, revenue_usd, revenue_base
    from orders
),

stacked as (
    select
        outcomes.property_id,
        date_day,
        {%- for field in ['source', 'medium', 'campaign'] %}
        {{ as_advertised(field, 'outcomes') }} as {{ field }},
        {%- endfor %}
        channel, currency, is_bot, is_internal, sessions, transactions, revenue, revenue_usd, revenue_base
        {%- for name in attribution_models() %},
        {{ '0e0' if has_mart('attribution') else 'null' }} as {{ name }}_revenue_base
        {%- endfor %}
    from outcomes
    {{ join_ad_sessions('outcomes', window.writes) }}
    {%- if has_mart('attribution') %}

    union all

    -- A purchase that conversion_events does not name has no touches, and all of it goes to its own session.
    select
        orders.property_id,
        orders.date_day,
        {%- for field in ['source', 'medium', 'campaign', 'channel'] %}
        coalesce(touches.{{ field }}, orders.{{ field }}) as {{ field }},
        {%- endfor %}
        {{ base }} as currency, orders.is_bot, orders.is_internal,
        0 as sessions, 0 as transactions, 0 as revenue, 0 as revenue_usd, 0 as revenue_base
        {%- for name in attribution_models() %},
        if(touches.{{ name }}_weight = 0, 0, round(orders.revenue_base * coalesce(touches.{{ name }}_weight, 1), 6))
            as {{ name }}_revenue_base
        {%- endfor %}
    from orders
    left join touches on orders.event_key = touches.event_key
    {%- endif %}
)

select
    property_id,
    date_day,
    coalesce({{ platform_of('source') }}, '(no session)') as source,
    coalesce({{ tidy_name('medium') }}, '(no session)') as medium,
    coalesce({{ tidy_name('campaign') }}, '(no session)') as campaign,
    channel,
    currency,
    is_bot,
    is_internal,
    cast(coalesce(sum(sessions), 0) as int64) as sessions,
    cast(coalesce(sum(transactions), 0) as int64) as transactions
    {%- for name in campaign_revenues() %},
    {{ sum_money(name) }} as {{ name }}
    {%- endfor %}
from stacked
group by 1, 2, 3, 4, 5, 6, 7, 8, 9
