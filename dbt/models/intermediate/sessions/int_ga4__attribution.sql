-- One row per session, with its last non-direct touch: its own, else the device's latest in range.
{% set days = setting('last_non_direct_days') %}
{% set window = date_window('session_date', later=days) %}
{{ config(tags=['attribution'], cluster_by=['property_id']) }}
{% set fields = ['source', 'medium', 'campaign', 'channel'] %}

with touches as (
    select
        session_key,
        property_id,
        session_date,
        {%- for field in fields %}
        {{ field }},
        last_value(if(channel = 'Direct', null, {{ field }}) ignore nulls) over so_far as latest_{{ field }},
        {%- endfor %}
        last_value(if(channel = 'Direct', null, session_date) ignore nulls) over so_far as latest_date
    from {{ ref('int_ga4__sessions') }}
    where session_date {{ window.reads }}
    window so_far as (
        partition by property_id, user_pseudo_id order by session_date, session_started_at, session_key
        rows between unbounded preceding and current row
    )
)

select
    session_key,
    property_id,
    session_date
    {%- for field in fields %},
    if(latest_date >= session_date - {{ days }}, latest_{{ field }}, {{ field }}) as last_non_direct_{{ field }}
    {%- endfor %}
from touches
