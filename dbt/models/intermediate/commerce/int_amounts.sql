-- One row per purchase or refund event, repeats included, with its amount in each currency. It has no reach,
-- so a changed rate rewrites its own date and not those of the long look back for repeats.
{% set window = date_window('event_date') %}
{{ config(tags=['commerce'], cluster_by=['property_id']) }}
{% set base = text(setting('currency')) %}

with events as (
    select
        event_key,
        session_key,
        property_id,
        event_date,
        event_name = 'refund' as is_refund,
        -- A tag may send a sign for the code. With neither, it is the reporting currency.
        case trim(currency)
            when '$' then if(
                {{ base }} in ('AUD', 'CAD', 'NZD', 'SGD', 'HKD', 'TWD', 'MXN', 'ARS', 'CLP', 'COP'), {{ base }}, 'USD'
            )
            when '€' then 'EUR' when '£' then 'GBP' when '₹' then 'INR'
            when 'US$' then 'USD' when 'CA$' then 'CAD' when 'A$' then 'AUD' when 'R$' then 'BRL'
            else coalesce(upper(trim({{ known_id('currency') }})), {{ base }})
        end as currency_code,
        coalesce(upper(trim(currency)) = {{ base }}, false) as names_base,
        -- Some shops send a refund as a negative amount.
        if(event_name = 'refund', abs(refund_value), purchase_revenue) as amount,
        if(event_name = 'refund', abs(refund_value_usd), purchase_revenue_usd) as recorded_usd
    from {{ ref('int_ga4__commerce_events') }}
    where event_date {{ window.reads }}
),

rated as (
    select
        events.*,
        if(events.currency_code = {{ base }}, 1, own.rate) as currency_rate,
        {%- if setting('currency') == 'USD' %}
        1e0 as usd_rate
        {%- else %}
        {%- set shows_rate = 'names_base and amount > 0 and recorded_usd > 0' %}
        -- Without a rate in the feed, the day's orders in the reporting currency show the one that GA4 used.
        coalesce(
            dollar.rate,
            {{ sum_money('if(' ~ shows_rate ~ ', amount, null)', 'over its_day') }}
            / nullif({{ sum_money('if(' ~ shows_rate ~ ', recorded_usd, null)', 'over its_day') }}, 0)
        ) as usd_rate
        {%- endif %}
    from events
    left join {{ fed_rates(window) }} as own
        on events.property_id = own.property_id
        and events.event_date = own.rate_date
        and events.currency_code = own.currency
    {%- if setting('currency') != 'USD' %}
    left join {{ fed_rates(window) }} as dollar
        on events.property_id = dollar.property_id and events.event_date = dollar.rate_date and dollar.currency = 'USD'
    window its_day as (partition by events.property_id, events.event_date)
    {%- endif %}
)

select
    event_key,
    session_key,
    property_id,
    event_date,
    is_refund,
    currency_code,
    currency_rate,
    usd_rate
    {%- for suffix, value in [
        ('', 'amount'),
        ('_usd', in_usd('amount', 'recorded_usd', 'rated')),
        ('_base', in_base('amount', 'recorded_usd', 'rated')),
    ] %},
    if(is_refund, 0, {{ value }}) as revenue{{ suffix }},
    if(is_refund, {{ value }}, 0) as refund{{ suffix }}
    {%- endfor %}
from rated
