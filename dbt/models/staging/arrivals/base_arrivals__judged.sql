-- The same rows, each on its event's own date, with the reason in `left_out` if it is not an event.
{{ config(materialized='ephemeral', enabled=arrival_rules() | length > 0) }}
{% set rules = arrival_rules() %}

with dated as (
    select
        *,
        case
            when event_timestamp not between 0 and 200000000000000000 then null
            {%- for id, rule in rules | dictsort %}
            when property_id = {{ text(id) }} then {{ local_date(from_micros('event_timestamp'), rule.timezone) }}
            {%- endfor %}
        end as own_date,
        {%- for limit in ['days_late', 'days_early'] %}
        case property_id
            {%- for id, rule in rules | dictsort %}
            when {{ text(id) }} then {{ rule['max_' ~ limit] }}
            {%- endfor %}
        end as {{ limit }},
        {%- endfor %}
        {{ url_host('raw_location') }} as page_hostname,
        -- Of copies that were collected at one moment, the same one wins in every build.
        {{ hash_key(
            ['property_id', 'arrival_date', params_text('event_params', sort=false)] + arrival_columns() | list
        ) }} as row_hash
    from {{ ref('base_arrivals__rows') }}
),

screened as (
    select
        *,
        case
            when own_date is null then 'no_time'
            when own_date < arrival_date - days_late then 'too_late'
            when own_date > arrival_date + days_early then 'too_early'
        end as set_aside_as
    from dated
)

select
    *,
    if(set_aside_as is null, own_date, arrival_date) as event_date,
    case
        when set_aside_as is not null then set_aside_as
        when lag(arrival_date) over copies >= arrival_date - (days_late + days_early) then 'duplicate'
        when {{ is_one_of('event_name', setting('exclude_events')) }}
            or {{ is_one_of('page_hostname', setting('exclude_hostnames')) }} then 'excluded'
    end as left_out,
    -- The first device that arrived under the same session id, after its day of arrival.
    min(if(
        set_aside_as is null and user_pseudo_id != tracker_session_id,
        cast(arrival_date as string) || user_pseudo_id,
        null
    )) over its_session as first_device
from screened
window
    copies as (
        partition by copy_key, set_aside_as is null order by arrival_date, coalesce(collected_timestamp, 0), row_hash
    ),
    its_session as (
        partition by property_id, coalesce(tracker_session_id, row_hash)
        order by {{ day_number('coalesce(own_date, arrival_date)') }} range between 1 preceding and 1 following
    )
