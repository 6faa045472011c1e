select property_id, session_date as failed_on, session_key, pageviews
from {{ written_rows(ref('int_ga4__sessions')) }}
where pageviews > {{ setting('thresholds').max_pageviews }}
