"""What a plan will bill, job by job, from the sizes of its shards and tables.

Which columns a query reads is not known here, so shares stand in. The benchmark `bytes` shows how
near that comes.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from statistics import fmean

from latehits.plan.graph import DataTest, Model, Place
from latehits.plan.plan import Plan
from latehits.plan.state import State

PUBLISHING = "publishing"
# BigQuery bills this much at least for each table that a statement reads.
MINIMUM_BYTES = 10 * 2**20
_SHARE_A_MODEL_READS, _SHARE_A_TEST_READS = 0.25, 0.1
# Before a table exists, against the source: one with a row for each of the source's, and any other.
_STAGED_SIZE, _DERIVED_SIZE = 1.3, 0.03
# The ledger's own statements, before and after a batch and in the step that publishes it.
_LEDGER_WRITES, _LEDGER_STATEMENTS_IN_PUBLISHING = 5, 6


@dataclass(frozen=True)
class Estimate:
    plan: Plan
    # The bytes of the tables that exist, and the state in which they have those.
    sizes: Mapping[Place, int]
    sized_in: State
    # Days to take as loaded by then, beyond those that the plan knows of.
    loaded_first: Collection[date] = ()
    minimum_bytes: int = MINIMUM_BYTES

    @property
    def total(self) -> int:
        return sum(self.jobs.values())

    @cached_property
    def jobs(self) -> dict[str, int]:
        """The bytes of each model, each test, and the one script that publishes them."""
        tables = [model for model in self.plan.models if model.shape in ("dated", "whole")]
        jobs = {model.name: self._building(model) for model in tables}
        jobs |= {test.name: self._testing(test) for test in self.plan.tests}
        jobs |= {f"ledger {n}": self.minimum_bytes for n in range(_LEDGER_WRITES)}
        jobs[PUBLISHING] = _LEDGER_STATEMENTS_IN_PUBLISHING * self.minimum_bytes + sum(
            self._publishing(model) for model in tables if not model.is_direct
        )
        return {name: round(size) for name, size in jobs.items()}

    def _building(self, model: Model) -> float:
        reads = self.plan.reads(model)
        sizes = [self._read(parent, reads) * _SHARE_A_MODEL_READS for parent in self._tables(model)]
        if model.name in self.plan.graph.readers:
            sizes += [shard.size_bytes for shard in self.plan.shards.values()]
        return self._billed(sizes)

    def _testing(self, test: DataTest) -> float:
        days = self.plan.judges(test) or None
        tables = [table for name in test.models for table in self._stored_as(name)]
        return self._billed([self._read(each, days) * _SHARE_A_TEST_READS for each in tables])

    def _publishing(self, model: Model) -> float:
        """It pays for the draft, and for the dates that it replaces. A whole table is truncated."""
        if (writes := self._writes(model)) is None:
            return self._billed([self._size(model, self._held_after)])
        draft = self._size(model, self._held_after & writes)
        if not (self.plan.state.has_table(model) or self.loaded_first):
            return self._billed([draft])
        return self._billed([draft, self._size(model, self._held_before & writes)])

    def _billed(self, sizes: Collection[float]) -> float:
        return max(sum(sizes), len(sizes) * self.minimum_bytes)

    def _writes(self, model: Model) -> set[date] | None:
        """Dates that only a build can list are taken to be the days asked for."""
        return (
            set(self.plan.batch.days) if model.name in self._unlisted else self.plan.writes(model)
        )

    def _read(self, model: Model, days: Collection[date] | None) -> float:
        if days is None or model.shape != "dated":
            return self._size(model, self._held_after)
        return self._size(model, self._held_after.intersection(days or self.plan.batch.days))

    def _size(self, model: Model, days: Iterable[date]) -> float:
        """A table is taken to grow with its source."""
        return self._ratios[model.name] * self._source_bytes(days)

    def _tables(self, model: Model) -> list[Model]:
        return [table for name in model.parents for table in self._stored_as(name)]

    def _stored_as(self, name: str) -> list[Model]:
        model = self.plan.graph.models[name]
        return self._tables(model) if model.shape == "view" else [model]

    @cached_property
    def _unlisted(self) -> list[str]:
        return self.plan.graph.downstream([each.name for each in self.plan.unlisted])

    @cached_property
    def _ratios(self) -> dict[str, float]:
        ratios, source = {}, self._source_bytes(_loaded(self.sized_in))
        for name, model in self.plan.graph.models.items():
            if model.shape == "seed":
                ratios[name] = 0.0
            elif source and model.place in self.sizes:
                ratios[name] = self.sizes[model.place] / source
            else:
                is_staged = name in self.plan.graph.readers or model.dates_listed_by
                ratios[name] = _STAGED_SIZE if is_staged else _DERIVED_SIZE
        return ratios

    def _source_bytes(self, days: Iterable[date]) -> float:
        return sum(self._shard_bytes.get(day, self._usual_bytes) for day in days)

    @cached_property
    def _shard_bytes(self) -> dict[date, int]:
        sizes: dict[date, int] = defaultdict(int)
        for timeline in self.plan.state.events:
            for day, shard in timeline.shards.items():
                sizes[day] += shard.size_bytes
        return dict(sizes)

    @cached_property
    def _usual_bytes(self) -> float:
        """For a day whose shard has expired."""
        return fmean(self._shard_bytes.values() or [0])

    @cached_property
    def _held_before(self) -> set[date]:
        return _loaded(self.plan.state).union(self.loaded_first)

    @cached_property
    def _held_after(self) -> set[date]:
        return self._held_before | {day for _, day in self.plan.shards}


def _loaded(state: State) -> set[date]:
    return {each.day for each in state.loads if not each.feed}
