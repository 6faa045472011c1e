"""Which dates each model writes for one batch, and from which shards, as a value."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from latehits.dates import ONE_DAY, widened
from latehits.plan.graph import DataTest, Graph, Model
from latehits.plan.inventory import Inventory
from latehits.plan.targets import Made
from latehits.shards import Shard

PropertyDay = tuple[str, date]


@dataclass(frozen=True)
class Order:
    """What a batch is asked to do: to bring these models up to date on these days."""

    days: Collection[date]
    models: Collection[str]
    # Those of the models that are rebuilt even where nothing has changed.
    forced: Collection[str] = ()
    # Whether a person named the days, which also loads a shard whose loading was undone.
    is_explicit: bool = False
    prune: bool = False
    # If not, staging carries its published rows over, and reads only the days that it lacks.
    reads_shards: bool = True


@dataclass(frozen=True)
class Plan:
    inventory: Inventory
    order: Order
    # By model, in the order to build them: the dates that it writes, and what each is made from.
    targets: Mapping[str, Mapping[date, Made | None]]
    shards: Mapping[PropertyDay, Shard]
    pruned: Collection[PropertyDay]
    # For a model that files rows under other dates: those, once its lister has been drafted.
    listed_dates: Mapping[str, Collection[date]] = field(default_factory=dict)

    @property
    def graph(self) -> Graph:
        return self.inventory.graph

    @cached_property
    def models(self) -> list[Model]:
        return [model for name, model in self.graph.models.items() if name in self.targets]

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

    @cached_property
    def tests(self) -> list[DataTest]:
        """Those of the written models, unless they read a table that is absent or left behind."""
        absent = {
            n for n, model in self.graph.models.items() if not self.inventory.has_table(model)
        }
        left_behind = set(self.graph.downstream(self.targets)).difference(self.order.models)
        unreadable = (absent | left_behind).difference(self.targets)
        return [
            test
            for test in self.graph.tests.values()
            if any(name in self.targets for name in _tested(test))
            if not unreadable.intersection(test.models)
        ]

    def judges(self, test: DataTest) -> set[date]:
        """The dates on which this batch can change the test's verdict."""
        written = (self.writes(self.graph.models[name]) or () for name in _tested(test))
        return widened(set().union(*written), 0, test.later)

    @cached_property
    def complete_days(self) -> set[PropertyDay]:
        """Those that have ended, and are loaded once this batch is."""
        return {
            (each.property.id, day)
            for each in self.inventory.listed
            for day in {*each.records, *each.shards}
            if (each.property.id, day) in self.shards or each.is_loaded(day)
            if each.is_complete(day)
        }

    @property
    def complete_dates(self) -> set[PropertyDay]:
        """Those of them whose events have all had a complete day to arrive on."""
        spilling = {t.property.id for t in self.inventory.listed if t.property.spills_over}
        return {
            (property_id, day)
            for property_id, day in self.complete_days
            if property_id not in spilling or (property_id, day + ONE_DAY) in self.complete_days
        }

    def kept(self, model: Model) -> set[PropertyDay]:
        """The days that staging writes with no shard to read: their published rows carry over."""
        writes = self.writes(model) or set()
        known = {(t.property.id, day) for t in self.inventory.staged_by(model) for day in writes}
        known |= {(r.property_id, r.day) for r in self.inventory.leftovers if r.day in writes}
        return known - set(self.shards) - set(self.pruned)


def _tested(test: DataTest) -> list[str]:
    return [test.attached_to] if test.attached_to else test.models
