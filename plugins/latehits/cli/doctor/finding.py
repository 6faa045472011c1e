"""What one check found."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Literal

from latehits.errors import LatehitsError
from latehits.shards import Shard


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "note", "fail"]
    subject: str
    text: str


def check(subject: str, probe: Callable[[], str]) -> Generator[Finding, None, bool]:
    """`probe` says what it saw, or raises a cause and a fix. Returns whether it passed."""
    try:
        found = Finding("ok", subject, probe())
    except LatehitsError as error:
        found = Finding("fail", subject, str(error))
    yield found
    return found.level == "ok"


def holdings(name: str, shards: Mapping[date, Shard]) -> tuple[str, Shard | None]:
    """What a source holds, in words, and its newest shard."""
    if not shards:
        return f"{name} holds no days.", None
    first, last = min(shards), max(shards)
    missing = (last - first).days + 1 - len(shards)
    holes = f", with {missing:,} missing in between" if missing else ""
    sound = [day for day, shard in shards.items() if not shard.fault]
    if not sound:
        raise LatehitsError(shards[last].fault)
    text = f"{name} holds {len(shards):,} day(s) from {first} to {last}{holes}."
    return text, shards[max(sound)]
