"""latehits.yml, validated."""

from latehits.settings.base import Freshness, PipelineSettings
from latehits.settings.engines import BigQuerySettings, DuckDBSettings
from latehits.settings.loading import find_settings, load_settings
from latehits.settings.root import AirflowSettings, AlertSettings, DbtSettings, Settings

__all__ = [
    "AirflowSettings",
    "AlertSettings",
    "BigQuerySettings",
    "DbtSettings",
    "DuckDBSettings",
    "Freshness",
    "PipelineSettings",
    "Settings",
    "find_settings",
    "load_settings",
]
