"""The exact commands that messages tell people to run."""

import json
import os
import shlex
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from latehits.dates import DateRange
from latehits.pipeline import Pipeline
from latehits.plan.planner import Reprocess
from latehits.settings import find_settings
from latehits.timeline import Timeline


def config_option(given: Path | None = None) -> list[str]:
    """The shell that a command is pasted into may not have this process's LATEHITS_CONFIG."""
    if not given and os.environ.get("LATEHITS_CONFIG") and (named := find_settings()):
        given = named.absolute()
    return ["--config", str(given)] if given else []


def reprocess_command(pipeline: Pipeline, request: Reprocess) -> str:
    if pipeline.cli_options is None:
        return trigger_command(pipeline, request)
    return f"latehits reprocess {request.arguments()} {pipeline.cli_options}".strip()


def daily_command(pipeline: Pipeline, day: date | None, *, intraday: bool) -> str:
    words = ["latehits run", *[f"--date {day}"] * bool(day), *["--intraday"] * intraday]
    return " ".join([*words, pipeline.cli_options or ""]).strip()


def trigger_command(pipeline: Pipeline, request: Reprocess) -> str:
    conf = json.dumps(request.params())
    return shlex.join(["airflow", "dags", "trigger", f"{pipeline.name}_reprocess", "--conf", conf])


def resumption(request: Reprocess | None, failed: DateRange) -> Reprocess:
    """What goes on from a failure, in a reprocess or in a daily run."""
    if request is None:
        return Reprocess(failed)
    return request if request.only_outstanding else replace(request, resume=True)


def refresh_of_stale(pipeline: Pipeline, timelines: Sequence[Timeline]) -> Reprocess | None:
    """The smallest reprocess that rebuilds every stale day."""
    graph = pipeline.graph
    digests = graph.digests
    staging = {name for name, model in graph.models.items() if model.keeps_rows}
    stale = [
        # Without its shard, no run can stage a day anew.
        (day, t.stale_models(day, digests) - (set() if t.readable_shard(day) else staging))
        for t in timelines
        for day in t.records
    ]
    models = {name for _, names in stale for name in names}
    if not models:
        return None
    # A selection includes what is downstream, so only the first stale models are named.
    first = [name for name in sorted(models) if graph.upstream([name]) & models == {name}]
    is_everything = set(graph.readers) <= models
    return Reprocess(
        DateRange.spanning(day for day, names in stale if names),
        select=() if is_everything else first,
    )
