-- One row per source row, by the day it arrived, in GA4's terms. The only reader of a collector's events.
{% set is_on = 'collector' in formats() %}
{{ config(enabled=is_on, tags=['ga4', 'events'], meta={'format': 'collector', 'kept_by': 'arrivals_kept_rows'}) }}
{% set window = date_window('arrival_date') %}

with source_rows as {{ streamed() }} (
    {%- for part in (arrived_parts('collector', setting('collector'), window) if is_on else []) %}
    select
        {{ text(part.property_id) }} as property_id,
        _arrival_date as arrival_date
        {%- for role, places in part.settings.columns | dictsort %},
        coalesce(
            {%- for name in places %}
            {{ column_micros(part, name, part.settings.times_in) if role in ('event_time', 'arrived_at')
                else column_amount(part, name) if role == 'value' else column_text(part, name) }},
            {%- endfor %}
            null
        ) as {{ role }}
        {%- endfor %}
    from ({{ part.rows }}) as source_row
    {{ 'union all' if not loop.last }}
    {%- endfor %}
),

parsed as {{ streamed() }} (
    select
        *,
        {{ params_from_json('properties') }} as event_params,
        {{ parse_amount('value') }} as event_value,
        case
            when event_name is null then null
            {%- for id, own in (setting('collector') if is_on else {}) | dictsort %}
            {%- for theirs, ours in own.event_names | dictsort %}
            when property_id = {{ text(id) }} and event_name = {{ text(theirs) }} then {{ text(ours) }}
            {%- endfor %}{% endfor %}
            else event_name
        end as name
    from source_rows
)

select
    property_id,
    arrival_date,
    event_id,
    -- Without an id, only a row that says all the same is a copy.
    {{ hash_key([
        'property_id', 'event_id', 'event_name', 'device_id', 'url', 'order_id',
        'if(event_id is null, ' ~ joined_text([
            'event_time', 'user_id', 'session_id', 'referrer', float_text('event_value'), params_text('event_params'),
        ]) ~ ', null)',
    ]) }} as copy_key,
    arrived_at as collected_timestamp,
    event_time as event_timestamp,
    name as event_name,
    event_params,

    -- identity
    stream_id,
    upper(coalesce(platform, 'web')) as platform,
    {{ known_id('user_id') }} as user_id,
    {{ known_id('device_id') }} as user_pseudo_id,
    -- Trackers send -1, 0 or a UUID of zeros for no session.
    if({{ regex_contains('session_id', '^(?:-1|[-0]+)(?:\\.0)?$') }}, null, {{ known_id('session_id') }})
        as tracker_session_id,
    {{ parse_int('session_number') }} as session_number,

    -- page, device and place
    {{ parse_int('engagement_msec') }} as engagement_time_msec,
    -- Trackers keep these among the properties. The plainest names mean something else on other events.
    {%- for name, column, of_any_event, view, of_view in [
        ('raw_location', 'url', ['$current_url', '[Amplitude] Page Location', '[Amplitude] Page URL'], 'page_view', ['page_location', 'url']),
        ('raw_referrer', 'referrer', ['$referrer'], 'page_view', ['page_referrer', 'referrer', '[Amplitude] Previous Page Location']),
        ('page_title', 'page_title', ['[Amplitude] Page Title'], 'page_view', ['page_title', 'title']),
        ('screen_name', 'screen_name', ['$screen_name', '[Amplitude] Screen Name'], 'screen_view', ['screen_name', 'name']),
    ] %}
    coalesce(
        {{ column }}
        {%- for key in of_any_event %},
        {{ get_param_string(key) }}
        {%- endfor %}
        {%- for key in of_view %},
        if(name = '{{ view }}', {{ get_param_string(key) }}, null)
        {%- endfor %}
    ) as {{ name }},
    {%- endfor %}
    useragent,
    country,
    region,
    city,

    -- ecommerce
    {{ known_id('order_id') }} as transaction_id,
    -- An amount may hold a sign or a code that names its currency.
    coalesce(
        currency,
        if(event_value is null, null, {{ regex_extract('value', '((?:US|CA|A|R)?\\$|[€£₹]|[A-Z]{3})') }})
    ) as currency,
    event_value,
    items as items_json
from parsed
