-- Probably two orders with one id, of which only the first is counted. See repeats_within.
select property_id, event_date as failed_on, event_key, transaction_id
from {{ written_rows(ref('int_ga4__transactions')) }}
where has_other_amount
