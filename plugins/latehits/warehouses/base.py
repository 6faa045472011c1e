"""What a run needs of a warehouse."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, ClassVar, Protocol, Self

from latehits.dates import ranges_of
from latehits.errors import LatehitsError
from latehits.plan.graph import Place

Row = dict[str, Any]
# Each is sent as a parameter, and is a table of its name with the column `item`.
Lists = Mapping[str, Sequence[str]]
# What dbt adds to the marts' schema, for the schema of the `ops_` tables.
OPS_SUFFIX = "_ops"


@dataclass(frozen=True)
class Table:
    """A table of the ledger. Types are str, int, bool, date and datetime (aware, in UTC)."""

    name: str
    columns: Mapping[str, type]
    key: Sequence[str]
    # It goes into the `_ops` schema wherever the others are, and readers of the marts get no copy.
    is_private: bool = False


@dataclass(frozen=True)
class LedgerChange:
    table: Table
    written: Sequence[Row]
    # Only their keys count.
    deleted: Sequence[Row] = ()


@dataclass(frozen=True)
class Swap:
    """Replaces some dates of a published table, or all of it, with another table's rows."""

    table: Place
    # None leaves those dates empty.
    draft: Place | None
    # None for the whole table.
    date_column: str | None = None
    dates: Collection[date] = ()
    # Where the replaced rows, or view, go first. It may hold the dates that `keep_dates` lacks.
    keep_in: Place | None = None
    keep_dates: Collection[date] = ()
    # Whether it replaces most of the table, so that the rest is less to move than the draft.
    is_most: bool = False
    # Makes `table` a view of this query instead.
    view_sql: str | None = None
    # By role: who is to have it, and who has had it from latehits and is to lose it.
    grants: Mapping[str, Sequence[str]] = field(default_factory=dict)
    revokes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Of the table, and of its columns by name. Where one is empty, what the warehouse has stays.
    description: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Commit:
    """All that becomes visible in one step."""

    pipeline: str
    # It is refused if `numbered_in` already holds this `number` for the pipeline, or a higher one.
    number: int
    numbered_in: Table
    swaps: Sequence[Swap]
    ledger: Sequence[LedgerChange]
    keep_days: int


class Overtaken(LatehitsError):
    def __init__(self) -> None:
        super().__init__(
            "Another run has published since this one made its plan, so its drafts are out of"
            " date and were not published. Run it again."
        )


def on_dates(column: str, dates: Collection[date]) -> str:
    """A predicate of constants, which both engines prune by."""
    ranges = [f"{column} between date '{r.start}' and date '{r.end}'" for r in ranges_of(dates)]
    return f"({' or '.join(ranges) or 'false'})"


class Lease(Protocol):
    """The right to write. A holder that is killed must lose it without anyone's help."""

    @property
    def poll_seconds(self) -> float:
        """How long to wait between attempts."""

    def try_acquire(self) -> bool: ...

    def release(self) -> None: ...

    def reserve(self, seconds: float) -> None:
        """Ask reprocesses to stand back for this long from now. 0 withdraws the request."""

    def is_reserved(self) -> bool: ...

    def held_since(self) -> datetime | None:
        """When whoever holds it now took it. Writes nothing."""


