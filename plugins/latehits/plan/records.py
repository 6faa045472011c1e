"""The ledger's tables, one class each. docs/architecture.md says how they may change."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, ClassVar

from latehits.dates import DateRange

FORMAT_VERSION = 2
ERASING = "erasing"


@dataclass(frozen=True, kw_only=True)
class Record:
    """Each table also has `pipeline` (in its key), `format_version` and `updated_at`."""

    table: ClassVar[str]
    key: ClassVar[tuple[str, ...]]


@dataclass(frozen=True, kw_only=True)
class DayRecord(Record):
    table = "ops_ledger"
    key = ("property_id", "day")

    property_id: str
    day: date
    # built, unfinished, or erasing: unfinished, and some table may still hold an erased id.
    status: str = "unfinished"
    # The models that have yet to take this day in. It is built once none is left.
    pending_models: list[str] = field(default_factory=list)
    is_final: bool = False
    # The shard as it was before staging last read it.
    shard_kind: str | None = None
    fingerprint: str | None = None
    source_rows: int | None = None
    loaded_rows: int | None = None
    operation: str = ""
    run_id: str = ""
    # For each model, a hash of the SQL and settings that it built this day with.
    model_hashes: dict[str, str] = field(default_factory=dict)
    # For each model whose last attempt at this day failed, the cause.
    failure_causes: dict[str, str] = field(default_factory=dict)
    failed_runs: int = 0
    failed_run_id: str | None = None

    @property
    def is_erasing(self) -> bool:
        return self.status == ERASING


@dataclass(frozen=True, kw_only=True)
class BatchRecord(Record):
    """One attempt at one range: a batch of a reprocess, or a task of a daily run."""

    table = "ops_batches"
    key = ("batch_id",)

    batch_id: str
    run_id: str
    operation: str
    actor: str
    reason: str
    # What the whole run was asked for, and whether it went on from an earlier one.
    request: str
    is_resume: bool
    start_date: date
    end_date: date
    models: str
    # running, succeeded, failed or interrupted
    status: str
    started_at: datetime
    finished_at: datetime | None = None
    source_rows: int | None = None
    duplicate_rows: int | None = None
    loaded_rows: int | None = None
    bytes_billed: int = 0
    error: str | None = None

    @property
    def dates(self) -> DateRange:
        return DateRange(self.start_date, self.end_date)


@dataclass(frozen=True, kw_only=True)
class LoadRecord(Record):
    """A day's rows when each version of its shard was first loaded."""

    table = "ops_loads"
    key = ("property_id", "day", "fingerprint")

    property_id: str
    day: date
    fingerprint: str
    shard_kind: str
    # 1 for a day that was loaded the morning after.
    age_days: int
    loaded_rows: int
    loaded_at: datetime


@dataclass(frozen=True, kw_only=True)
class CheckRecord(Record):
    """A data test that has failed on a day. `failing_rows` drops to 0 once it passes there."""

    table = "ops_checks"
    key = ("test", "property_id", "day")

    test: str
    # Empty for a test that does not say which property failed.
    property_id: str
    day: date
    level: str
    failing_rows: int
    stored_in: str | None
    run_id: str


@dataclass(frozen=True, kw_only=True)
class AlertRecord(Record):
    """What people have been told, so that they are told once."""

    table = "ops_alerts"
    key = ("cause",)

    cause: str
    level: str
    # sent or resolved
    status: str
    summary: str
    run_id: str


@dataclass(frozen=True, kw_only=True)
class ErasureRecord(Record):
    """An id that staging keeps out. dbt/macros/window/erasure.sql reads the table."""

    table = "ops_erasures"
    key = ("kind", "id")

    # user or device
    kind: str
    id: str = field(repr=False)
    run_id: str
    erased_at: datetime


@dataclass(frozen=True, kw_only=True)
class TargetsRecord(Record):
    """What each written date of a model was made from, a month to a row."""

    table = "ops_targets"
    key = ("model", "month")

    model: str
    month: date
    # By day of the month: its definition, its inputs and its version.
    targets: dict[str, str]


@dataclass(frozen=True, kw_only=True)
class DefinitionRecord(Record):
    """The files and settings behind a definition that has been built with."""

    table = "ops_definitions"
    key = ("model", "definition")

    model: str
    definition: str
    parts: dict[str, str]


@dataclass(frozen=True, kw_only=True)
class PublicationRecord(Record):
    """What a run has published, and what it takes to put that back."""

    table = "ops_publications"
    key = ("run_id",)

    run_id: str
    # Each publishing of a pipeline takes the next number. These are the run's first and last.
    first_number: int
    number: int
    published_at: datetime
    is_undone: bool = False
    # By model: the `dates` that were replaced, and where their rows are `kept`.
    tables: dict[str, Any] = field(default_factory=dict)
    # What the ledger said of those dates and days.
    before: dict[str, Any] = field(default_factory=dict)
    # Once undone: by property and day, the fingerprint that no run may load unasked.
    held: dict[str, Any] = field(default_factory=dict)
