-- The later part of a cut session never has a session_start; session_too_long reports those.
select property_id, session_date as failed_on, session_key, events
from {{ written_rows(ref('int_ga4__sessions')) }}
where events > 3 and not has_session_start and not is_cut
