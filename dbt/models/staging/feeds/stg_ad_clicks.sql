-- One row per Google Ads click.
{% set window = date_window('click_date') %}
{{ config(enabled=has_feed('ad_clicks'), tags=['campaigns'], meta={'feed': 'ad_clicks', 'kept_by': 'feed_kept_rows'}) }}
{% set columns = {
    'feed_date': 'date', 'gclid': 'string', 'source': 'string', 'medium': 'string', 'campaign': 'string',
} %}

with clicks as (
    {{ no_rows(dict({'property_id': 'string', 'feed_source': 'string'}, **columns)) }}
    {{ union_queried_shards(feed_shards(), columns) }}
),

known as (
    select property_id, feed_date as click_date, gclid, source, medium, campaign, feed_source
    from clicks
    where gclid is not null
)

{{ with_unnamed_rows('known', window, 'gclid') }}
