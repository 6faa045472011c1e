"""The exact commands that messages tell people to run."""

import json
import os
import shlex
from datetime import date
from pathlib import Path

from latehits.pipeline import Pipeline
from latehits.plan.request import Request
from latehits.settings import find_settings


def config_option(given: Path | None = None) -> list[str]:
    """The shell that a command is pasted into may not have this process's LATEHITS_CONFIG."""
    if not given and os.environ.get("LATEHITS_CONFIG") and (named := find_settings()):
        given = named.absolute()
    return ["--config", str(given)] if given else []


def reprocess_command(pipeline: Pipeline, request: Request) -> str:
    if pipeline.cli_options is None:
        return trigger_command(pipeline, request)
    return f"latehits reprocess {request.arguments()} {pipeline.cli_options}".strip()


def daily_command(pipeline: Pipeline, day: date | None, *, intraday: bool) -> str:
    words = ["latehits run", *[f"--date {day}"] * bool(day), *["--intraday"] * intraday]
    return " ".join([*words, pipeline.cli_options or ""]).strip()


def trigger_command(pipeline: Pipeline, request: Request) -> str:
    conf = json.dumps(request.params())
    return shlex.join(["airflow", "dags", "trigger", f"{pipeline.name}_reprocess", "--conf", conf])
