"""Which dates each model writes for one batch, and from which shards, as a value."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from latehits.dates import ONE_DAY, widened
from latehits.facts import Load
from latehits.plan.batches import Batch
from latehits.plan.graph import DataTest, Graph, Model
from latehits.plan.state import State
from latehits.plan.targets import TargetChanges
from latehits.shards import Shard

PropertyDay = tuple[str, date]


@dataclass(frozen=True)
class Plan:
    state: State
    batch: Batch
    # By model, in the order to build them: the dates that it writes, and what each is made from.
    targets: TargetChanges
    # The dates that its changes reach, and that it leaves to a later batch.
    put_off: TargetChanges
    # The shards that staging reads, each with the load that it becomes.
    reading: Sequence[tuple[Shard, Load]]
    pruned: Sequence[Load]
    # For a model that files rows under other dates: those, once its lister has been drafted.
    listed_dates: Mapping[str, Collection[date]] = field(default_factory=dict)

    @property
    def graph(self) -> Graph:
        return self.state.graph

    @cached_property
    def models(self) -> list[Model]:
        return [model for name, model in self.graph.models.items() if name in self.targets]

    @cached_property
    def shards(self) -> dict[PropertyDay, Shard]:
        """Of events."""
        return {(e.property_id, e.day): shard for shard, e in self.reading if not e.feed}

    @property
    def unlisted(self) -> list[Model]:
        """The models whose dates are not known yet, nor those of the models after them."""
        return [m for m in self.models if m.dates_listed_by and m.name not in self.listed_dates]

    def writes(self, model: Model) -> set[date] | None:
        """The dates whose rows it replaces. None for all."""
        return set(self.targets.get(model.output, ())) if model.shape == "dated" else None

    def reads(self, model: Model) -> set[date] | None:
        writes = self.writes(model)
        return None if writes is None else widened(writes, model.later, model.earlier)

    def kept(self, model: Model) -> set[tuple[str, str, date]]:
        """The rows that staging carries over, by property, feed and day. No feed stands for all."""
        gone = [e for e in [*self.pruned, *(e for _, e in self.reading)] if e.reader == model.name]
        touched = {(each.property_id, each.day) for each in gone}
        loads = [each for each in self.state.loads if each.reader == model.name]
        owners = {t.property.id for t in self.state.staged_by(model)}
        owners |= {each.property_id for each in loads}
        whole = {(owner, day) for owner in owners for day in self.writes(model) or ()} - touched
        beside = {each.key for each in loads if (each.property_id, each.day) in touched}
        return {(owner, "", day) for owner, day in whole} | beside - {each.key for each in gone}

    @cached_property
    def tests(self) -> list[DataTest]:
        """Those of the written models, unless they read a table that is absent or left behind."""
        absent = {n for n, model in self.graph.models.items() if not self.state.has_table(model)}
        unreadable = (absent | self.put_off.keys()) - self.targets.keys()
        return [
            test
            for test in self.graph.tests.values()
            if any(name in self.targets for name in test.judged_models)
            if not unreadable.intersection(test.models)
        ]

    def judges(self, test: DataTest) -> set[date]:
        """The dates on which this batch can change the test's verdict."""
        written = (self.writes(self.graph.models[name]) or () for name in test.judged_models)
        waiting = (self.put_off.get(name, ()) for name in test.models)
        return widened(set().union(*written), 0, test.later).difference(*waiting)

    @cached_property
    def complete_days(self) -> set[PropertyDay]:
        """Those that have ended, and are loaded once this batch is."""
        return {
            (each.property.id, day)
            for each in self.state.events
            for day in {*each.loads, *each.shards}
            if (each.property.id, day) in self.shards or day in each.loads
            if each.is_complete(day)
        }

    @property
    def complete_dates(self) -> set[PropertyDay]:
        """Those of them whose events have all had a complete day to arrive on."""
        spilling = {t.property.id for t in self.state.events if t.property.spills_over}
        return {
            (property_id, day)
            for property_id, day in self.complete_days
            if property_id not in spilling or (property_id, day + ONE_DAY) in self.complete_days
        }
