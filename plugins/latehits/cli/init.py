"""`latehits init`: adds latehits to an Airflow project, and overwrites nothing."""

import json
import os
import shlex
from pathlib import Path

from latehits.cli.console import say
from latehits.cli.files import writing
from latehits.cli.options import Target
from latehits.errors import BadInput
from latehits.project.bundled import EXAMPLE
from latehits.resources import resource
from latehits.settings.loading import FILE_IN_PROJECT
from latehits.settings.schema import SCHEMA_FILE

_MODELS = "latehits_models"
_IGNORED = """\
# What latehits writes, and the data that it reads.
{include}/compiled/
{include}/export/
{include}/telemetry/
*.duckdb
*.duckdb.*
latehits-bundle/
latehits-docs/
latehits-report.html
"""


def init_project(target: Target, folder: Path, *, example: bool) -> None:
    if target.config:
        raise BadInput(f"init writes {FILE_IN_PROJECT}, where the DAGs look. Drop --config.")
    settings = folder / FILE_IN_PROJECT
    is_new = _add(settings, _settings_text(target, folder))
    _add(settings.with_name(SCHEMA_FILE), _shipped("include", SCHEMA_FILE))
    _add(settings.with_name(_MODELS) / ".gitkeep", "")
    _add_gitignore(folder)
    for file in (f"{EXAMPLE}.sql", f"{EXAMPLE}.yml") if example else ():
        _add(settings.with_name(_MODELS) / "models" / Path(file).name, _shipped("dbt", file))
    name = f"{target.name or 'ga4'}.py"
    text, unprefixed = _shipped("dags", name), folder / "dags" / name
    # A second copy would define each DAG twice.
    _add(unprefixed if _holds(unprefixed, text) else unprefixed.with_name(f"latehits_{name}"), text)
    if not is_new and (target.export or target.warehouse):
        say(f"Warning: {settings} was kept, so --export and --warehouse are not in it.", "yellow")
    where = "" if folder.resolve() == Path.cwd() else f", in {shlex.quote(str(folder))}"
    say(
        f"\nNext{where}:\n"
        f"  1. Edit {FILE_IN_PROJECT}: the warehouse, the export and the property's time zone.\n"
        "  2. latehits compile   builds what the DAGs read. Repeat it at each deploy.\n"
        "  3. latehits doctor    checks the settings, the export and the warehouse.\n"
        "  4. latehits status    gives the command that loads the history.\n"
        f"  5. Add latehits to Airflow's requirements, and unpause the {target.name or 'ga4'} DAGs."
    )


def _add_gitignore(project: Path) -> None:
    """Beside the settings, where the project has one of its own."""
    file, text = project / ".gitignore", _IGNORED.format(include=f"/{FILE_IN_PROJECT.parent}")
    if os.path.lexists(file) and not _holds(file, text):
        file, text = project / FILE_IN_PROJECT.with_name(".gitignore"), _IGNORED.format(include="")
    _add(file, text)


def _holds(file: Path, text: str) -> bool:
    return os.access(file, os.R_OK) and file.is_file() and file.read_bytes() == text.encode()


def _add(file: Path, text: str) -> bool:
    """Whether the file was written."""
    if os.path.lexists(file):
        say(f"Kept   {file}")
        return False
    with writing(file), file.open("x", encoding="utf-8") as stream:
        stream.write(text)
    say(f"Wrote  {file}", "green")
    return True


def _shipped(folder: str, name: str) -> str:
    return (resource(folder) / name).read_text(encoding="utf-8")


def _settings_text(target: Target, project: Path) -> str:
    """The shipped file, with its comments, and with what the options say filled in."""

    def quoted(path: Path) -> str:
        # A path inside the project stays right wherever the project is deployed.
        path, root = Path(os.path.realpath(path)), Path(os.path.realpath(project))
        inside = os.path.relpath(path, root / FILE_IN_PROJECT.parent)
        return json.dumps(inside if path.is_relative_to(root) else str(path), ensure_ascii=False)

    lines = {"# custom_models: models": f"custom_models: {_MODELS}"}
    lines["# separate_ops_schema: true"] = "separate_ops_schema: true"
    lines["# example_model: true"] = "example_model: false"
    if target.warehouse:
        lines["  path: latehits.duckdb"] = f"  path: {quoted(target.warehouse)}"
    if target.name == "telemetry":
        lines["  export: export"] = "  # export: export"
        lines["# telemetry:"] = "telemetry:"
        folder = quoted(target.export) if target.export else "telemetry"
        lines["#   folder: telemetry"] = f"  folder: {folder}"
    elif target.export:
        lines["  export: export"] = f"  export: {quoted(target.export)}"
    if target.format:
        lines["      # format: snowplow"] = f"      format: {target.format}"
    shipped = _shipped("include", FILE_IN_PROJECT.name)
    return "".join(f"{lines.get(line, line)}\n" for line in shipped.splitlines())
