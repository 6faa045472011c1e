"""What BigQuery bills on demand: the rules, and the statements that a plan is expected to send.

Which columns a query reads is not known from a plan, so shares stand in. The benchmark `bytes`
prices the statements that were really sent by the same `Tariff`.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from latehits.plan.graph import DataTest, Model, Place
from latehits.plan.plan import Plan
from latehits.plan.state import State

# BigQuery bills this much at least for each table that a statement reads.
MINIMUM_BYTES = 10 * 2**20
_SHARE_A_MODEL_READS, _SHARE_A_TEST_READS = 0.25, 0.1
# Before a table exists, against the source: one with a row for each of the source's, and any other.
_STAGED_SIZE, _DERIVED_SIZE = 1.3, 0.03
# The tables that the ledger's own statements read in a batch.
_LEDGER_READS = 14
_SHARD = "a shard"


class Scan(NamedTuple):
    """What a statement reads of one table. A DELETE pays for all columns of its dates."""

    table: str
    days: Collection[date]
    # Of the table's bytes, by its columns.
    share: float = 1


@dataclass(frozen=True)
class Tariff:
    """A table is taken to grow with its source."""

    # By table, against the source.
    sizes: Mapping[str, float]
    source_bytes: Callable[[date], float]

    def scanned(self, scan: Scan) -> float:
        return self.sizes.get(scan.table, 0) * scan.share * sum(map(self.source_bytes, scan.days))

    def billed(self, statement: Collection[Scan]) -> int:
        return round(max(sum(map(self.scanned, statement)), len(statement) * MINIMUM_BYTES))


@dataclass(frozen=True)
class Estimate:
    plan: Plan
    # The bytes of the tables that exist, and the state in which they have those.
    sizes: Mapping[Place, int]
    sized_in: State
    # Days to take as loaded by then, beyond those that the plan knows of.
    loaded_first: Collection[date] = ()

    @property
    def total(self) -> int:
        return sum(self.jobs.values()) + _LEDGER_READS * MINIMUM_BYTES

    @cached_property
    def jobs(self) -> dict[str, int]:
        """The bytes of each model, each test, and the one script that publishes them."""
        shard_bytes, usual = self._shard_bytes, fmean(self._shard_bytes.values() or [0])
        sized = sum(shard_bytes.get(day, usual) for day in _loaded(self.sized_in))
        sizes = {name: self._size(model, sized) for name, model in self.plan.graph.models.items()}
        sizes[_SHARD] = 1 / len(self.plan.state.events)
        billed = Tariff(sizes, lambda day: shard_bytes.get(day, usual)).billed

        tables = [model for model in self.plan.models if model.shape != "view"]
        jobs = {model.name: billed(self._building(model)) for model in tables}
        jobs |= {test.name: billed(self._testing(test)) for test in self.plan.tests}
        swaps = (scan for model in tables if not model.is_direct for scan in self._swapping(model))
        return jobs | {"publishing": sum(billed([scan]) for scan in swaps)}

    def _building(self, model: Model) -> list[Scan]:
        reads = self.plan.reads(model)
        scans = [self._read(each, reads, _SHARE_A_MODEL_READS) for each in self._tables(model)]
        own = (e for _, e in self.plan.reading if e.reader == model.name and not e.feed)
        return scans + [Scan(_SHARD, [each.day]) for each in own]

    def _testing(self, test: DataTest) -> list[Scan]:
        tables = [table for name in test.models for table in self._stored_as(name)]
        days = self.plan.judges(test) or None
        return [self._read(each, days, _SHARE_A_TEST_READS) for each in tables]

    def _swapping(self, model: Model) -> Iterator[Scan]:
        """A statement each: for the draft, and for the dates that it replaces. TRUNCATE is free."""
        writes = self._writes(model)
        yield self._read(model, writes)
        if writes is not None and (self.plan.state.has_table(model) or self.loaded_first):
            yield Scan(model.name, self._held_before & writes)

    def _writes(self, model: Model) -> set[date] | None:
        """Dates that only a build can list are taken to be the days asked for."""
        return (
            set(self.plan.batch.days) if model.name in self._unlisted else self.plan.writes(model)
        )

    def _read(self, model: Model, days: Collection[date] | None, share: float = 1) -> Scan:
        if days is None or model.shape != "dated":
            return Scan(model.name, self._held_after, share)
        return Scan(model.name, self._held_after.intersection(days or self.plan.batch.days), share)

    def _size(self, model: Model, source_bytes: float) -> float:
        if model.shape == "seed":
            return 0
        if source_bytes and model.place in self.sizes:
            return self.sizes[model.place] / source_bytes
        is_staged = model.name in self.plan.graph.readers or model.dates_listed_by
        return _STAGED_SIZE if is_staged and not model.feed else _DERIVED_SIZE

    def _tables(self, model: Model) -> list[Model]:
        return [table for name in model.parents for table in self._stored_as(name)]

    def _stored_as(self, name: str) -> list[Model]:
        model = self.plan.graph.models[name]
        return self._tables(model) if model.shape == "view" else [model]

    @cached_property
    def _unlisted(self) -> list[str]:
        return self.plan.graph.downstream([each.name for each in self.plan.unlisted])

    @cached_property
    def _shard_bytes(self) -> dict[date, int]:
        sizes: dict[date, int] = defaultdict(int)
        for timeline in self.plan.state.events:
            for day, shard in timeline.shards.items():
                sizes[day] += shard.size_bytes
        return dict(sizes)

    @cached_property
    def _held_before(self) -> set[date]:
        return _loaded(self.plan.state).union(self.loaded_first)

    @cached_property
    def _held_after(self) -> set[date]:
        return self._held_before | {day for _, day in self.plan.shards}


def _loaded(state: State) -> set[date]:
    return {each.day for each in state.loads if not each.feed}
