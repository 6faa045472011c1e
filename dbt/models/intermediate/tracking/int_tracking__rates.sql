-- One row per day, segment and signal, beside what its history leads one to expect. A signal is a share: a param
-- of one type among its event's rows, an event among the segment's visitors, or the segment among all visitors.
-- Its floor is the most that it has held on every day of a week. So what comes and goes has none, and a break
-- cannot lower it while one sound week is remembered.
{% set memory = 56 %}
{% set window = date_window('event_date', later=memory + 7) %}
{{ config(enabled=has_mart('tracking'), cluster_by=['property_id']) }}
{% set place = 'property_id, dimension, platform, segment' %}
{% set signal = 'event_name, param, param_type' %}

with segmented as (
    select
        property_id,
        dimension,
        if(dimension in ('all', 'hostname'), '', coalesce(platform, '')) as platform,
        case dimension
            when 'all' then '' when 'platform' then coalesce(platform, '(not set)') when 'browser' then browser
            when 'app_version' then app_version else hostname
        end as segment,
        event_date,
        event_name,
        param,
        -- GA4 stores 12.0 as an integer.
        if(param_type in ('int', 'float'), 'number', param_type) as param_type,
        events,
        devices
    from {{ ref('int_tracking__counts') }}
    cross join {{ elements_of("['all', 'platform', 'browser', 'app_version', 'hostname']", 'dimension') }}
    where event_date {{ window.reads }}
        and not coalesce(is_bot or is_internal, false)
        and '(other)' not in (event_name, param)
        and param_type != 'empty'
),

summed as (
    select {{ place }}, event_date, {{ signal }}, sum(events) as events, sum(devices) as devices
    from segmented
    where segment != '(other)'
    group by all
),

-- A row with no event name is of the segment's visitors: the devices of its commonest event, whichever that is.
seen as (
    select
        {{ place }},
        event_date,
        if(is_traffic, '', event_name) as event_name,
        if(is_traffic, '', param) as param,
        if(is_traffic, '', param_type) as param_type,
        max(if(is_traffic, devices, events)) as events,
        max(devices) as devices
    from summed
    cross join {{ elements_of('[false, true]', 'is_traffic') }}
    group by 1, 2, 3, 4, 5, 6, 7, 8
),

wholes as (
    select {{ place }}, event_date, event_name as parent, events as out_of, devices as out_of_devices
    from seen
    where param = ''
),

-- One that has fewer days can have no floor, so it needs no row on the days that lack it.
regulars as (
    select property_id, if(param = '', '', event_name) as parent, {{ signal }}
    from seen
    where dimension = 'all' and event_name != ''
    group by all
    having count(*) >= 7
),

-- An app's versions come and go.
segments as (
    select distinct {{ place }} from summed where dimension != 'app_version'
),

days as (
    select property_id, event_date, out_of from wholes where dimension = 'all' and parent = ''
),

sides as (
    select {{ place }}, event_date, {{ signal }}, events, devices, 0 as out_of, 0 as out_of_devices from seen
    union all
    select {{ place }}, event_date, {{ signal }}, 0 as events, 0 as devices, out_of, out_of_devices
    from wholes
    inner join regulars using (property_id, parent)
    union all
    select
        {{ place }}, event_date, '' as event_name, '' as param, '' as param_type,
        0 as events, 0 as devices, out_of, out_of as out_of_devices
    from segments
    inner join days using (property_id)
),

shares as (
    select
        {{ place }}, event_date, {{ signal }},
        {{ day_number('event_date') }} as day_number,
        cast(sum(events) as int64) as events,
        cast(sum(devices) as int64) as devices,
        nullif(cast(sum(out_of) as int64), 0) as out_of,
        cast(sum(out_of_devices) as int64) as out_of_devices
    from sides
    group by all
),

weeks as (
    select *, if(count(out_of) over week_before = 7, min(events / out_of) over week_before, null) as week_floor
    from shares
    window week_before as (
        partition by {{ place }}, {{ signal }} order by day_number range between 7 preceding and 1 preceding
    )
),

-- With no week of its own, a version is held to its platform's, and so are a browser's params.
inherited as (
    select
        *,
        coalesce(week_floor, if(
            dimension = 'app_version' or (dimension = 'browser' and param != ''),
            max(if(dimension = 'platform', week_floor, null))
                over (partition by property_id, platform, event_date, {{ signal }}),
            null
        )) as held
    from weeks
),

remembered as (
    select
        *,
        coalesce(max(held) over so_far, 0) as floor_rate,
        sum(events) over so_far - events as earlier_events,
        sum(devices) over so_far - devices as earlier_devices,
        sum(if(events > 0, out_of, 0)) over so_far - if(events > 0, out_of, 0) as earlier_out_of,
        min(if(events > 0, day_number, null)) over so_far as first_seen,
        min(day_number) over so_far as segment_first_seen
    from inherited
    window so_far as (
        partition by {{ place }}, {{ signal }} order by day_number range between {{ memory }} preceding and current row
    )
),

overall as (
    select
        *,
        max(if(dimension = 'all', floor_rate, 0)) over everywhere > 0 as is_established,
        min(if(dimension = 'all', first_seen, null)) over everywhere
            - min(first_seen) over (partition by property_id, event_date) as arrived_after_days,
        max(if(dimension = 'all', earlier_events / nullif(earlier_devices, 0), null)) over everywhere as per_device,
        -- New installs, and so sign-ups, move on to the newest version.
        dimension = 'app_version' and param = '' and segment_first_seen < max(if(events > 0, segment_first_seen, 0))
            over (partition by property_id, dimension, platform, event_date, {{ signal }}) as is_superseded
    from remembered
    where event_date {{ window.writes }}
    window everywhere as (partition by property_id, event_date, {{ signal }})
)

select
    {{ place }}, event_date, {{ signal }},
    events,
    arrived_after_days,
    if(is_established, out_of, null) as out_of,
    if(is_established and not is_superseded, floor_rate * out_of, null) as floor_events,
    if(is_established, greatest(floor_rate, coalesce(earlier_events / nullif(earlier_out_of, 0), 0)) * out_of, null)
        as expected_events,
    if(is_established, if(param = '', coalesce(per_device, 1), out_of / nullif(out_of_devices, 0)), null)
        as events_per_device
from overall
where events > 0 or is_established
