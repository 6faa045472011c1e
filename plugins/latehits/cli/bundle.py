"""`latehits bundle`: all that a hosted Airflow needs, in a folder that works wherever it is put."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib.metadata import requires
from pathlib import Path
from typing import Any

import yaml
from packaging.requirements import Requirement

import latehits
from latehits.builtin.pipelines import builtin_pipeline, configured
from latehits.cli.console import say, working
from latehits.cli.files import writing
from latehits.cli.options import Target
from latehits.errors import BadInput
from latehits.project import runner
from latehits.project.custom_folder import read_folder
from latehits.project.dbt_project import files_in
from latehits.resources import resource
from latehits.settings import Settings
from latehits.settings.loading import FILE_IN_PROJECT
from latehits.shards import fingerprint_of

_DEPLOY = Path("dags/latehits_deploy")
_DBT_REQUIREMENTS = "requirements-dbt.txt"
# The settings whose paths are part of the project. The others lead to data or secrets.
_CARRIED = ("custom_models", "ga4.source_categories.file", "dbt.requirements")
_FOR_COMMANDS_ONLY = ("packaging", "plotly", "rich", "typer")
_DAG_FILE = '''\
"""The Airflow DAGs of the {name} pipeline. Written by `latehits bundle`."""

import sys
from pathlib import Path

# It holds the version of latehits that compiled the project.
deploy = Path(__file__).parent / "latehits_deploy"
sys.path.insert(0, str(deploy / (deploy / "code.txt").read_text().strip()))

from latehits.airflow.dags import load_pipeline, pipeline_dags

if pipeline := load_pipeline("{name}", project=deploy):
    pipeline_dags(pipeline)
'''


def write_bundle(target: Target, output: Path, dbt_venv: Path | None, install_dbt: bool) -> None:
    if install_dbt and not dbt_venv:
        raise BadInput("--install-dbt needs a folder to install into. Name it with --dbt-venv.")
    if dbt_venv and not dbt_venv.is_absolute():
        raise BadInput("--dbt-venv is a path on Airflow's workers, so start it with /.")
    output = output.resolve()
    with writing(output):
        if output.exists() and any(output.iterdir()) and not (output / _DEPLOY).is_dir():
            raise BadInput(f"{output} holds files that are no bundle. Choose another --output.")
    values = _values(target.settings)
    if dbt_venv:
        values["dbt"] = {"venv": dbt_venv}
    # An earlier bundle stays until this one is whole.
    with writing(output), tempfile.TemporaryDirectory(dir=output.parent) as scratch:
        draft = Path(scratch).resolve()
        include = draft / _DEPLOY / FILE_IN_PROJECT.parent
        include.mkdir(parents=True)
        deployed = _with_files_carried(values, include)
        if install_dbt:
            deployed["dbt"]["requirements"] = _DBT_REQUIREMENTS
        (draft / _DEPLOY / FILE_IN_PROJECT).write_text(yaml.safe_dump(deployed, sort_keys=False))
        with working("Compiling the dbt project"):
            names, pins = _compile(deployed, include, target.settings)
        for folder in (draft, include):
            _write_lines(folder / _DBT_REQUIREMENTS, pins)
        _write_lines(draft / "requirements.txt", list(_airflow_requirements()))
        _copy_package(draft / _DEPLOY)
        _copy_plugin(draft / "plugins/latehits_control_room")
        for name in names:
            (draft / f"dags/latehits_{name}.py").write_text(_DAG_FILE.format(name=name))
        _replace_own_files(output, draft)
    say(
        f"Wrote {output}. Upload its dags/ and plugins/, and install its requirements.txt.", "green"
    )
    for key, path in _paths(values):
        if key not in _CARRIED and not (key == "dbt.venv" and install_dbt):
            say(f"Not in the bundle, so the workers need it: {key}, {path}")


def _values(settings: Settings) -> dict[str, Any]:
    """What was set, by the file or by any override, with absolute paths."""
    values = settings.model_dump(exclude_unset=True, exclude={"compiled_dir", "duckdb"})
    return values if settings.bigquery else values | {"duckdb": settings.duckdb.model_dump()}


def _paths(value: Any, key: str = "") -> Iterator[tuple[str, Path]]:
    if isinstance(value, Path):
        yield key, value
    elif isinstance(value, dict | list):
        for name, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _paths(each, f"{key}.{name}".lstrip("."))


def _with_files_carried(value: Any, include: Path, key: str = "") -> Any:
    """The same values for YAML, with the project's files copied and named from `include`."""
    if isinstance(value, dict):
        return {k: _with_files_carried(v, include, f"{key}.{k}") for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [_with_files_carried(v, include, f"{key}.{n}") for n, v in enumerate(value)]
    if not isinstance(value, Path):
        return value
    if key[1:] not in _CARRIED:
        return str(value)
    if not value.exists():
        raise BadInput(f"{key[1:]}: {value} does not exist. Create it, or correct the path.")
    files = read_folder(value) if value.is_dir() else {value.name: value.read_bytes()}
    home = _write_folder(include, key[1:], files)
    return home if value.is_dir() else f"{home}/{value.name}"


def _write_folder(parent: Path, name: str, files: Mapping[str, bytes]) -> str:
    """Named after its content: an upload deletes nothing, and a leftover file would be used."""
    name = f"{name}/{fingerprint_of(sorted(files.items()))}"
    # A bucket keeps no empty folder.
    for path, content in {".keep": b"", **files}.items():
        (parent / name / path).parent.mkdir(parents=True, exist_ok=True)
        (parent / name / path).write_bytes(content)
    return name


def _compile(
    deployed: Mapping[str, Any], include: Path, here: Settings
) -> tuple[list[str], list[str]]:
    """From the bundle's own files. Returns the pipelines, and the dbt packages that were used."""
    settings = Settings.model_validate(deployed, context={"folder": include})
    pipelines = [builtin_pipeline(name, settings) for name in configured(settings)]
    project = replace(pipelines[0].project, dbt=here.dbt)
    project.compile()
    for each in pipelines:
        say(f"{each.name}: {len(each.graph.models)} models, {len(each.graph.tests)} tests.")
    return [each.name for each in pipelines], runner.requirements(project)


def _airflow_requirements() -> Iterator[str]:
    """Without Airflow itself, which the host provides, and without dbt or the extras."""
    for each in map(Requirement, requires("latehits") or []):
        if not (
            each.marker or each.name.startswith(("apache-airflow", "dbt-", *_FOR_COMMANDS_ONLY))
        ):
            yield str(each)


def _copy_package(deploy: Path) -> None:
    package = Path(latehits.__file__).parent
    files = {
        f"latehits/{own.as_posix()}": file.read_bytes()
        for file in package.rglob("*")
        for own in [file.relative_to(package)]
        if file.is_file() and not {"__pycache__", "bundled", "cli"}.intersection(own.parts)
    }
    files |= {f"latehits/bundled/dbt/{n}": each for n, each in files_in(resource("dbt")).items()}
    _write_lines(deploy / "code.txt", [_write_folder(deploy, "code", files)])
    # Airflow would run each file in search of DAGs. These lines fit both syntaxes of the file.
    _write_lines(deploy / ".airflowignore", ["latehits", "include"])


def _copy_plugin(folder: Path) -> None:
    package = Path(latehits.__file__).parent
    room = package / "airflow/control_room"
    static = [*room.glob("*.*s"), room / "index.html", *package.glob("report/operations.*s")]
    folder.mkdir(parents=True)
    for file in [room / "plugin.py", *static, resource("docs/on-call.md")]:
        shutil.copy(file, folder)


def _replace_own_files(output: Path, draft: Path) -> None:
    """Whatever else a user has put into the folder stays."""
    if (output / _DEPLOY).exists():
        shutil.rmtree(output / _DEPLOY)
    shutil.copytree(draft, output, dirs_exist_ok=True)


def _write_lines(file: Path, lines: list[str]) -> None:
    file.write_text("".join(f"{line}\n" for line in lines))
