"""For SQLFluff: the shape of each macro that is more than a value. The real ones need dbt."""

from pathlib import Path
from types import SimpleNamespace

import yaml

_PROJECT = yaml.safe_load(
    (Path(__file__).resolve().parents[2] / "dbt/dbt_project.yml").read_bytes()
)
_DEFAULTS = _PROJECT["vars"]["latehits_defaults"]
_QUERY = "select 1 as one"
_DATES = "between date '2024-01-01' and date '2024-01-02'"


def _giving(value):
    return lambda *_, **__: value


date_window = window_of = _giving(SimpleNamespace(reads=_DATES, writes=_DATES))
ga4_export = with_params_indexed = telemetry_export = fallback_versions = _giving(_QUERY)
arrival_days = in_written_months = _giving(_DATES)
telemetry_settings = _giving(
    SimpleNamespace(metrics=[], created_at_unit="", max_days_early=1, max_days_late=1)
)
setting = (_DEFAULTS | {"collector": {"own": {"event_names": {"a": "b"}}}}).get
no_rows = no_user_shard = with_unnamed_rows = _giving(_QUERY)
union_spend_lines = union_queried_shards = union_user_shards = union_rate_lines = _giving("")
numbers_to = _giving("unnest([0]) as number")
elements_of = _giving("unnest([0]) as element")
unnest_params = tracking_plan_lines = _giving(_QUERY)
custom_columns = metric_columns = _giving([])
deduplicate = merge_copies = unnest_items = _giving(_QUERY)
with_source_category = with_counts = shard_sizes = _giving(_QUERY)
events_and_sessions = _giving("events left join sessions on events.visit_id = sessions.visit_id")
sql_type = _giving("float64")
sum_exact = _giving("sum(1)")
formats = arrival_formats = _giving(["ga4", "collector", "snowplow"])
_STREAM = {"columns": {"url": ["url"]}, "heartbeat_seconds": 1, "min_visit_seconds": 1}
arrived_parts = _giving([{"property_id": "", "rows": _QUERY, "settings": _STREAM}])
with_entities = _giving(_QUERY)
over_span = _giving("over (order by event_date)")
all_history = streamed = select_custom_columns = _giving("")
reads_all_history = join_ad_sessions = _giving("")
