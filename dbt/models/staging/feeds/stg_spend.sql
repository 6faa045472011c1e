-- One row per entry of ga4.spend, day, campaign and currency.
{% set window = date_window('spend_date') %}
{{ config(enabled=has_feed('spend'), tags=['campaigns'], meta={'feed': 'spend', 'kept_by': 'feed_kept_rows'}) }}
{% set columns = {
    'feed_date': 'date', 'source': 'string', 'medium': 'string', 'campaign': 'string', 'currency': 'string',
    'cost_micros': 'int64', 'clicks': 'int64', 'impressions': 'int64',
} %}

with spend as (
    {{ no_rows(dict({'property_id': 'string', 'feed_source': 'string'}, **columns)) }}
    {{ union_spend_lines(feed_shards()) }}
    {{ union_queried_shards(feed_shards(), columns) }}
),

summed as (
    select
        property_id,
        feed_date as spend_date,
        source,
        medium,
        campaign,
        currency,
        cast(sum(cost_micros) as int64) / 1000000 as cost,
        cast(sum(clicks) as int64) as clicks,
        cast(sum(impressions) as int64) as impressions,
        feed_source
    from spend
    group by property_id, feed_date, source, medium, campaign, currency, feed_source
)

{{ with_unnamed_rows('summed', window, 'source, medium, campaign') }}
