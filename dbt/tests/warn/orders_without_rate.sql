-- Purchases and refunds that are missing from every total in the reporting currency.
with unconverted as (
    select
        property_id,
        event_date as failed_on,
        if(revenue + refund is null, 'USD', currency_code) as currency,
        coalesce(revenue + refund, revenue_usd + refund_usd) as amount
    from {{ written_rows(ref('int_amounts')) }}
    where revenue_base + refund_base is null
)

select
    property_id,
    failed_on,
    currency,
    count(*) as orders,
    {{ sum_exact('amount') }} as amount,
    min({{ missing_rate_advice('currency', 'failed_on') }}) as advice
from unconverted
where unconverted.amount is not null
group by property_id, failed_on, currency
