"""Parses, builds and runs other dbt commands, in dbt's process."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from latehits.errors import BadInput
from latehits.plan.graph import DataTest, Model
from latehits.project.dbt_process import ask_dbt
from latehits.project.outcome import NodeResult, Outcome
from latehits.redact import redact

if TYPE_CHECKING:
    from latehits.project.dbt_project import DbtProject as Project

_PLACEHOLDER_DATES = {"start_date": "2024-01-01", "end_date": "2024-01-01"}


@dataclass(frozen=True)
class CommandResult:
    success: bool
    error: str
    # Whether dbt refused the arguments.
    is_misused: bool
    # Of the nodes that the command compiled, by name.
    sql: Mapping[str, str]


def parse(project: Project, draft: Path, similar: Path | None) -> dict[str, Any]:
    """Parse the copy in `draft`, keep the result there for runs to reuse, and return it as JSON.

    What is unchanged from the compiled copy `similar` is taken from there.
    """
    request = {
        "command": "parse",
        "compiled": str(draft),
        "variables": {**project.vars, **_PLACEHOLDER_DATES},
        "store": project.reuses_manifest,
        "similar": similar,
    }
    answer = ask_dbt(project.dbt, request, project.env)
    if "error" in answer:
        raise BadInput(f"dbt cannot parse the project. {answer['error']}")
    return dict(json.loads(answer["manifest"]))


def warm_up(project: Project) -> None:
    """Start dbt now, so that a build need not while it holds the lease."""
    adapter = project.env.get("LATEHITS_DBT_TARGET", "base")
    ask_dbt(project.dbt, {"command": "load_adapter", "name": adapter}, {})


def requirements(project: Project) -> list[str]:
    """For pip: the packages that run this project here, at their installed versions."""
    return list(ask_dbt(project.dbt, {"command": "requirements"}, project.env))


def build(
    project: Project,
    models: Sequence[Model],
    tests: Sequence[DataTest],
    *,
    run_vars: Mapping[str, Any],
    credentials: Mapping[str, str],
    on_log: Callable[[str], None],
    aside: Mapping[str, tuple[str, str]] | None = None,
    on_result: Callable[[str, NodeResult], None] | None = None,
    as_views: Sequence[str] = (),
) -> Outcome:
    """`dbt build` of exactly these models and tests. The callbacks run in the caller's thread.

    `aside` gives some of them, by name, another schema and table to be written to. `on_result`
    hears of each as it ends. `as_views` names ephemeral models to build as well.
    Raises `DbtEnded` if dbt's process dies, whose jobs the caller must then cancel.
    """
    secrets = _secrets(credentials)

    def result_of(said: dict[str, Any]) -> NodeResult:
        return NodeResult(**said | {"message": redact(said["message"], secrets)})

    severities = {each.unique_id: "ERROR" if each.level == "block" else "WARN" for each in tests}
    reuse = {
        "variables": {**project.vars, **_PLACEHOLDER_DATES},
        "changes": {"aside": dict(aside or {}), "severities": severities, "as_views": as_views},
    }
    request = {
        "command": "build",
        "compiled": str(project.compiled),
        "selection": [
            *(f"file:{each.file_name}" for each in models),
            *(t.name for t in tests),
            *as_views,
        ],
        "variables": {**project.vars, **run_vars},
        "reuse": reuse if project.reuses_manifest else None,
    }
    listeners: dict[str, Callable[..., object]] = {
        "log": lambda text: on_log(redact(text, secrets)),
        "printed": lambda text: sys.stdout.write(redact(text, secrets)),
    }
    if on_result:
        listeners["result"] = lambda name, said: on_result(name, result_of(said))
    answer = ask_dbt(project.dbt, request, {**project.env, **credentials}, listeners)
    if "error" in answer:
        return Outcome({}, redact(answer["error"], secrets))
    return Outcome({name: result_of(said) for name, said in answer["results"].items()})


def run_command(
    project: Project,
    arguments: Sequence[str],
    *,
    run_vars: Mapping[str, Any],
    credentials: Mapping[str, str],
    target: Path,
) -> CommandResult:
    """Any dbt command, with its files written to `target`."""
    # Any other var may change what a parse finds.
    is_as_compiled = run_vars.keys() <= {*_PLACEHOLDER_DATES, "latehits_plan"}
    request = {
        "command": "run",
        "compiled": str(project.compiled),
        "arguments": list(arguments),
        "variables": {**project.vars, **_PLACEHOLDER_DATES, **run_vars},
        "target": str(target),
        "reuse": project.reuses_manifest and is_as_compiled and arguments[0] != "parse",
    }
    answer = ask_dbt(project.dbt, request, {**project.env, **credentials})
    return CommandResult(**answer | {"error": redact(answer["error"], _secrets(credentials))})


def _secrets(credentials: Mapping[str, str]) -> list[str]:
    return [value for name, value in credentials.items() if "SECRET" in name]
