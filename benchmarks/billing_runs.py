"""Runs a pipeline against the stand-in, publishing included, and collects its statements."""

import io
import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any
from unittest.mock import patch

from latehits.airflow.google import HookIdentity
from latehits.builtin.pipelines import builtin_pipeline
from latehits.cli.building import run_daily, run_reprocess
from latehits.dates import DateRange
from latehits.pipeline import Pipeline
from latehits.plan.planner import Reprocess
from latehits.settings import load_settings
from tests.bigquery.plain_dbt import EXPORT_DATASET
from tests.bigquery.standin import StandIn

# A statement of the stand-in, with its job's label: the model, or a step such as `publish`
Sent = tuple[str, Any]


@dataclass(frozen=True)
class Runs:
    standin: Any
    pipeline: Pipeline

    def rebuild(self, days: DateRange) -> list[Sent]:
        """In one batch, which is the cheapest that a rebuild can be."""
        request = Reprocess(days, batch_days=len(days))
        return self._sent_by(lambda: run_reprocess(self.pipeline, request, "", dry_run=False))

    def daily(self, day: date) -> list[Sent]:
        return self._sent_by(lambda: run_daily(self.pipeline, day))

    def _sent_by(self, run: Callable[[], object]) -> list[Sent]:
        already_sent = len(self.standin.jobs)
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            run()
        return [
            (job.labels["model"], statement)
            for job in self.standin.jobs[already_sent:]
            if not job.is_dry_run
            for statement in job.statements
        ]


@contextmanager
def on_standin(name: str, scratch: Path, blocks: Mapping[str, Any]) -> Iterator[Runs]:
    """`blocks` are added to the default settings."""
    project, dataset = EXPORT_DATASET.split(".")
    google = {"project": project, "export_dataset": dataset, "connection": "bench"}
    scratch.mkdir(exist_ok=True)
    config = scratch / "latehits.yml"
    config.write_text(json.dumps({"bigquery": google, "compiled_dir": "compiled", **blocks}))
    settings = load_settings(config)
    assert settings.bigquery
    connection = {"conn_type": "google_cloud_platform", "extra": {"is_anonymous": True}}
    with StandIn() as standin:
        standin.catalog.add_dataset(EXPORT_DATASET)
        variables = {
            "BIGQUERY_EMULATOR_HOST": standin.url,
            "AIRFLOW_CONN_BENCH": json.dumps(connection),
            "NO_GCE_CHECK": "true",
        }
        with patch.dict(os.environ, variables):
            pipeline = builtin_pipeline(name, settings, HookIdentity(settings.bigquery))
            pipeline.project.compile()
            yield Runs(standin, pipeline)
