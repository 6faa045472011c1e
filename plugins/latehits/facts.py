"""What the ledger holds, one class to a table. docs/architecture.md says how they may change."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from typing import Any, ClassVar, TypeVar, cast

from latehits.dates import DateRange, days_in

FORMAT_VERSION = 3
# In place of what a load or a target was made from, once its table has been dropped.
LOST = "lost"
# The `request` of the attempt that stands for an erasure, and that succeeds when all is erased.
ERASURE = "erasure"


@dataclass(frozen=True, kw_only=True)
class Record:
    """Each table also has `pipeline` (in its key), `format_version` and `updated_at`."""

    table: ClassVar[str]
    key_columns: ClassVar[tuple[str, ...]]
    # Kept from whoever may read only the marts.
    is_private: ClassVar[bool] = False

    @property
    def key(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in self.key_columns)


@dataclass(frozen=True, kw_only=True)
class Load(Record):
    """The version of a day's shard that staging holds."""

    table = "ops_shards"
    key_columns = ("property_id", "feed", "day")

    property_id: str
    # Which source of which feed. Empty for the property's own events.
    feed: str = ""
    day: date
    kind: str
    fingerprint: str
    parts: dict[str, str] = field(default_factory=dict)
    # The staging model that read it, and its definition then.
    reader: str
    definition: str
    source_rows: int | None = None
    loaded_rows: int | None = None

    @property
    def source_id(self) -> str:
        return f"{self.property_id}/{self.feed}" if self.feed else self.property_id


@dataclass(frozen=True, kw_only=True)
class TargetMonth(Record):
    """What each written date of a model was made from, a month to a row."""

    table = "ops_targets"
    key_columns = ("model", "month")

    model: str
    month: date
    # By day of the month: its definition, its inputs and its version.
    targets: dict[str, str]


@dataclass(frozen=True, kw_only=True)
class Attempt(Record):
    """Who tried what, and how it ended."""

    table = "ops_batches"
    key_columns = ("batch_id",)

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
    # `all`, or their names.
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
    # The days that it answers for, as ranges, and the models that it has left unbuilt on them.
    day_ranges: list[list[str]] = field(default_factory=list)
    unbuilt: list[str] = field(default_factory=list)
    # By model, the dates that it has published, as ranges. Empty for one that has no dates.
    wrote: dict[str, list[list[str]]] = field(default_factory=dict)
    # The fields of each `Failure`.
    failures: list[dict[str, Any]] = field(default_factory=list)
    # The first day of the run's next batch, to which it has put off later dates.
    next_day: date | None = None

    @property
    def dates(self) -> DateRange:
        return DateRange(self.start_date, self.end_date)

    @property
    def seconds(self) -> float:
        return ((self.finished_at or self.started_at) - self.started_at).total_seconds()

    @cached_property
    def days(self) -> set[date]:
        return days_in(self.day_ranges)

    @property
    def causes(self) -> set[str]:
        return {each["cause"] for each in self.failures}


@dataclass(frozen=True, kw_only=True)
class Publication(Record):
    """What a run has replaced, and where that is kept. run/publishing.py writes it."""

    table = "ops_publications"
    key_columns = ("run_id",)

    run_id: str
    # Each publishing of a pipeline takes the next number. These are the run's first and last.
    first_number: int
    number: int
    published_at: datetime
    is_undone: bool = False
    # By model: its `table`, its `date_column`, and a list of the `dates` that each `kept` holds.
    tables: dict[str, Any] = field(default_factory=dict)
    # The `targets` and the other `rows` of the ledger as they stood, and the shards it `loaded`.
    before: dict[str, Any] = field(default_factory=dict)
    # Once undone: by source and day, the fingerprint that no run may load unasked.
    held: dict[str, Any] = field(default_factory=dict)
    # For an undo, the run that it undid.
    undoes: str | None = None


