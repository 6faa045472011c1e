"""What latehits can ask of dbt, through its public `dbtRunner`. All answers are plain values."""

import importlib
import os
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from dbt.cli.exceptions import DbtUsageException
from dbt.cli.main import dbtRunner, dbtRunnerResult

from . import internals

Send = Callable[..., None]
Answer = dict[str, Any]
_QUIET = ["--log-level", "none"]

internals.remember_templates()


def load_adapter(send: Send, *, name: str) -> None:
    # If it is missing, dbt says so at the build.
    with suppress(ImportError):
        importlib.import_module(f"dbt.adapters.{name}")


def requirements(send: Send) -> list[str]:
    # DuckDB's version decides which files it can read.
    is_duckdb = os.environ.get("LATEHITS_DBT_TARGET") == "duckdb"
    return internals.pinned_dbt() + ([f"duckdb=={version('duckdb')}"] if is_duckdb else [])


def parse(
    send: Send, *, compiled: str, variables: Mapping[str, Any], store: bool, similar: str | None
) -> Answer:
    with tempfile.TemporaryDirectory() as target:
        if similar:
            internals.offer_for_partial_parse(Path(similar), Path(target))
        result = _invoke(["parse", "--partial-parse", *_QUIET], compiled, variables, target)
        if not result.success:
            return {"error": str(result.exception)}
        if store:
            internals.store_manifest(result.result, Path(compiled))
            shutil.copy(Path(target, "semantic_manifest.json"), compiled)
        return {"manifest": Path(target, "manifest.json").read_bytes()}


def build(
    send: Send,
    *,
    compiled: str,
    selection: Sequence[str],
    variables: Mapping[str, Any],
    reuse: Mapping[str, Any] | None,
) -> Answer:
    """`reuse` has the `variables` that the stored manifest was parsed with, and its `changes`."""

    def report(event: Any) -> None:
        if event.info.level != "debug" and event.info.msg.strip():
            send("log", event.info.msg)
        elif event.info.name == "NodeFinished" and event.data.node_info.materialized != "ephemeral":
            run = event.data.run_result
            send("result", event.data.node_info.node_name, _result(run, run.num_failures))

    arguments = ["build", "--no-write-json", *_QUIET, "--indirect-selection", "empty"]
    with tempfile.TemporaryDirectory() as target:
        manifest = None
        if reuse:
            manifest = internals.stored_manifest(Path(compiled))
            if manifest is None:
                send("log", "Parsing the project first: it was compiled with other dbt versions.")
                parsed = _invoke(["parse", *_QUIET], compiled, reuse["variables"], target)
                if not parsed.success:
                    return {"error": str(parsed.exception)}
                manifest = parsed.result
                with suppress(OSError):  # A deployment may be read-only.
                    internals.store_manifest(manifest, Path(compiled))
            internals.change_manifest(manifest, Path(compiled), **reuse["changes"])
        runner = dbtRunner(manifest, [report])
        result = _invoke([*arguments, "--select", *selection], compiled, variables, target, runner)
    if result.exception:
        return {"error": str(result.exception)}
    return {
        "results": {
            run.node.name: _result(run, run.failures) | {"sql": _query_of_view(run.node)}
            for run in _runs(result)
        }
    }


def run(
    send: Send,
    *,
    compiled: str,
    arguments: Sequence[str],
    variables: Mapping[str, Any],
    target: str,
    reuse: bool = False,
) -> Answer:
    if manifest := internals.stored_manifest(Path(compiled)) if reuse else None:
        internals.change_manifest(manifest, Path(compiled), {}, {}, ())
    result = _invoke(arguments, compiled, variables, target, dbtRunner(manifest))
    nodes = [each.node for each in _runs(result)]
    return {
        "success": result.success,
        "error": str(result.exception or ""),
        "is_misused": isinstance(result.exception, DbtUsageException),
        "sql": {each.name: each.compiled_code for each in nodes if hasattr(each, "compiled_code")},
    }


def _query_of_view(node: Any) -> str:
    is_view = node.config.materialized == "view" or node.config.meta.get("may_be_view")
    return str(node.compiled_code or "") if is_view else ""


def _runs(result: dbtRunnerResult) -> Sequence[Any]:
    return getattr(result.result, "results", [])


def _result(run: Any, failures: int | None) -> Answer:
    response = dict(run.adapter_response or {})
    return {
        "status": str(run.status),
        "message": str(run.message or ""),
        "failing_rows": int(failures or 0),
        "bytes_billed": int(response.get("bytes_billed") or 0),
        "seconds": float(run.execution_time),
    }


def _invoke(
    arguments: Sequence[str],
    compiled: str,
    variables: Mapping[str, Any],
    target: str,
    runner: dbtRunner | None = None,
) -> dbtRunnerResult:
    folder = str(Path(compiled, "dbt"))
    options = ["--project-dir", folder, "--profiles-dir", folder]
    options += ["--target-path", target, "--log-path", target, "--log-level-file", "none"]
    options += ["--no-send-anonymous-usage-stats", "--no-use-colors"]
    with internals.duckdb_file_held():
        result = (runner or dbtRunner()).invoke([*arguments, *options], vars=dict(variables))
    # dbt catches everything, also a signal's request to stop.
    if result.exception and not isinstance(result.exception, Exception):
        raise result.exception
    return result
