"""What the flow needs of a warehouse."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Protocol

from latehits.dates import ranges_of
from latehits.errors import LatehitsError
from latehits.plan.graph import Place

Row = dict[str, Any]
# What dbt adds to the marts' schema, for the schema of the `ops_` tables.
OPS_SUFFIX = "_ops"


@dataclass(frozen=True)
class Table:
    """A table of the ledger. Types are str, int, bool, date and datetime (aware, in UTC)."""

    name: str
    columns: Mapping[str, type]
    key: Sequence[str]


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
    # Where the replaced rows go first. It may already hold the dates that `keep_dates` leaves out.
    keep_in: Place | None = None
    keep_dates: Collection[date] = ()
    # Makes `table` a view of this query instead.
    view_sql: str | None = None
    grants: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Of the table, and of its columns by name. Where one is empty, what the warehouse has stays.
    description: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Publication:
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


class Warehouse(Protocol):
    @property
    def name(self) -> str:
        """Where it is, for messages and incident keys."""

    @property
    def most_shards(self) -> int | None:
        """How many shards one query may read."""

    def read(self, table: Table, pipeline: str) -> list[Row]:
        """A pipeline's rows. None exist before the first write, and reading creates nothing."""

    def upsert(self, table: Table, rows: Sequence[Row]) -> None:
        """Insert or replace by key, in one atomic step."""

    def query(self, sql: str, lists: Mapping[str, Sequence[str]] | None = None) -> list[Row]:
        """Each list is a table of its name with the column `item`. It is sent as a parameter."""

    @property
    def database(self) -> str:
        """What dbt calls it."""

    def quoted(self, place: Place) -> str:
        """As dbt writes the name."""

    def identifier(self, name: str) -> str:
        """Any text as one part of a name."""

    def literal(self, text: str) -> str: ...

    def tables(self, schemas: Collection[str]) -> dict[Place, bool]:
        """What these schemas hold, and whether each is a view. Free of charge."""

    def columns(self, place: Place) -> list[str]:
        """The names of a table's columns. Free of charge."""

    def row_hash(self, columns: Sequence[str | None]) -> str:
        """SQL for a number that differs where any of these columns does. None stands for a null."""

    def work_schema(self) -> str:
        """Where drafts and kept rows go. It is created if need be."""

    @property
    def renames_drafts(self) -> bool:
        """Whether a new table is best drafted in its own schema, to be published by its name."""

    def publish(self, publication: Publication) -> None:
        """All of it or none. Raises `Overtaken`."""

    def drop(self, places: Collection[Place]) -> None:
        """Tables and views alike."""

    def share(self, *, only_first: bool = False) -> None:
        """Let readers have the published state, where a build would lock them out of it."""

    def kept_open(self) -> AbstractContextManager[None]:
        """For several calls in a row, which then share one opening of the warehouse."""

    def let_go(self) -> None:
        """Close what is kept open until the next call, so that dbt can have it."""

    def for_readers(self) -> "Warehouse":
        """One that can be read while another process builds."""

    def lease(self, pipeline: str) -> Lease: ...

    def label_jobs(self, labels: Mapping[str, str]) -> None:
        """Label this object's own jobs from now on."""

    def cancel_jobs(self, labels: Mapping[str, str]) -> None:
        """Stop the running jobs that have all these labels."""

    def bytes_billed(self, since: datetime) -> int | None:
        """For the jobs with this object's labels. None if the warehouse cannot tell."""

    def billable_sizes(self, places: Collection[Place]) -> dict[Place, int]:
        """What a scan of each whole table would bill. Free of charge."""

    def price_usd(self, scanned_bytes: int) -> float | None:
        """None where scanning is free."""

    def dbt_target(self) -> dict[str, str]:
        """The environment that points dbt's profile here. Needs no network and holds no secret."""

    def dbt_credentials(self) -> dict[str, str]:
        """The rest of the profile's environment, which only a run needs."""
