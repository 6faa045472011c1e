-- Every row of a shard is an event, a counted duplicate or a counted exclusion.
select property_id, event_date as failed_on, source_rows, events, duplicate_rows, excluded_rows
from {{ written_rows(ref('int_ga4__daily_counts')) }}
where events + duplicate_rows + excluded_rows != source_rows
