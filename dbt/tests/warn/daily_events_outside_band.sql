{% set thresholds = setting('thresholds') %}
select *
from ({{ events_against_expected() }})
where events not between expected_events * {{ thresholds.band_low }} and expected_events * {{ thresholds.band_high }}
