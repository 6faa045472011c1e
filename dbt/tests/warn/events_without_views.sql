-- A source that has had no view in four weeks calls its views something else. All its sessions are then Direct.
{{ config(enabled=arrival_formats() | length > 0, meta={'later': 28}) }}
{% set window = tested_window(ref('int_ga4__daily_counts')) %}

with days as (
    select
        property_id,
        event_date as failed_on,
        events,
        sum(views) over (
            partition by property_id order by {{ day_number('event_date') }} range between 28 preceding and current row
        ) as views
    from {{ ref('int_ga4__daily_counts') }}
    where event_date {{ between_dates(add_days(window.start, -28), window.end) if execute }}
        and {{ is_one_of('property_id', arrival_rules() | sort) }}
)

select
    property_id,
    failed_on,
    events,
    'No event is a page_view or a screen_view. Map the name that views have in collector.event_names.' as advice
from days
where failed_on {{ window.writes }} and events > 0 and views = 0
