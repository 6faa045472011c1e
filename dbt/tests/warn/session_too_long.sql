select property_id, session_date as failed_on, session_key, duration_seconds, is_cut
from {{ written_rows(ref('int_ga4__sessions')) }}
where duration_seconds > 24 * 3600 or is_cut
