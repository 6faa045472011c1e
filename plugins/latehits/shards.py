"""What every source tells the planner."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from datetime import date
from typing import Literal, Protocol, runtime_checkable

# Of several shards of one day, the highest is loaded.
# A partial day is about to lose some of its rows to expiry.
RANKS = {"partial": 0, "intraday": 1, "fresh": 2, "daily": 3}

# A day's files or partitions, each as `part` gives it.
Parts = Mapping[str, str]


@dataclass(frozen=True)
class Shard:
    """One day of a source. The fingerprint differs whenever its rows may."""

    day: date
    kind: str
    fingerprint: str
    size_bytes: int
    name: str
    _: KW_ONLY
    # What it is made of, by which a day that has only shrunk is told from one that is restated.
    parts: Parts = field(default_factory=dict)
    # Whether retention may cut rows from the start of a part, and not just delete whole ones.
    can_be_trimmed: bool = False
    # Where the listing can tell.
    rows: int | None = None
    # The files that hold it, where `name` does not say.
    files: tuple[str, ...] = ()
    # Each file with the format that its content shows.
    formats: tuple[tuple[str, str], ...] = ()
    # What a ledger of format 1 has for these same rows.
    former_fingerprints: tuple[str, ...] = ()
    # Why it cannot be loaded: the file, the cause and the next step.
    fault: str = ""
    # The same, for what is a fault only if loading it would lose rows.
    doubt: str = ""
    # A feed's day may instead be among the rows of a query, or be these very lines of text.
    query: str = ""
    lines: str = ""


class Listing(dict[date, Shard]):
    """For a source that also has something to say of rows that belong to no day."""

    def __init__(
        self, shards: Mapping[date, Shard], faults: Sequence[str], set_aside: Sequence[str]
    ) -> None:
        super().__init__(shards)
        self.faults, self.set_aside = faults, set_aside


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


@runtime_checkable
class Reference(Protocol):
    """A feed that is needed only on the days of its property's other sources."""

    def on(self, days: Collection[date]) -> Source: ...


def best_per_day(shards: Iterable[Shard]) -> dict[date, Shard]:
    return {shard.day: shard for shard in sorted(shards, key=lambda s: (s.day, RANKS[s.kind]))}


def fingerprint_of(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def part(name: str, content: object, rows: int = 0) -> tuple[str, str]:
    """`content` must not depend on a file's time: a copy of what is left is no restatement."""
    return fingerprint_of(name)[:8], f"{rows}:{fingerprint_of(content)[:6]}"


def rows_in(parts: Iterable[str]) -> int:
    return sum(int(each.partition(":")[0]) for each in parts)


def change_of(loaded: Parts, offered: Parts) -> Literal["restated", "shrunk", "unclear"]:
    """It is unclear where parts have gone, and those that came do not make up for them."""
    if offered and Counter(offered.values()) < Counter(loaded.values()):
        return "shrunk"
    lost = rows_in(each for name, each in loaded.items() if name not in offered)
    gained = rows_in(offered.values()) - rows_in(loaded.values()) + lost
    # A day that is written anew may have fewer rows. A straggler to an expired day has far fewer.
    is_written_anew = not loaded.items() & offered.items() and gained > lost / 2
    return "restated" if not lost or gained >= lost or is_written_anew else "unclear"
