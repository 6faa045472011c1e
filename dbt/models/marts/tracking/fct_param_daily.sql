-- One row per day, event name and param.
{% set window = date_window('event_date') %}
{{ config(enabled=has_mart('tracking'), cluster_by=['property_id', 'event_name']) }}

select
    property_id,
    event_date,
    event_name,
    param,
    cast(sum(events) as int64) as events,
    cast(sum(if(param_type = 'empty', 0, events)) as int64) as filled_events,
    {%- for type in ['string', 'int', 'float'] %}
    cast(sum(if(param_type = '{{ type }}', events, 0)) as int64) as {{ type }}_events,
    {%- endfor %}
    min(first_seen_at) as first_seen_at,
    max(last_seen_at) as last_seen_at
from {{ ref('int_tracking__counts') }}
where event_date {{ window.reads }} and param_type not in ('', 'ecommerce')
group by 1, 2, 3, 4
