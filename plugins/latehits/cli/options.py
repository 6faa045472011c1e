"""The options that every command takes, and the settings and pipeline that they add up to."""

import inspect
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from latehits.errors import BadInput

if TYPE_CHECKING:
    from latehits.pipeline import Pipeline
    from latehits.project.dbt_project import DbtProject
    from latehits.settings import Settings


PipelineName = Literal["ga4", "telemetry"]
FormatName = Literal["ga4", "snowplow", "collector"]


def _common(flag: str, metavar: str | None, text: str) -> Any:
    return typer.Option(
        flag, metavar=metavar, help=text, case_sensitive=False, rich_help_panel="Where"
    )


def with_target(command: Callable[..., None]) -> Callable[..., None]:
    """In place of a command's first parameter, Typer sees the fields of `Target` as options."""
    _, *own = inspect.signature(command).parameters.values()
    shared = inspect.signature(Target).parameters

    @wraps(command)
    def called(**given: Any) -> None:
        command(Target(**{name: given.pop(name) for name in shared}), **given)

    called.__signature__ = inspect.Signature([*own, *shared.values()])  # type: ignore[attr-defined]
    called.__annotations__ = {each.name: each.annotation for each in [*own, *shared.values()]}
    return called


@dataclass(frozen=True)
class Target:
    config: Annotated[
        Path | None,
        _common(
            "--config", "FILE", "The settings. Default: $LATEHITS_CONFIG, or include/latehits.yml."
        ),
    ] = None
    name: Annotated[PipelineName | None, _common("--pipeline", None, "Default: ga4.")] = None
    export: Annotated[Path | None, _common("--export", "FOLDER", "A folder of files to load.")] = (
        None
    )
    warehouse: Annotated[
        Path | None, _common("--warehouse", "FILE.duckdb", "A DuckDB file to build in.")
    ] = None
    format: Annotated[
        FormatName | None, _common("--format", None, "What the events are. Default: ga4.")
    ] = None

    @cached_property
    def settings(self) -> "Settings":
        from latehits.settings import find_settings, load_settings

        file = self.config or find_settings()
        overrides: dict[str, Any] = {}
        if self.warehouse:
            overrides |= {"bigquery": None, "duckdb": {"path": self.warehouse.absolute()}}
        if self.export and self.name == "telemetry":
            overrides["telemetry"] = {"folder": self.export.absolute()}
        elif self.export:
            overrides["ga4"] = {"export": self.export.absolute()}
        settings = load_settings(file, overrides)
        if self.export and settings.bigquery:
            raise BadInput("A folder of files is loaded into DuckDB. Add --warehouse FILE.duckdb.")
        if "ga4" in overrides and any(each.export for each in settings.ga4.properties):
            raise BadInput(f"The properties in {file} name their own folders. Drop --export.")
        if self.format:
            settings = self._in_format(settings, self.format)
        if file is None and "compiled_dir" not in settings.model_fields_set:
            beside = Path(f"{settings.duckdb.path}.compiled")
            return settings.model_copy(update={"compiled_dir": beside})
        return settings

    def _in_format(self, settings: "Settings", format: str) -> "Settings":
        if self.name == "telemetry":
            raise BadInput("Telemetry has one format. Drop --format.")
        for each in settings.ga4.properties:
            if each.format != format and "format" in each.model_fields_set:
                raise BadInput(f"The settings say that {each.id} is {each.format}. Drop --format.")
        listed = [each.model_copy(update={"format": format}) for each in settings.ga4.properties]
        ga4 = settings.ga4.model_copy(update={"properties": listed})
        return settings.model_copy(update={"ga4": ga4})

    @property
    def names(self) -> list[str]:
        """Of the pipeline that is named, or else of all that are configured."""
        from latehits.builtin.pipelines import configured

        return [self.name] if self.name else configured(self.settings)

    def pipeline(self, name: str | None = None) -> "Pipeline":
        """Its dbt project may not be compiled yet."""
        from latehits.builtin.pipelines import builtin_pipeline
        from latehits.commands import config_option

        given = {"--export": self.export, "--warehouse": self.warehouse}
        words = config_option(self.config)
        words += [word for flag, path in given.items() if path for word in (flag, str(path))]
        words += ["--format", self.format] if self.format else []
        return builtin_pipeline(name or self.names[0], self.settings, cli_options=shlex.join(words))

    def compiled_pipelines(self) -> list["Pipeline"]:
        return [self.compiled_pipeline(name) for name in self.names]

    def compiled_pipeline(self, name: str | None = None) -> "Pipeline":
        pipeline = self.pipeline(name)
        compile_if_outdated(pipeline.project)
        return pipeline


def compile_if_outdated(project: "DbtProject") -> None:
    from latehits.cli.console import err, interruptible

    if not project.is_compiled:
        err.print("Compiling the dbt project, which is new or has changed.", style="dim")
        with interruptible(lambda: "Nothing was built. Run the same command again."):
            project.compile()
