-- One row per row of spend, with its channel and its cost in the reporting currency.
-- A small campaign has days without a session, so those of the week before count too.
{% set window = date_window('spend_date', later=7) %}
{{ config(enabled=has_feed('spend'), tags=['campaigns'], cluster_by=['property_id']) }}

with spend as (
    select
        property_id, spend_date, currency, cost, clicks, impressions,
        {{ joined_text(['property_id', 'spend_date', 'source', 'medium', 'campaign', 'currency', 'feed_source']) }}
            as spend_key,
        {{ platform_of('source') }} as platform,
        {{ make_struct({
            'source': tidy_name('source'), 'medium': tidy_name('medium'), 'campaign': tidy_name('campaign'),
            'term': 'cast(null as string)', 'content': 'cast(null as string)',
        }) }} as touch
    from {{ ref('stg_spend') }}
    where spend_date {{ window.writes }}
),

ruled as (
    select *, {{ channel() }} as channel
    from (
        select
            *, touch.source, touch.medium, touch.campaign, touch.term, touch.content,
            cast(null as string) as ads_channel
        from ({{ with_source_category('spend', 'spend_key') }}) as categorized
    ) as sourced
),

visits as (
    select property_id, date_day, source, medium, campaign, channel, sum(sessions) as sessions
    from {{ ref('int_campaign_outcomes') }}
    where date_day {{ window.reads }} and sessions > 0
    group by property_id, date_day, source, medium, campaign, channel
),

-- Sessions know more than spend does, such as Google's own channel for an ad. So spend follows its sessions.
met as (
    select
        ruled.property_id, ruled.spend_date, ruled.platform, ruled.medium, ruled.campaign,
        coalesce(visits.channel, ruled.channel) as channel,
        visits.channel is not null as has_sessions,
        ruled.currency, ruled.cost, ruled.clicks, ruled.impressions
    from ruled
    left join visits
        on ruled.property_id = visits.property_id
        and ruled.platform = visits.source
        and ruled.campaign = visits.campaign
        and visits.date_day between ruled.spend_date - 7 and ruled.spend_date
        and (ruled.medium = visits.medium or ruled.channel = visits.channel)
    where true
    qualify row_number() over (
        partition by ruled.spend_key order by visits.date_day desc, visits.sessions desc, visits.channel asc
    ) = 1
),

dollars as (
    select property_id, event_date, max(usd_rate) as usd_rate
    from {{ ref('int_amounts') }}
    where event_date {{ window.writes }}
    group by property_id, event_date
)

select
    met.property_id, met.spend_date, met.platform as source, met.medium, met.campaign, met.channel, met.has_sessions,
    met.currency, met.cost, met.clicks, met.impressions,
    if(
        met.currency = {{ text(setting('currency')) }} or met.cost = 0,
        met.cost,
        round(met.cost * coalesce(rates.rate, if(met.currency = 'USD', dollars.usd_rate, null)), 6)
    ) as cost_base
from met
left join {{ fed_rates(window) }} as rates
    on met.property_id = rates.property_id and met.spend_date = rates.rate_date and met.currency = rates.currency
left join dollars on met.property_id = dollars.property_id and met.spend_date = dollars.event_date
