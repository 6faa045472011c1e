"""What the doctor asks of each engine."""

from collections.abc import Generator, Iterator, Mapping
from datetime import date
from pathlib import Path
from typing import Protocol

from latehits.cli.checkup.finding import Finding
from latehits.errors import LatehitsError
from latehits.pipeline import Pipeline
from latehits.shards import Shard, Source


class Engine(Protocol):
    @property
    def name(self) -> str: ...

    def sign_in(self) -> Generator[Finding, None, bool]:
        """Returns whether anything else can be checked."""

    def look_at_warehouse(self) -> str: ...

    def look_at(self, source: Source) -> tuple[str, Shard | None]:
        """What the source holds, in words, and its newest shard."""

    def compile_credentials(self, scratch: Path) -> dict[str, str]:
        """With which `dbt compile` writes nothing."""

    def dry_run(self, model: str, sql: str, scratch: Path) -> str:
        """Raises if the engine refuses the query. Returns one of nulls with the same columns."""

    def look_ahead(self, pipeline: Pipeline) -> Iterator[Finding]:
        """At what else would stop a reprocess of all that the sources hold."""


def holdings(name: str, shards: Mapping[date, Shard]) -> tuple[str, Shard | None]:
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
