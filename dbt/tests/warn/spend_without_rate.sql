-- Cost that is missing from every total in the reporting currency, which makes ROAS look better than it is.
{{ config(enabled=has_feed('spend')) }}

select
    property_id,
    spend_date as failed_on,
    currency,
    {{ sum_exact('cost') }} as cost,
    min({{ missing_rate_advice('currency', 'spend_date') }}) as advice
from {{ written_rows(ref('int_spend')) }} as spend
where cost_base is null and spend.cost is not null
group by property_id, spend_date, currency
