"""The telemetry pipeline: where its table is, what its columns are called, and its metrics."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from latehits.settings.base import (
    Block,
    ColumnName,
    ColumnType,
    Day,
    Location,
    PipelineSettings,
    check_span,
    check_unique,
    lower_case,
    matching,
)
from latehits.settings.marts import TELEMETRY_DEFAULTS as DEFAULTS

_KEY = r"""[^.\[\]"'\\*$\x00-\x1f]+"""
_STEP = re.compile(
    rf"""\.(?P<plain>{_KEY})|\."(?P<quoted>[^"\\\x00-\x1f]+)"|(?P<index>\[[0-9]+\])"""
)


def _json_path(path: str) -> str:
    """The spelling that both engines read alike: every key quoted."""
    steps = path.removeprefix("$") if path.startswith(("$", "[")) else f".{path}"
    if not steps or _STEP.sub("", steps):
        raise ValueError(
            f"{path!r} is not a path to one value. Write one such as battery.level,"
            ' readings[0] or $."a key.with dots".'
        )
    return "$" + _STEP.sub(lambda s: s["index"] or f'."{s["plain"] or s["quoted"]}"', steps)


SourceColumn = Annotated[str, matching(r"[\w -]{1,300}", "the name of a top-level column")]
TableId = Annotated[str, matching(r"[a-z][a-z0-9.:-]*\.\w+\.[\w-]+", "project.dataset.table")]
Unit = Literal["seconds", "milliseconds", "microseconds", "nanoseconds", "timestamp"]


class SourceColumns(Block):
    """What the source calls each column."""

    primary_key: SourceColumn = DEFAULTS["columns"]["primary_key"]
    version: SourceColumn = DEFAULTS["columns"]["version"]
    device_id: SourceColumn = DEFAULTS["columns"]["device_id"]
    datatype: SourceColumn = DEFAULTS["columns"]["datatype"]
    data: SourceColumn = DEFAULTS["columns"]["data"]
    created_at: SourceColumn = DEFAULTS["columns"]["created_at"]
    inserted_at: SourceColumn = DEFAULTS["columns"]["inserted_at"]


class Metric(Block):
    name: ColumnName
    """Its columns are last_<name> and, for a number, min_<name>, max_<name> and avg_<name>."""
    path: Annotated[str, AfterValidator(_json_path)]
    """Where it is in `data`, such as battery.level. By default, `name`."""
    type: ColumnType = "float"

    @model_validator(mode="before")
    @classmethod
    def _path_follows_name(cls, given: Any) -> Any:
        if isinstance(given, dict) and not given.get("path"):
            return {**given, "path": given.get("name")}
        return given

    @model_validator(mode="after")
    def _name_is_free(self) -> Self:
        if self.name in ("record_at", "seen_date"):
            raise ValueError(f"the marts already have a last_{self.name}. Rename the metric.")
        return self


class TelemetryRules(Block):
    """What dbt receives. A change makes the days that it shaped stale."""

    columns: SourceColumns = Field(default_factory=SourceColumns)
    created_at_unit: Annotated[Unit, BeforeValidator(lower_case)] = DEFAULTS["created_at_unit"]
    """What created_at counts since 1970, or `timestamp` if it is one."""
    # A BigQuery job may change 4,000 partitions.
    max_days_late: int = Field(DEFAULTS["max_days_late"], ge=0, le=3650)
    """A row created more days than this before it was inserted is set aside."""
    max_days_early: int = Field(DEFAULTS["max_days_early"], ge=0, le=30)
    """A row created more days than this after it was inserted is set aside."""
    append_only: bool = DEFAULTS["append_only"]
    """Skips the search of all history for each key. Only if a key never changes its date."""
    metrics: list[Metric] = Field([])

    @model_validator(mode="after")
    def _metrics_are_unique(self) -> Self:
        check_unique("metric", (each.name for each in self.metrics))
        return self


class TelemetrySettings(TelemetryRules, PipelineSettings):
    folder: Location | None = None
    """The folder of Parquet or JSON files, on DuckDB."""
    table: TableId | None = None
    """The table, on BigQuery, as project.dataset.table."""
    start_date: Day | None = None
    """Records inserted earlier are ignored."""
    end_date: Day | None = None
    """The last day of a finished source. Later records are ignored, and none is awaited."""
    lookback_days: int = Field(0, ge=0, le=90)
    """The days before a run's date that count as provisional. Late rows need none: they are new
    rows of the day they arrive on, and a day that changes is healed."""

    @model_validator(mode="after")
    def _ends_after_it_starts(self) -> Self:
        check_span(self.start_date, self.end_date)
        return self

    def dbt_vars(self) -> dict[str, Any]:
        return self.model_dump(mode="json", include=set(TelemetryRules.model_fields))
