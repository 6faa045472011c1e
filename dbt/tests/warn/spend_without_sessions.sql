-- Cost whose campaign no session names, beside the day's campaigns whose names come nearest. An ad that
-- nobody clicked brings no session.
{{ config(enabled=has_feed('spend')) }}

with unmatched as (
    select property_id, spend_date as failed_on, source, medium, campaign, currency, {{ sum_exact('cost') }} as cost
    from {{ written_rows(ref('int_spend')) }} as spend
    where not has_sessions and spend.cost > 0 and coalesce(clicks, 1) > 0
        and {{ is_complete_day('property_id', 'spend_date') }}
    group by 1, 2, 3, 4, 5, 6
),

visited as (
    select distinct property_id, date_day, concat(source, ' / ', medium, ' / ', campaign) as name
    from {{ ref('int_campaign_outcomes') }}
    where date_day {{ tested_window(ref('int_spend')).writes }} and sessions > 0 and channel != 'Direct'
),

ranked as (
    select
        unmatched.*,
        visited.name,
        row_number() over (
            partition by unmatched.property_id, failed_on, source, medium, campaign, currency
            order by
                {{ edit_distance("concat(source, ' / ', medium, ' / ', campaign)", 'substr(visited.name, 1, 200)') }},
                visited.name
        ) as nearness
    from unmatched
    left join visited on unmatched.property_id = visited.property_id and unmatched.failed_on = visited.date_day
),

suggested as (
    select
        property_id, failed_on, source, medium, campaign, currency,
        min(cost) as cost,
        string_agg(name, ', ' order by nearness) as nearest_campaigns
    from ranked
    where nearness <= 3
    group by 1, 2, 3, 4, 5, 6
)

select
    *,
    concat(
        currency, ' ', {{ float_text('cost') }}, ' of ', source, ' / ', medium, ' / ', campaign, ' meets no session.',
        coalesce(' The nearest are ' || nearest_campaigns || '.', ''),
        ' Tag its ads with these names, or correct them in ga4.spend or ga4.source_aliases.'
    ) as advice
from suggested
