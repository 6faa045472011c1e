-- An example of a model of your own: one row per view_content event. Copy it, or delete it.
{% set window = date_window('event_date') %}
-- Each row needs only its own date, so a view will do. Without `may_be_view` it is stored.
{{ config(cluster_by=['content_id'], meta={'may_be_view': true}) }}

with content_events as (
    select
        event_key,
        property_id,
        event_date,
        event_at,
        user_id,
        user_pseudo_id,
        platform,
        device_category,
        screen_name,
        {{ get_param_string('content_id') }} as content_id,
        {{ get_param_date_from_string('publish_date') }} as publish_date,
        {{ get_param_string('content_source') }} as content_source
    from {{ ref('int_events') }}
    where event_date {{ window.reads }} and event_name = 'view_content'
)

-- Staging has dropped exact copies. An app that retries may also change a param along the way.
{{ deduplicate(
    'content_events',
    partition_by='property_id, event_date, coalesce(user_pseudo_id, event_key), event_at, content_id',
    order_by='event_key',
) }}
