"""The whole of latehits.yml."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from latehits.settings.base import Block, Location, Text
from latehits.settings.engines import BigQuerySettings, DuckDBSettings
from latehits.settings.ga4 import Ga4Settings
from latehits.settings.telemetry import TelemetrySettings


class AlertSettings(Block):
    """Names of Airflow connections. One that does not exist is not used."""

    pagerduty_connection: Text = "latehits_pagerduty"
    slack_connection: Text = "latehits_slack"
    heartbeat_connection: Text = "latehits_heartbeat"


class AirflowSettings(Block):
    owner: Text = "analytics"
    retries: int = Field(2, ge=0, le=10)
    """How often a failed task is tried again before it pages."""
    retry_delay_seconds: float = Field(300, ge=0, le=86_400)
    run_timeout_hours: float = Field(12, gt=0, le=720)
    """A daily run that takes this much longer than its wait for data is stopped, and pages."""


class DbtSettings(Block):
    """Where dbt is installed. By default, beside latehits."""

    venv: Location | None = None
    """A virtual environment that holds dbt and its adapter. It needs no latehits."""
    requirements: Location | None = None
    """A file for pip, which each machine installs under `venv` at its first build."""

    @model_validator(mode="after")
    def _installs_somewhere(self) -> Self:
        if self.requirements and not self.venv:
            raise ValueError("requirements needs a folder to be installed into. Name it as venv.")
        return self


class Settings(Block):
    duckdb: DuckDBSettings = Field({}, validate_default=True)
    bigquery: BigQuerySettings | None = None
    """With this block, the warehouse is BigQuery."""
    ga4: Ga4Settings = Field(default_factory=Ga4Settings)
    telemetry: TelemetrySettings | None = None
    """With this block, the telemetry pipeline exists."""
    alerts: AlertSettings = Field(default_factory=AlertSettings)
    airflow: AirflowSettings = Field(default_factory=AirflowSettings)
    dbt: DbtSettings = Field(default_factory=DbtSettings)
    separate_ops_schema: bool = False
    """Keep the ledger and the tests' failing rows apart from the marts, in <their schema>_ops."""
    custom_models: Location | None = None
    """A folder of your own, laid out as a dbt project or flat."""
    example_model: bool = True
    """Build fct_content_events. `latehits init` turns it off."""
    compiled_dir: Location = Field(Path("compiled"), validate_default=True)
    """Where `latehits compile` writes, and the DAGs read."""
