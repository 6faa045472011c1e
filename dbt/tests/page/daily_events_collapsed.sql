select *
from ({{ events_against_expected() }})
where events < expected_events * {{ setting('thresholds').collapse_ratio }}
