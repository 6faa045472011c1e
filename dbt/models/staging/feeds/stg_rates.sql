-- One row per day with events or spend, and currency: the rate in force on that day.
{% set window = date_window('rate_date') %}
{{ config(enabled=has_feed('rates'), tags=['commerce'], meta={'feed': 'rates', 'kept_by': 'feed_kept_rows'}) }}

{{ no_rows({
    'property_id': 'string', 'rate_date': 'date', 'currency': 'string', 'to_currency': 'string', 'rate': 'float64',
}) }}
{{ union_rate_lines(feed_shards()) }}
