-- The same rows, with their value, revenue and refund, in their own currency and in USD.
{{ config(materialized='ephemeral', enabled='ga4' in formats()) }}
{% set amounts = [
    ('purchase_revenue', is_one_of('event_name', setting('purchase_events'))),
    ('refund_value', "event_name = 'refund'"),
] %}

with sent as (
    select
        *,
        {{ get_param_float('value') }} as raw_value,
        {{ event_param('currency') }} as currency,
        {{ amount('event_value_in_usd') }} as event_value_usd
    from {{ ref('base_ga4__tags') }}
),

-- App stores' own events give millionths, and the same event logged by hand does not. No currency has
-- 100,000 units to the dollar, so the value in USD tells them apart.
scaled as (
    select
        *,
        if(
            (event_name = 'in_app_purchase' or starts_with(event_name, 'app_store_'))
            and coalesce(abs(raw_value) > 100000 * nullif(abs(event_value_usd), 0), abs(raw_value) >= 100000),
            raw_value / 1000000,
            raw_value
        ) as whole_value
    from sent
),

-- Google defines the amounts of the ecommerce record by `value`, which stands in where the record has none.
own as (
    select
        *,
        {{ amount('whole_value') }} as event_value
        {%- for name, applies in amounts %},
        coalesce({{ amount('ecommerce.' ~ name) }}, if({{ applies }}, {{ amount('whole_value') }}, null)) as {{ name }},
        {{ amount('ecommerce.' ~ name ~ '_in_usd') }} as recorded_{{ name }}
        {%- endfor %}
    from scaled
)

select
    *
    {%- for name, applies in amounts %},
    coalesce(
        -- The export writes 0 here for an amount that it does not have.
        if(ecommerce.{{ name }} is null, nullif(recorded_{{ name }}, 0), recorded_{{ name }}),
        if({{ applies }}, event_value_usd, null),
        if(upper(currency) = 'USD', {{ name }}, null),
        recorded_{{ name }}
    ) as {{ name }}_usd
    {%- endfor %}
from own