class Warehouse(ABC):
    """What has a body here is what suits an engine that has no use for it."""

    # How many shards one query may read.
    most_shards: ClassVar[int | None] = None

    # Names and SQL

    @property
    @abstractmethod
    def name(self) -> str:
        """Where it is, for messages and incident keys."""

    @property
    @abstractmethod
    def database(self) -> str:
        """What dbt calls it."""

    @property
    @abstractmethod
    def work_schema(self) -> str:
        """Where drafts and kept rows go. Readers of the marts cannot see it."""

    def schema_beside(self, table: Place) -> str:
        """For a draft or kept rows that may change places with this table."""
        return self.work_schema

    def describe_schema(self, schema: str) -> str:
        """For a person who is to query it."""
        return f"{self.database}.{schema}"

    @abstractmethod
    def identifier(self, name: str) -> str:
        """Any text as one part of a name."""

    @abstractmethod
    def literal(self, text: str) -> str: ...

    def quoted(self, place: Place) -> str:
        """As dbt writes the name."""
        return ".".join(map(self.identifier, (self.database, *place)))

    def quoted_in_view(self, place: Place) -> str:
        return self.quoted(place)

    @abstractmethod
    def columns_of(self, name: str) -> list[str]:
        """The same for `schema.table` or `database.schema.table`. Empty if there is none."""

    @abstractmethod
    def row_hash(self, columns: Sequence[str | None]) -> str:
        """SQL for a number that differs where any of these columns does. None stands for a null."""

    @abstractmethod
    def values_in(self, row: str) -> str:
        """SQL to join to a table of this alias: each text or number in a row, as `cell`."""

    # Reading. All but `query` is free of charge, and none of it creates anything.

    @abstractmethod
    def read(self, table: Table, pipeline: str) -> list[Row]:
        """A pipeline's rows. Those of an earlier format lack the later columns."""

    @abstractmethod
    def place_of(self, table: Table) -> Place | None:
        """None only if it surely does not exist."""

    @abstractmethod
    def query(self, sql: str, lists: Lists | None = None) -> list[Row]: ...

    @abstractmethod
    def tables(self, schemas: Collection[str]) -> dict[Place, bool]:
        """What these schemas hold, and whether each is a view."""

    @abstractmethod
    def columns(self, place: Place) -> list[str]: ...

    @abstractmethod
    def view_query(self, place: Place) -> str: ...

    @abstractmethod
    def version_of(self, table: str) -> str | None:
        """Of a table as SQL names it. Empty if there is none, and None if nothing tells."""

    def is_protected(self, table: Place) -> bool:
        """Whether it has a policy or a grant of its own."""
        return False

    def for_readers(self) -> Self:
        """One that can be read while another process builds."""
        return self

    # Writing, which needs the lease

    @abstractmethod
    def lease(self, pipeline: str) -> Lease: ...

    @abstractmethod
    def prepare(self, private: Table) -> None:
        """Makes the work schema, and moves that table if an earlier format left it in the open."""

    @abstractmethod
    def write(self, changes: Sequence[LedgerChange]) -> None:
        """Each is one atomic step. It makes the table, or the columns that it lacks."""

    @abstractmethod
    def publish(self, commit: Commit) -> None:
        """All of it or none. Raises `Overtaken`."""

    @abstractmethod
    def delete(self, place: Place, condition: str, lists: Lists) -> None: ...

    @abstractmethod
    def drop(self, places: Collection[Place]) -> None:
        """Tables and views alike."""

    @abstractmethod
    def scrub(self) -> None:
        """Ends an erasure: leaves no deleted row in any copy or preview that it can reach."""

    @abstractmethod
    def sandbox(self, private: Table, *, keep: bool) -> AbstractContextManager["Warehouse"]:
        """It reads as this one does, needs no lease, and has a work schema that is all its own."""

    def share(self, *, only_first: bool = False) -> None:  # noqa: B027
        """Lets readers have the published state, where a build would lock them out of it."""

    def is_shared(self) -> bool:
        """Whether readers have all that is published."""
        return True

    def kept_open(self) -> AbstractContextManager[None]:
        """For several calls in a row, which then share one opening of the warehouse."""
        return nullcontext()

    def let_go(self) -> None:  # noqa: B027
        """Closes what is kept open until the next call, so that dbt can have it."""

    # Jobs and their cost

    def refuse_too_large(self, *, written: int, read: int) -> None:  # noqa: B027
        """Of a batch that publishes so many tables, and reads so many shards in one statement."""

    def label_jobs(self, labels: Mapping[str, str]) -> None:  # noqa: B027
        """Labels this object's own jobs from now on."""

    def cancel_jobs(self, labels: Mapping[str, str]) -> None:  # noqa: B027
        """Stops the running jobs that have all these labels."""

    def bytes_billed(self, since: datetime) -> int | None:
        """For the jobs with this object's labels. None if the warehouse cannot tell."""
        return None

    def billable_sizes(self, places: Collection[Place]) -> dict[Place, int]:
        """What a scan of each whole table would bill."""
        return {}

    def price_usd(self, scanned_bytes: int) -> float | None:
        """None where scanning is free."""
        return None

    # dbt

    @abstractmethod
    def dbt_target(self) -> dict[str, str]:
        """The environment that points dbt's profile here. Needs no network and holds no secret."""

    @abstractmethod
    def dbt_credentials(self) -> dict[str, str]:
        """The rest of the profile's environment, which only a run needs."""
