"""A dbt project and its compiled copy."""

import json
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from latehits.errors import BadInput
from latehits.plan.graph import Graph
from latehits.project.manifest import graph_of
from latehits.settings import DbtSettings
from latehits.shards import fingerprint_of

# Raise it when the compiled folder's own files change shape.
_LAYOUT_VERSION = 9
_COPIES_KEPT = 8
_NOT_SOURCE = {"target", "logs", "integration_tests"}
# What dbt can be trusted to parse by itself. A changed macro can alter what any model depends on.
_PARSED_ALONE = ("models/custom/", "seeds/custom/", "tests/custom/", "tests/fixtures/custom/")


@dataclass(frozen=True, kw_only=True)
class DbtProject:
    """`folder` holds dbt_project.yml and profiles.yml. Its models get `start_date` and `end_date`.

    The compiled copy is named after a hash of all that shapes it. So an outdated one is never
    used, and a deploy does not disturb a running task. dbt's versions are no part of the name,
    since dbt may not be installed where DAGs are parsed: the manifest that it stores has its own.
    """

    folder: Path
    compiled_dir: Path
    vars: Mapping[str, Any] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    dbt: DbtSettings = field(default_factory=DbtSettings)

    # Most projects put the dates into their config, so each run must parse them again.
    reuses_manifest = False

    def files(self) -> dict[str, bytes]:
        return files_in(self.folder, skip=self.compiled_dir)

    def shaping_settings(self) -> Mapping[str, Any]:
        """The part of `vars` that a manifest depends on."""
        return self.vars

    @cached_property
    def compiled(self) -> Path:
        return self.compiled_dir / self._fingerprint(self._files)

    @property
    def is_compiled(self) -> bool:
        return (self.compiled / "graph.json").exists()

    def graph(self) -> Graph:
        if not self.is_compiled:
            raise BadInput(
                f"The dbt manifest in {self.compiled_dir} is missing or outdated: the models, the"
                " settings or latehits changed since it was built. Run `latehits compile`."
            )
        return Graph.from_json((self.compiled / "graph.json").read_text())

    def compile(self) -> None:
        """Build the compiled copy, unless it is up to date. Needs no warehouse."""
        if self.is_compiled:
            return
        try:
            self.compiled_dir.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.compiled_dir, prefix=".") as scratch:
                draft = Path(scratch, "draft")
                self._write(draft)
                draft.rename(self.compiled)
        except OSError as error:
            if not self.is_compiled:  # Another process may have been faster.
                raise BadInput(
                    f"Cannot write to {self.compiled_dir}: {error.strerror}."
                    " Set compiled_dir to a folder that you can write to."
                ) from None

    def prune(self) -> None:
        """Delete old compiled copies. A few stay, for tasks that started before this deploy."""
        self.compiled.touch()
        copies = [graph.parent for graph in self.compiled_dir.glob("?" * 16 + "/graph.json")]
        for copy in sorted(copies, key=lambda each: -each.stat().st_mtime)[_COPIES_KEPT:]:
            shutil.rmtree(copy)

    @cached_property
    def _files(self) -> dict[str, bytes]:
        return self.files()

    def _fingerprint(self, files: Mapping[str, bytes]) -> str:
        facts = json.dumps([self.shaping_settings(), self.env], sort_keys=True, default=str)
        return fingerprint_of(_LAYOUT_VERSION, facts, sorted(files.items()))

    def _write(self, draft: Path) -> None:
        from latehits.project.runner import parse

        for name, content in self._files.items():
            (draft / "dbt" / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / "dbt" / name).write_bytes(content)
        # From a copy that differs only in the user's models, dbt parses only those again.
        shared = {
            name: each for name, each in self._files.items() if not name.startswith(_PARSED_ALONE)
        }
        mark = f"family-{self._fingerprint(shared)}"
        relatives = sorted(
            self.compiled_dir.glob(f"*/{mark}"), key=lambda each: each.stat().st_mtime
        )
        manifest = parse(self, draft, relatives[-1].parent if relatives else None)
        (draft / mark).touch()
        declared = yaml.safe_load(self._files["dbt_project.yml"])
        variables = declared.get("vars") or {}
        variables = {**variables, **(variables.get(declared["name"]) or {}), **self.vars}
        graph = graph_of(
            manifest, self.shaping_settings(), variables, is_bundled=self.reuses_manifest
        )
        (draft / "graph.json").write_text(graph.to_json())
        # Cosmos reads this at each parse of a DAG, and needs neither macros nor columns.
        nodes = {name: node | {"columns": {}} for name, node in manifest["nodes"].items()}
        slim = manifest | {"nodes": nodes, "macros": {}, "docs": {}, "disabled": {}}
        (draft / "manifest.json").write_text(json.dumps(slim))


def files_in(folder: Path, skip: Path | None = None) -> dict[str, bytes]:
    """The source files under a folder, by relative name."""
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder. Create it, or correct the path.")
    files: dict[str, bytes] = {}
    for entry in folder.iterdir():
        if entry.name.startswith((".", "__")) or entry == skip:
            continue
        if entry.is_dir() and entry.name not in _NOT_SOURCE:
            files |= {f"{entry.name}/{name}": each for name, each in files_in(entry, skip).items()}
        elif entry.suffix in (".sql", ".yml", ".yaml", ".md", ".csv", ".py"):
            files[entry.name] = entry.read_bytes()
    return files