@dataclass(frozen=True, kw_only=True)
class Definition(Record):
    """The files and settings behind a definition that has been built with."""

    table = "ops_definitions"
    key_columns = ("model", "definition")

    model: str
    definition: str
    parts: dict[str, str]


@dataclass(frozen=True, kw_only=True)
class WrittenTable(Record):
    """A table that latehits has written, which an erasure must find even if its model is gone."""

    table = "ops_tables"
    key_columns = ("table_schema", "table_name")

    table_schema: str
    table_name: str
    model: str
    # dbt writes it, so no publishing says which rows have changed.
    is_in_place: bool = False
    # Those that latehits made, and so may revoke.
    grants: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Erased(Record):
    """An id that staging keeps out. dbt/macros/window/erasure.sql reads the table."""

    table = "ops_erasures"
    key_columns = ("kind", "id", "property_id")
    is_private = True

    # user, device, or anonymous: a device's rows that name no user.
    kind: str
    id: str = field(repr=False)
    # Empty for every property.
    property_id: str = ""
    run_id: str
    erased_at: datetime


@dataclass(frozen=True, kw_only=True)
class Check(Record):
    """A data test that has failed on a day. `failing_rows` drops to 0 once it passes there."""

    table = "ops_checks"
    key_columns = ("test", "property_id", "day")

    test: str
    # Empty for a test that does not say which property failed.
    property_id: str
    day: date
    level: str
    failing_rows: int
    stored_in: str | None
    run_id: str
    # Why, the likeliest first: what is broken, or else nothing, and the same in words.
    findings: list[list[str]] = field(default_factory=list, hash=False)


@dataclass(frozen=True, kw_only=True)
class Told(Record):
    """What people have been told, so that they are told once."""

    table = "ops_alerts"
    key_columns = ("cause",)

    cause: str
    level: str
    # sent or resolved
    status: str
    summary: str
    run_id: str


@dataclass(frozen=True, kw_only=True)
class Arrival(Record):
    """A day's rows when each version of its shard was first loaded, for the report."""

    table = "ops_loads"
    key_columns = ("property_id", "day", "fingerprint")

    property_id: str
    day: date
    fingerprint: str
    shard_kind: str
    # 1 for a day that was loaded the morning after.
    age_days: int
    loaded_rows: int
    loaded_at: datetime


@dataclass(frozen=True, kw_only=True)
class DayRow(Record):
    """No fact: ledger/projection.py works it out for people's queries, and no plan reads it."""

    table = "ops_ledger"
    key_columns = ("property_id", "day")

    property_id: str
    day: date
    # built, unfinished or erasing
    status: str
    pending_models: list[str] = field(default_factory=list)
    is_final: bool = False
    shard_kind: str | None = None
    fingerprint: str | None = None
    source_rows: int | None = None
    loaded_rows: int | None = None
    operation: str = ""
    run_id: str = ""
    model_hashes: dict[str, str] = field(default_factory=dict)
    failure_causes: dict[str, str] = field(default_factory=dict)
    failed_runs: int = 0
    failed_run_id: str | None = None


R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class Facts:
    """All of a pipeline's ledger but its private tables, as a value."""

    tables: Mapping[type[Record], Mapping[tuple[Any, ...], Record]] = field(default_factory=dict)

    def of(self, kind: type[R]) -> list[R]:
        return cast(list[R], list(self.tables.get(kind, {}).values()))

    def stored(self, record: R) -> R | None:
        """The one that has this record's key."""
        return cast(R | None, self.tables.get(type(record), {}).get(record.key))

    def after(self, written: Iterable[Record], deleted: Iterable[Record] = ()) -> "Facts":
        tables = {kind: dict(rows) for kind, rows in self.tables.items()}
        for each in deleted:
            tables.get(type(each), {}).pop(each.key, None)
        for each in written:
            tables.setdefault(type(each), {})[each.key] = each
        return Facts(tables)
