-- One row per session, with the user it is stitched to. Only the same device lends its user id.
{% set look_back, look_ahead = setting('look_back_days'), setting('look_ahead_days') %}
{% set window = date_window('session_date', earlier=look_ahead, later=look_back) %}
{{ config(tags=['identity'], cluster_by=['property_id']) }}

with neighbours as (
    select
        session_key,
        property_id,
        session_date,
        user_id,
        last_value(user_id ignore nulls) over earlier_sessions as earlier_user_id,
        last_value(if(user_id is null, null, session_date) ignore nulls) over earlier_sessions as earlier_date,
        first_value(first_user_id ignore nulls) over later_sessions as later_user_id,
        first_value(if(user_id is null, null, session_date) ignore nulls) over later_sessions as later_date
    from {{ ref('int_ga4__sessions') }}
    where session_date {{ window.reads }}
    window
        earlier_sessions as (
            partition by property_id, user_pseudo_id order by session_date, session_started_at, session_key
            rows between unbounded preceding and current row
        ),
        later_sessions as (
            partition by property_id, user_pseudo_id order by session_date, session_started_at, session_key
            rows between current row and unbounded following
        )
),

stitched as (
    select
        *,
        case
            when user_id is not null then 'own'
            when {{ look_back }} > 0 and earlier_date >= session_date - {{ look_back }} then 'look_back'
            when {{ look_ahead }} > 0 and later_date <= session_date + {{ look_ahead }} then 'look_ahead'
        end as stitched_by
    from neighbours
)

select
    session_key,
    property_id,
    session_date,
    case stitched_by
        when 'own' then user_id
        when 'look_back' then earlier_user_id
        when 'look_ahead' then later_user_id
    end as stitched_user_id,
    stitched_by
from stitched
