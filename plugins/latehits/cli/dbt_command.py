"""`latehits dbt`: the dbt commands that write no table, run with latehits' settings."""

import argparse
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import yaml

from latehits.cli.files import writing
from latehits.cli.options import Target
from latehits.dates import ONE_DAY, DateRange
from latehits.errors import BadInput, LatehitsError, suggestion
from latehits.pipeline import Pipeline
from latehits.run.turns import take_turn
from latehits.warehouses.duckdb import DuckDBWarehouse

_READING = ("compile", "list", "ls", "parse", "show", "source freshness")
_WRITING = ("build", "clone", "retry", "run", "run-operation", "seed", "snapshot")
# `dbt test` would replace the tables of failing rows that the ledger and the alerts point to.
_REPLACED = {
    "docs": "`latehits docs`",
    "debug": "`latehits doctor`",
    "test": "`latehits test` for unit tests, and `latehits reprocess --preview` for data tests,",
}
_OWN_OPTIONS = ("--project-dir", "--profiles-dir", "--profile", "--target", "-t")


def run_dbt(target: Target, arguments: Sequence[str]) -> None:
    _check_command(arguments)
    parser = argparse.ArgumentParser("latehits dbt", add_help=False, allow_abbrev=False)
    parser.add_argument("--vars", default="{}")
    parser.add_argument("--target-path", type=Path)
    own, passed_on = parser.parse_known_args(arguments)
    run_vars = _parse_vars(own.vars)
    if arguments[0] == "show":  # Otherwise dbt runs the model's tests too, and shows none.
        passed_on[1:1] = ["--indirect-selection", "empty"]
    if not own.target_path:
        passed_on.append("--no-write-json")
    pipeline = target.compiled_pipeline()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (own.target_path or Path(scratch)).resolve()
        with writing(folder):
            folder.mkdir(exist_ok=True)
        invoke(pipeline, passed_on, folder, run_vars)


def invoke(
    pipeline: Pipeline, arguments: Sequence[str], folder: Path, run_vars: Mapping[str, Any]
) -> None:
    """dbt writes its files to `folder`. The range is yesterday, unless `run_vars` has one."""
    from latehits.project.runner import run_command

    yesterday = pipeline.properties[0].today(datetime.now(UTC)) - ONE_DAY
    end = run_vars.get("end_date", yesterday)
    dates = DateRange.parse(run_vars.get("start_date", end), end)
    with _undisturbed(pipeline):
        result = run_command(
            pipeline.project,
            arguments,
            run_vars={**run_vars, "start_date": str(dates.start), "end_date": str(dates.end)},
            credentials=pipeline.warehouse.dbt_credentials(),
            target=folder,
        )
    if result.is_misused:
        raise BadInput(f"dbt refuses these arguments. {result.error}")
    if not result.success:
        raise LatehitsError(f"dbt {arguments[0]} failed. Its output above says why.")


def _check_command(arguments: Sequence[str]) -> None:
    command = " ".join(arguments[: 2 if arguments[:1] == ["source"] else 1])
    if command in _WRITING:
        raise BadInput(
            f"`dbt {command}` would write tables that the ledger knows nothing of."
            " Use `latehits reprocess START END`, which builds and tests; --select narrows it."
        )
    if command in _REPLACED:
        raise BadInput(f"Use {_REPLACED[command]} instead of `dbt {command}`.")
    if command not in _READING:
        raise BadInput(f"Name a dbt command first. {suggestion(command, _READING)}")
    for word in arguments:
        if (option := word.partition("=")[0]) in _OWN_OPTIONS:
            raise BadInput(f"Drop {option}: the settings choose the project and the warehouse.")


def _parse_vars(text: str) -> dict[str, Any]:
    try:
        given = yaml.safe_load(text)
    except (yaml.YAMLError, ValueError):
        given = None
    if not isinstance(given, dict):
        raise BadInput("Write --vars as '{start_date: 2024-01-01, end_date: 2024-01-31}'.")
    return given


def _undisturbed(pipeline: Pipeline) -> AbstractContextManager[None]:
    """dbt opens a DuckDB file for writing even to read it, which would fail a running build."""
    if not isinstance(pipeline.warehouse, DuckDBWarehouse):
        return nullcontext()
    return take_turn(pipeline.warehouse.lease(pipeline.name), has_priority=False)
