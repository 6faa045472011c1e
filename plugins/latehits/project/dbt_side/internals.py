"""Every use of dbt's private parts. Each saves seconds in every build, and has no public way.

tests/project/test_runner.py notices when one of them changes.
"""

import hashlib
import os
import shutil
import sys
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from dbt.constants import PARTIAL_PARSE_FILE_NAME
from dbt.contracts.graph.manifest import Manifest
from dbt.parser.manifest import extended_mashumaro_encoder, extended_mashumuro_decoder
from dbt_common.clients.jinja import MacroFuzzEnvironment
from dbt_common.tests import enable_test_caching

_LOCK_SECONDS = 60


def store_manifest(manifest: Any, compiled: Path) -> None:
    """`dbtRunner` takes a parsed manifest, but dbt has no public way to keep one."""
    # A user's may be secrets. A partial parse takes those for changed, and reads them anew.
    manifest.env_vars = {
        name: value if name.startswith("LATEHITS_DBT_") else "(not kept)"
        for name, value in manifest.env_vars.items()
    }
    partial = compiled / f".manifest-{os.getpid()}"
    partial.write_bytes(manifest.to_msgpack(extended_mashumaro_encoder))
    partial.replace(compiled / _manifest_name())


def stored_manifest(compiled: Path) -> Any:
    """None unless the dbt packages that stored it had the versions of those installed."""
    file = compiled / _manifest_name()
    if not file.exists():
        return None
    return Manifest.from_msgpack(file.read_bytes(), decoder=extended_mashumuro_decoder)


def offer_for_partial_parse(compiled: Path, target: Path) -> None:
    """A stored manifest is what dbt itself keeps for that. dbt checks whether it fits."""
    with suppress(OSError):
        shutil.copyfile(compiled / _manifest_name(), target / PARTIAL_PARSE_FILE_NAME)


def pinned_dbt() -> list[str]:
    """The packages that a manifest holds classes or macros of."""
    parts = ("core", "common", "adapters", os.environ.get("LATEHITS_DBT_TARGET", "duckdb"))
    return [f"dbt-{part}=={version(f'dbt-{part}')}" for part in parts]


def _manifest_name() -> str:
    return f"manifest-{hashlib.sha256(repr(pinned_dbt()).encode()).hexdigest()[:8]}.msgpack"


def change_manifest(
    manifest: Any,
    compiled: Path,
    aside: Mapping[str, tuple[str, str]],
    severities: Mapping[str, str],
    as_views: Collection[str],
) -> None:
    """The public way, through vars, would parse the project again for each run."""
    for node in manifest.nodes.values():
        if node.resource_type == "seed":  # The folder has moved since it was parsed.
            _, packages, package = node.root_path.rpartition("/dbt/dbt_packages/")
            node.root_path = str(compiled) + (packages + package if packages else "/dbt")
        if node.name in as_views:
            node.config.materialized = "view"
        if node.name in aside:
            node.schema, node.alias = aside[node.name]
    for unique_id, severity in severities.items():
        manifest.nodes[unique_id].config.severity = severity
    manifest.build_flat_graph()


def remember_templates() -> None:
    """dbt translates the same Jinja to Python again for each node, statement and invocation."""
    enable_test_caching()  # Remembers parsed Jinja by its text.
    translate: Any = MacroFuzzEnvironment.compile
    known: dict[object, Any] = {}

    def remembered(environment: Any, source: Any, *more: Any, **options: Any) -> Any:
        if more or options or not isinstance(source, str):
            return translate(environment, source, *more, **options)
        key = type(environment), source
        if key not in known:
            known[key] = translate(environment, source)
        return known[key]

    MacroFuzzEnvironment.compile = remembered  # type: ignore[assignment]


@contextmanager
def duckdb_file_held() -> Iterator[None]:
    """dbt waits for a DuckDB file that a reader has open, and lets go of it at the end.

    Its own `retries` would wait as long for a file that is corrupt. And it would keep the file
    until this process ends, while the next batch needs the process.
    """
    try:
        import duckdb
    except ImportError:  # An environment for BigQuery alone.
        yield
        return
    connect = duckdb.connect

    def connect_patiently(*arguments: Any, **options: Any) -> Any:
        deadline = time.monotonic() + _LOCK_SECONDS
        while True:
            try:
                return connect(*arguments, **options)
            except duckdb.IOException as error:
                if "lock on file" not in str(error) or time.monotonic() > deadline:
                    raise
            time.sleep(0.1)

    try:
        duckdb.connect = connect_patiently
        yield
    finally:
        duckdb.connect = connect
        if connections := sys.modules.get("dbt.adapters.duckdb.connections"):
            connections.DuckDBConnectionManager.close_all_connections()
