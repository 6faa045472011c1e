"""What every block of settings shares, and the settings that every pipeline has."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    model_validator,
)

from latehits.dates import parse_day
from latehits.errors import suggestion
from latehits.settings.former_tests import by_current_names


class Block(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        str_strip_whitespace=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys_only(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        if unknown := [str(key) for key in given if key not in cls.model_fields]:
            raise ValueError(" ".join(f"unknown key {key!r}. {cls._fix(key)}" for key in unknown))
        # A key with all its lines commented out is null in YAML, and means its default.
        return {
            key: value
            for key, value in given.items()
            if value is not None or type(None) in get_args(cls.model_fields[key].annotation)
        }

    @classmethod
    def _fix(cls, key: str) -> str:
        homes = [
            name
            for name, field in cls.model_fields.items()
            for kind in (field.annotation, *get_args(field.annotation))
            if key in getattr(kind, "model_fields", ())
        ]
        if homes:
            return f"Indent it under {' or '.join(homes)}."
        return suggestion(key, cls.model_fields)


def matching(pattern: str, expected: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise ValueError(f"{value!r} is not valid. Use {expected}.")
        return value

    return AfterValidator(check)


def _plainly_quoted(text: str) -> str:
    if re.fullmatch(r"[\u2018-\u201f].*[\u2018-\u201f]", text):
        raise ValueError(f"{text} has curly quotes, which YAML keeps. Use straight ones, or none.")
    return text


def _filled_in(value: object) -> object:
    if isinstance(value, str) and not value.strip():
        raise ValueError("is empty. Name a path, or remove the key.")
    return _plainly_quoted(value) if isinstance(value, str) else value


def _beside_the_file(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path.cwd())
    try:
        path = (folder / path.expanduser()).resolve()
        with suppress(FileNotFoundError):
            path.stat()
    except (OSError, RuntimeError) as error:
        reason = getattr(error, "strerror", str(error).rstrip("."))
        raise ValueError(f"{path} cannot be reached: {reason}. Correct the path.") from None
    return path


def _time_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        spellings = {zone.lower(): zone for zone in available_timezones()}
        if zone := spellings.get(name.lower().replace(" ", "_")):
            return zone
        raise ValueError(
            f"{name!r} is not a time zone. Use a name such as America/Los_Angeles or UTC."
        ) from None


def _schedule(expression: str) -> str:
    from croniter import croniter

    if not croniter.is_valid(expression):
        raise ValueError(
            f"{expression!r} is not a cron expression. Write one such as '0 6 * * *', or null."
        )
    return expression


def _re2_pattern(pattern: str) -> str:
    import duckdb  # Both engines use RE2, which refuses much that Python's `re` accepts.

    try:
        with duckdb.connect() as connection:
            connection.execute("select regexp_matches('', ?)", [pattern])
    except duckdb.Error as error:
        raise ValueError(f"{pattern!r} is not an RE2 regular expression ({error}).") from None
    return pattern


def _one_name(text: str) -> str:
    """`- purchase, sign_up` is one item to YAML, and would match nothing."""
    if re.fullmatch(r"[\w.-]+(?: *[,;] *[\w.-]*)+", text):
        names = ", ".join(re.findall(r"[\w.-]+", text))
        raise ValueError(f"{text!r} is read as one name. Write the list as [{names}].")
    return text


def lower_case(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


Day = Annotated[date, BeforeValidator(parse_day, json_schema_input_type=date | int)]
Location = Annotated[Path, BeforeValidator(_filled_in), AfterValidator(_beside_the_file)]
Text = Annotated[
    str, matching(r"[^\x00-\x1f]{1,1000}", "one line of text"), AfterValidator(_plainly_quoted)
]
Name = Annotated[Text, AfterValidator(_one_name)]
Pattern = Annotated[Text, AfterValidator(_re2_pattern)]
ColumnName = Annotated[
    str,
    BeforeValidator(lower_case),
    matching(r"[a-z][a-z0-9_]{0,99}", "letters, digits and _, starting with a letter"),
]
ColumnType = Annotated[
    Literal["string", "int", "float", "boolean", "date"], BeforeValidator(lower_case)
]
ProjectId = Annotated[str, matching(r"[a-z][a-z0-9.:-]*", "a Google Cloud project id")]
DatasetId = Annotated[str, matching(r"[A-Za-z0-9_]+", "the dataset's name, without its project")]
TimeZone = Annotated[str, AfterValidator(_time_zone)]
Schedule = Annotated[str, AfterValidator(_schedule)]
Days = Annotated[int, Field(ge=0, le=730)]
Level = Annotated[Literal["block", "page", "warn"], BeforeValidator(lower_case)]


# A daily run must not still be waiting when the next is due.
_LONGEST_WAIT = 23
# A day's export usually lands in the next afternoon, in the property's time zone.
_LANDED_BY = time(20)


def check_span(start: date | None, end: date | None) -> None:
    if start and end and end < start:
        raise ValueError(f"end_date, {end}, is before start_date, {start}. Swap them.")


def check_unique(what: str, names: Iterable[str]) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise ValueError(f"the {what} {name} is used {times} times. Rename one.")


class Freshness(Block):
    wait_hours: float = Field(8, ge=0, le=_LONGEST_WAIT)
    """How long a daily run waits for yesterday's data before it loads what has arrived.
    Unless this is set, it waits on until 20:00 in the property's time zone."""
    check_every_minutes: float = Field(15, gt=0)
    """How often it looks while waiting."""
    warn_after_hours: float = Field(24, ge=0)
    """Warn when a day is still missing this long after it ended."""
    page_after_hours: float | None = Field(48, ge=0)
    """Page when a day is still missing this long after it ended. null never pages."""

    @model_validator(mode="after")
    def _warns_first(self) -> Self:
        if self.page_after_hours is not None and self.page_after_hours < self.warn_after_hours:
            raise ValueError("page_after_hours is below warn_after_hours. Lower the warning too.")
        return self

    @property
    def longest_wait_hours(self) -> float:
        return self.wait_hours if "wait_hours" in self.model_fields_set else _LONGEST_WAIT

    def deadline(self, started: datetime, day: date, timezone: str) -> datetime:
        """When a run stops waiting for that day of a property."""
        landed = datetime.combine(day + timedelta(days=1), _LANDED_BY, ZoneInfo(timezone))
        earliest = started + timedelta(hours=self.wait_hours)
        return min(max(earliest, landed), started + timedelta(hours=self.longest_wait_hours))


class PipelineSettings(Block):
    """When a pipeline runs and what it rebuilds. None of these changes a table's rows."""

    schedule: Schedule | None = "0 6 * * *"
    """When the daily DAG starts, as cron in UTC. null leaves it to be triggered."""
    intraday_schedule: Schedule | None = None
    """Adds a DAG that builds only the days that changed, today included."""
    lookback_days: int = Field(3, ge=0, le=90)
    """The days before a run's date that count as provisional, and that it builds first."""
    always_rebuild_lookback: bool = False
    """Rebuild the lookback even where no shard has changed."""
    undo_days: int = Field(7, ge=0, le=365)
    """How long the rows that a run replaced are kept for `latehits undo`. 0 keeps none."""
    auto_reprocess_max_days: int = Field(90, ge=0, le=1000)
    """The most days outside the lookback that a run heals unasked."""
    freshness: Freshness = Field(default_factory=Freshness)
    test_levels: Annotated[dict[str, Level], AfterValidator(by_current_names)] = {}
    """Changes the level of a data test, by name."""
