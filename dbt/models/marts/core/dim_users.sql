-- One row per person, or per device whose sessions are stitched to nobody.
{{ all_history('Lifetime totals: any day can alter any user.') }}
{{ config(tags=['users'], cluster_by=['property_id', 'user_key'], meta={'custom_columns': ['user']}) }}

select
    user_key,
    property_id,
    case
        when max(user_id) is not null then 'person'
        when max(user_pseudo_id) is not null then 'device'
        else 'unknown'
    end as user_type,
    max(user_id) as user_id,
    if(max(user_id) is null, max(user_pseudo_id), null) as user_pseudo_id,
    count(distinct user_pseudo_id) as devices,
    min(first_seen_date) as first_seen_date,
    max(last_seen_date) as last_seen_date,
    min(first_seen_at) as first_seen_at,
    {%- for field in ['source', 'medium', 'campaign', 'channel'] %}
    {{ first_of('first_' ~ field, 'activity_month') }} as first_{{ field }},
    {%- endfor %}
    min(user_first_touch_at) as user_first_touch_at,
    {%- for field in ['source', 'medium', 'campaign'] %}
    {{ first_of('first_user_' ~ field, 'activity_month') }} as first_user_{{ field }},
    {%- endfor %}
    coalesce({{ first_of('follows_a_session', 'activity_month') }}, false) as predates_history,
    {%- for name in ['sessions', 'engaged_sessions', 'pageviews', 'conversions', 'transactions'] %}
    cast(coalesce(sum({{ name }}), 0) as int64) as {{ name }},
    {%- endfor %}
    {%- for unit in ['usd', 'base'] %}
    {{ sum_money('revenue_' ~ unit) }} as revenue_{{ unit }},
    {{ sum_money('refund_' ~ unit) }} as refund_{{ unit }},
    {{ sum_money('if(months.is_bot, revenue_' ~ unit ~ ', 0)') }} as bot_revenue_{{ unit }},
    {{ sum_money('if(months.is_internal, revenue_' ~ unit ~ ', 0)') }} as internal_revenue_{{ unit }},
    {%- endfor %}
    max(is_bot) as is_bot,
    max(is_internal) as is_internal
    {%- for custom in custom_columns(['user']) %}{% set column = adapter.quote(custom.column) %},
    {{ last_of('months.' ~ column, day_number('activity_month')) }} as {{ column }}
    {%- endfor %}
from {{ ref('int_user_months') }} as months
group by user_key, property_id
