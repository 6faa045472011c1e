"""What every source tells the planner."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import date
from typing import Protocol, runtime_checkable

# Of several shards of one day, the highest is loaded.
# A partial day has lost some of its rows to expiry.
RANKS = {"partial": 0, "intraday": 1, "fresh": 2, "daily": 3}


@dataclass(frozen=True)
class Shard:
    """One day of a source. The fingerprint differs whenever its rows may."""

    day: date
    kind: str
    fingerprint: str
    size_bytes: int
    name: str
    _: KW_ONLY
    # The files that hold it, where `name` does not say.
    files: tuple[str, ...] = ()
    # What an earlier release recorded for these same rows.
    former_fingerprints: tuple[str, ...] = ()
    # Each file with the format that its content shows.
    formats: tuple[tuple[str, str], ...] = ()
    # Why it cannot be loaded: the file, the cause and the next step.
    fault: str = ""
    # The same, for what is a fault only if loading it would lose rows.
    doubt: str = ""
    # Where the listing can tell.
    rows: int | None = None
    # A feed's day may instead be among the rows of a query, or be these very lines of text.
    query: str = ""
    lines: str = ""


class Listing(dict[date, Shard]):
    """For a source that may also have faults whose days it cannot tell."""

    def __init__(self, shards: Mapping[date, Shard], undated_faults: Sequence[str]) -> None:
        super().__init__(shards)
        self.undated_faults = undated_faults


class Source(Protocol):
    @property
    def name(self) -> str:
        """Where it is, for messages."""

    def shards(self) -> dict[date, Shard]:
        """The shard to load for each day, from metadata alone."""


@runtime_checkable
class Inspectable(Protocol):
    """A source with faults that metadata does not show."""

    def inspected(self, shard: Shard) -> Shard:
        """With the fault that reading all of it finds."""


def best_per_day(shards: Iterable[Shard]) -> dict[date, Shard]:
    return {shard.day: shard for shard in sorted(shards, key=lambda s: (s.day, RANKS[s.kind]))}


def fingerprint_of(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
