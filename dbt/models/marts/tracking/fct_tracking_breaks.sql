-- One row per day and broken event, param or segment, in the segment that accounts for it best.
-- The tracking tests and `latehits explain` both read it.
{% set window = date_window('event_date') %}
{{ config(enabled=has_mart('tracking'), cluster_by=['property_id']) }}
{% set is_conversion = is_one_of('event_name', setting('conversion_events') + setting('purchase_events')) %}
{% set its_segment = 'partition by property_id, event_date, dimension, platform, segment' %}
{% set its_signal = 'partition by property_id, event_date, event_name, param, param_type' %}

with rates as (
    select
        *,
        if(param = '', '', event_name) as parent,
        if(param = '', event_name, param) as name,
        lower({{ regex_replace("if(param = '', event_name, param)", '[-_. ]', '') }}) as plain_name,
        {{ is_conversion }} as is_conversion,
        -- Nothing is taken to be certain.
        if(param = '', expected_events, least(expected_events, 0.98 * out_of)) as likely
    from {{ ref('int_tracking__rates') }}
    where event_date {{ window.reads }}
),

-- The log-likelihood ratio of the shortfall, counted in devices: Poisson for events, and binomial for params.
scored as (
    select
        *,
        if(events < likely, (
            if(events > 0, events * ln(greatest(events, 1) / likely), 0)
            + if(param = '', likely - events, (out_of - events) * ln(greatest(out_of - events, 1) / (out_of - likely)))
        ) / events_per_device, 0) as surprise,
        -- A wrong name is not missed once the right one is back.
        arrived_after_days > min(if(events > 0, arrived_after_days, null))
            over ({{ its_segment }}, parent, plain_name, param_type = 'ecommerce') as was_a_slip,
        min(name) over ({{ its_segment }}, parent, plain_name)
            != max(name) over ({{ its_segment }}, parent, plain_name) as has_twin
    from rates
),

heirs as (
    select * from scored where events >= 3 and name != '' and param_type != 'ecommerce'
),

-- Each signal beside the one that has most likely taken its place.
paired as (
    select
        lost.*,
        heir.name as new_name,
        heir.param_type as new_type,
        heir.events as new_events,
        lost.plain_name = heir.plain_name as is_alike
    from scored as lost
    left join heirs as heir
        on lost.property_id = heir.property_id
        and lost.event_date = heir.event_date
        and lost.dimension = heir.dimension
        and lost.platform = heir.platform
        and lost.segment = heir.segment
        and lost.parent = heir.parent
        and lost.name != ''
        and lost.param_type != 'ecommerce'
        and if(
            lost.name = heir.name,
            lost.param_type != heir.param_type,
            heir.arrived_after_days >= greatest(7, lost.arrived_after_days + 1)
        )
        and (
            (lost.name != heir.name and lost.plain_name = heir.plain_name and heir.events >= 0.1 * lost.events)
            or (
                -- A new event on a day of few orders must not page.
                lost.events < if(lost.is_conversion and lost.param = '', 0.3, 0.8) * lost.floor_events
                and lost.surprise >= 4
                and (lost.name = heir.name or (lost.param_type = heir.param_type and not heir.has_twin))
                -- A param's share is steadier than an event's.
                and abs(ln(heir.events / greatest(lost.likely - lost.events, 1))) < if(lost.param = '', 1, 0.4)
            )
        )
    where lost.out_of is not null and not coalesce(lost.was_a_slip, false)
    qualify row_number() over (
        partition by
            lost.property_id, lost.event_date, lost.dimension, lost.platform, lost.segment,
            lost.event_name, lost.param, lost.param_type
        order by {{ edit_distance('lost.plain_name', 'heir.plain_name') }}, heir.name, heir.param_type
    ) = 1
),

-- A new name takes the place of only one other: the one that is missed most.
claims as (
    select *, is_alike or name = first_value(name) over its_claims as is_granted
    from paired
    window its_claims as (partition by property_id, event_date, parent, new_name order by surprise desc, name asc)
),

claimed as (
    select
        * replace (
            if(is_granted, new_name, null) as new_name,
            if(is_granted, new_type, null) as new_type,
            if(is_granted, new_events, null) as new_events
        )
    from claims
),

judged as (
    select
        *,
        -- Platforms send different params, so overall a param's share moves with their mix.
        (param = '' or dimension != 'all') and coalesce(new_name is not null or case
            when name = '' then events < 0.4 * floor_events and surprise >= 25
            -- An optional param follows what visitors do.
            when param != '' and floor_events < 0.8 * out_of then events < 0.1 * floor_events and surprise >= 25
            when events < 0.1 * floor_events then surprise >= 8
            -- A few busy devices can move a share a long way, so a partial loss takes more evidence.
            when param = '' then events < 0.4 * floor_events and surprise >= 25
            else events < 0.7 * floor_events and surprise >= if(is_conversion, 8, 30)
        end, false) as is_broken,
        -- A segment is named only where it explains clearly more than the whole property does.
        if(dimension = 'all', 1.1, 1) * coalesce(10 * new_events * (new_events / (new_events + events)), surprise)
            as fit
    from claimed
    where not {{ is_one_of('name', setting('unwatched_names')) }}
),

breaks as (
    select
        property_id, event_date, event_name, param, param_type,
        case
            when new_name = name then 'retyped' when new_name is not null then 'renamed' else 'vanished'
        end as kind,
        dimension, platform, segment, events, out_of, expected_events, new_name, new_type, new_events,
        greatest(surprise, coalesce(new_events, 0)) as score
    from judged
    where true
    qualify count(if(is_broken, 1, null)) over ({{ its_signal }}) > 0
        and row_number() over (
            {{ its_signal }} order by new_name is null asc, fit desc, dimension asc, platform asc, segment asc
        ) = 1
    {%- if setting('tracking_plan') %}

    union all

    select
        property_id, event_date, event_name, param, param_type, 'off_plan' as kind,
        'all' as dimension, '' as platform, '' as segment, events, out_of, out_of as expected_events,
        null as new_name, null as new_type, null as new_events, 0 as score
    from {{ ref('int_tracking__plan_faults') }}
    where event_date {{ window.reads }}
    {%- endif %}
)

select
    property_id,
    event_date,
    event_name,
    param,
    param_type,
    kind,
    dimension,
    platform,
    segment,
    events,
    out_of,
    round(cast(expected_events as {{ sql_type('float64') }}), 1) as expected_events,
    new_name,
    new_type,
    new_events,
    round(cast(score as {{ sql_type('float64') }}), 1) as score,
    {{ is_conversion }} and (
        kind = 'off_plan'
        or (
            param in ('', 'value', 'currency', 'transaction_id', 'items')
            and (kind != 'vanished' or events < 0.5 * expected_events)
        )
    ) as is_urgent
from breaks
