-- One row per day, campaign, channel and currency. Outcomes and spend are stacked and not joined, so neither can
-- be lost or doubled.
{% set window = date_window('date_day') %}
{{ config(enabled=has_mart('campaigns'), tags=['campaigns'], cluster_by=['property_id', 'campaign']) }}

with stacked as (
    select
        property_id, date_day, source, medium, campaign, channel, currency, is_bot, is_internal,
        sessions, transactions,
        {%- for name in campaign_revenues() %}
        {{ name }},
        {%- endfor %}
        cast(null as {{ sql_type('float64') }}) as cost,
        cast(null as {{ sql_type('float64') }}) as cost_base,
        cast(null as int64) as clicks,
        cast(null as int64) as impressions,
        true as has_sessions
    from {{ ref('int_campaign_outcomes') }}
    where date_day {{ window.reads }}
    {%- if has_feed('spend') %}

    union all

    select
        property_id, spend_date as date_day, source, medium, campaign, channel, currency,
        false as is_bot, false as is_internal, 0 as sessions, 0 as transactions,
        {%- for name in campaign_revenues() %}
        {{ 0 if has_mart('attribution') or name.startswith('revenue') else 'null' }} as {{ name }},
        {%- endfor %}
        cost, cost_base, clicks, impressions, has_sessions
    from {{ ref('int_spend') }}
    where spend_date {{ window.reads }}
    {%- endif %}
)

select
    property_id, date_day, source, medium, campaign, channel, currency, is_bot, is_internal,
    if(count(cost) = 0, null, {{ sum_exact('cost') }}) as cost,
    if(count(cost_base) = 0, null, {{ sum_exact('cost_base') }}) as cost_base,
    if(count(cost_base) = 0, null, {{ sum_exact('if(has_sessions, 0, cost_base)') }}) as unmatched_cost_base,
    cast(sum(clicks) as int64) as clicks,
    cast(sum(impressions) as int64) as impressions,
    cast(coalesce(sum(sessions), 0) as int64) as sessions,
    cast(coalesce(sum(transactions), 0) as int64) as transactions
    {%- for name in campaign_revenues() %},
    {{ sum_money(name) }} as {{ name }}
    {%- endfor %}
from stacked
group by property_id, date_day, source, medium, campaign, channel, currency, is_bot, is_internal
