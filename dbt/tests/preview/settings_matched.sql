-- For a preview alone, which reads the stored rows: each event name, with the events that each bot and
-- internal rule matches, beside the sessions that each channel rule is applied to. It never fails.
{{ config(meta={'is_for_preview': true}, warn_if='< 0', error_if='< 0') }}
{% set days = in_ranges(requested_ranges() if execute and latehits_plan() else []) %}

with events as (
    select
        event_name
        {%- for name, rules in [('bot_rules', setting('bot_rules')), ('internal_rules', setting('internal_rules'))] %}
        {%- for rule in rules %},
        count(if({{ matches_event_rules([rule], 'staged') }}, 1, null)) as {{ name }}_{{ loop.index }}
        {%- endfor %}
        {%- endfor %}
    from {{ ref('int_events') }} as staged
    where event_date {{ days }}
    group by event_name
),

touched as (
    select
        session_key, source, medium, campaign, term, content, channel,
        {{ make_struct({'source': 'source'}) }} as touch
    from {{ ref('int_ga4__sessions') }}
    where session_date {{ days }}
),

sessions as (
    select
        count(*) as sessions
        {%- for rule in setting('channel_rules') %},
        count(if({{ matches_rule(rule.when) }} and channel = {{ text(rule.channel) }}, 1, null))
            as channel_rules_{{ loop.index }}
        {%- endfor %}
    from ({{ with_source_category('touched') }}) as categorized
)

select events.*, sessions.*
from events
cross join sessions
