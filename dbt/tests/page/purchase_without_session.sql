-- Revenue that no channel can be given. Denied consent is a lawful reason; anything else is a broken tag.
select property_id, event_date as failed_on, event_key, transaction_id
from {{ written_rows(ref('int_ga4__commerce_events')) }}
where event_name = 'purchase'
    and transaction_id is not null
    and session_key is null
    and lower(coalesce(analytics_storage, '')) not in ('no', 'denied', 'false', '0')
