-- One row per user and day on which GA4 exported them, which is when their data changed.
{% set window = date_window('export_date') %}
{{ config(
    enabled=has_feed('user_exports'), tags=['user_exports'],
    meta={'feed': 'user_exports', 'kept_by': 'feed_kept_rows'},
) }}
{% set fields = {
    'user_id': 'string',
    'pseudo_user_id': 'string',
    'user_info': {'last_active_timestamp_micros': 'int64'},
    'user_ltv': {'revenue_in_usd': 'float64', 'sessions': 'int64', 'purchases': 'int64'},
    'predictions': {
        'purchase_score_7d': 'float64', 'in_app_purchase_score_7d': 'float64',
        'churn_score_7d': 'float64', 'revenue_28d_in_usd': 'float64',
    },
    'audiences': [{'name': 'string'}],
} %}

with export as (
    {{ no_user_shard(fields) }}
    {{ union_user_shards(feed_shards(), fields) }}
),

known as (
    select
        property_id,
        export_date,
        {{ known_id('user_id') }} as user_id,
        {{ known_id('pseudo_user_id') }} as user_pseudo_id,
        replace({{ array_text('audiences', 'audience', "coalesce(audience.name, '')", sort=true) }}, chr(30), ' | ')
            as audiences,
        predictions.purchase_score_7d,
        predictions.in_app_purchase_score_7d,
        predictions.churn_score_7d,
        predictions.revenue_28d_in_usd as predicted_revenue_28d_usd,
        user_ltv.revenue_in_usd as lifetime_revenue_usd,
        user_ltv.sessions as lifetime_sessions,
        user_ltv.purchases as lifetime_purchases,
        {{ from_micros('user_info.last_active_timestamp_micros') }} as last_active_at,
        feed_source
    from export
    where coalesce({{ known_id('user_id') }}, {{ known_id('pseudo_user_id') }}) is not null
)

{{ with_unnamed_rows('known', window, 'user_id is null', feed_shards()) }}
