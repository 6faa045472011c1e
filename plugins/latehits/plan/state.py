"""Where a pipeline stands: the listing, the ledger and the graph, and all that follows from them.

A target is *outstanding* if its inputs have changed, or its table is gone. Runs heal those.
It is *stale* if it has another definition, or was never built. Only a person has those built.
"""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from functools import cached_property

from latehits.dates import widened
from latehits.facts import (
    ERASURE,
    LOST,
    Attempt,
    Facts,
    Load,
    Publication,
    Record,
    TargetMonth,
    WrittenTable,
)
from latehits.plan.attempts import Unfinished, unfinished_days
from latehits.plan.graph import SOURCE, Graph, Model, Place, is_model
from latehits.plan.targets import WHOLE, Made, Targets, Versions, source_targets, targets_in
from latehits.timeline import Timeline


class DayState(StrEnum):
    FINAL = "final"
    PROVISIONAL = "provisional"
    EMPTY = "empty"
    MISSING = "missing"
    NEW = "new"
    UNFINISHED = "unfinished"
    RESTATED = "restated"
    STALE = "stale"
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class State:
    graph: Graph
    # Each source as it was listed, with nothing of the ledger.
    listing: Sequence[Timeline]
    facts: Facts
    # The tables and views that the warehouse has.
    stored: Collection[Place]

    def after(
        self, written: Iterable[Record], deleted: Iterable[Record] = (), made: Iterable[Place] = ()
    ) -> "State":
        facts = self.facts.after(written, deleted)
        return replace(self, facts=facts, stored={*self.stored, *made})

    def has_table(self, model: Model) -> bool:
        return model.place in self.stored

    # The ledger

    @cached_property
    def attempts(self) -> list[Attempt]:
        return sorted(self.facts.of(Attempt), key=lambda each: each.started_at)

    @cached_property
    def publications(self) -> list[Publication]:
        return sorted(self.facts.of(Publication), key=lambda each: each.number)

    @cached_property
    def recorded(self) -> Targets:
        return targets_in(self.facts.of(TargetMonth))

    @cached_property
    def loads(self) -> list[Load]:
        """As recorded, but those of a dropped staging table as lost."""
        dropped = {
            n for n, m in self.graph.models.items() if m.keeps_rows and not self.has_table(m)
        }
        loads = self.facts.of(Load)
        return [replace(e, definition=LOST) if e.reader in dropped else e for e in loads]

    @cached_property
    def targets(self) -> dict[str, Mapping[date, Made]]:
        """As recorded, with the sources' days, and with the dates of a dropped table as lost."""
        targets = {**self.recorded, **self.sources_from(self.loads)}
        for name, model in self.graph.models.items():
            own = self.recorded.get(name, {})
            # A model may have changed its shape since.
            own = {d: each for d, each in own.items() if (d == WHOLE) != (model.shape == "dated")}
            if not self.has_table(model):
                own = {d: Made("", LOST, t.version) if t.definition else t for d, t in own.items()}
            targets[name] = own
        return targets

    def sources_from(self, loads: Collection[Load]) -> dict[str, dict[date, Made]]:
        """The targets of all events, and of each reader's own source."""
        targets = {SOURCE: source_targets(each for each in loads if not each.feed)}
        for model in self.graph.staging:
            if model.source_input != SOURCE:
                own = (each for each in loads if each.reader == model.name)
                targets[model.source_input] = source_targets(own)
        return targets

    @cached_property
    def unfinished(self) -> dict[date, Unfinished]:
        return unfinished_days(self.attempts)

    @property
    def erasures(self) -> list[Attempt]:
        """Those after which a table, or a file's free space, may still hold an erased id."""
        return [e for e in self.attempts if e.request == ERASURE and e.status != "succeeded"]

    @cached_property
    def orphans(self) -> list[Place]:
        """The tables that latehits wrote, and that no model writes any more."""
        written = {Place(*each.key) for each in self.facts.of(WrittenTable)}
        current = {model.place for model in self.graph.models.values()}
        return sorted(written.intersection(self.stored) - current)

    # The sources

    @cached_property
    def timelines(self) -> list[Timeline]:
        """Of every source, with its loads."""
        timelines = []
        for each in self.listing:
            held: dict[date, set[str]] = {}
            for publication in self.publications:
                for day, fingerprint in publication.held.get(each.id, {}).items():
                    held.setdefault(date.fromisoformat(day), set()).add(fingerprint)
            loads = {
                load.day: load
                for load in self.loads
                if (load.property_id, load.feed) == (each.property.id, each.feed)
                if each.property.covers(load.day)
            }
            timelines.append(replace(each, loads=loads, held=held))
        return timelines

    @cached_property
    def events(self) -> list[Timeline]:
        """One for each property."""
        return [each for each in self.timelines if not each.feed]

    def staged_by(self, reader: Model) -> list[Timeline]:
        return [t for t in self.timelines if reader.stages(t.property.format, t.feed)]

    @cached_property
    def leftovers(self) -> list[Load]:
        """The loads that the settings no longer cover. Their rows stay until they are pruned."""
        if not any(model.keeps_rows for model in self.graph.staging):
            return []
        covered = {load.key for each in self.timelines for load in each.loads.values()}
        return [each for each in self.loads if each.key not in covered]

    def stale_loads(self, of: Timeline) -> set[date]:
        """Staging can carry one source's day over and read another's, so it is judged by each."""
        readers = [m for m in self.graph.staging if m.stages(of.property.format, of.feed)]
        current = {each.definition for each in readers if each.keeps_rows}
        stale = {d for d, load in of.loads.items() if current and load.definition not in current}
        # No rule shapes a feed's rows, so those that have expired are as good as ever.
        return stale - of.expired if of.feed and stale else stale

    @cached_property
    def days_with_data(self) -> list[date]:
        return sorted({day for each in self.events for day in (*each.loads, *each.shards)})

    def with_data(self, dates: Iterable[date]) -> set[date]:
        """For people: reach also takes in dates that can have no rows yet."""
        return set(dates).intersection(self.days_with_data)

    def home(self, day: date) -> date:
        """The day that stands for a date in the status, and whose batch builds it."""
        return _nearest(self._loaded_days or [self.events[0].lookback.end], day)

    def home_of_shard(self, of: Timeline, day: date) -> date:
        """A feed's day goes with the events, loaded or not."""
        return _nearest(self.days_with_data, day) if of.feed and self.days_with_data else day

    # What is left to build

    @cached_property
    def domains(self) -> dict[str, set[date]]:
        return domains_of(self.graph, self.targets)

    @cached_property
    def outstanding(self) -> dict[str, dict[date, date]]:
        """By model, its outstanding dates, each with the day whose batch builds it."""
        versions = Versions(self.graph, self.targets)

        def is_behind(model: Model, day: date, target: Made) -> bool:
            if model.keeps_rows or target.inputs == LOST:  # Staging is judged by its loads.
                return not model.keeps_rows
            # Under another definition the reach may differ, so the inputs cannot be compared.
            is_comparable = target.definition == model.definition
            return is_comparable and target.inputs != versions.inputs(model, day)

        return {
            name: {
                day: each.owed_to or self.home(day)
                for day, each in self.targets[name].items()
                if each.owed_to or is_behind(model, day, each)
            }
            for name, model in self.graph.models.items()
        }

    @cached_property
    def stale(self) -> dict[str, dict[date, date]]:
        """The same, of stale dates. Those of staging are stale only while a shard can be read."""
        stale = {}
        for name, model in self.graph.models.items():
            targets = self.targets[name]
            if model.keeps_rows:
                stale[name] = {
                    day: self.home_of_shard(each, day)
                    for each in self.staged_by(model)
                    for day in self.stale_loads(each)
                    if each.readable_shard(day)
                }
            else:
                other = {
                    d for d, t in targets.items() if t.definition not in ("", model.definition)
                }
                stale[name] = {d: self.home(d) for d in other | self.domains[name] - targets.keys()}
        return stale

    def days_to_build(self, models: Collection[str], *, is_named: bool = False) -> set[date]:
        """Those that a run builds unasked or, if a person names them, all that are behind."""
        kinds = [self.outstanding, self.stale] if is_named else [self.outstanding]
        days = {day for kind in kinds for name in models for day in kind[name].values()}
        # A failure of a model that has since been removed ends with any attempt at all models.
        wanted = set(models) if len(models) < len(self.graph.models) else None
        unreadable = {day for each in self.events for day in each.faults}
        days |= {
            day
            for day, left in self.unfinished.items()
            if day not in unreadable and (wanted is None or left.models & wanted)
        }
        return days | {
            self.home_of_shard(each, day)
            for reader in self.graph.staging
            if reader.name in models
            for each in self.staged_by(reader)
            for day in each.newer
            if day <= each.today and (is_named or not each.is_held(day))
            if self.days_with_data  # A feed waits for the first events.
        }

    def day_state(self, of: Timeline, day: date) -> DayState:
        if day in of.faults:
            return DayState.UNREADABLE
        if day in self.unfinished or (day in of.loads and day in self.behind_on):
            return DayState.UNFINISHED
        if day not in of.loads:
            if day in of.shards:
                return DayState.NEW
            return DayState.EMPTY if of.is_closed(day) else DayState.MISSING
        if day in of.newer or day in self._fed_anew:
            return DayState.RESTATED
        if day in self._stale_days[of.id]:
            return DayState.STALE
        return DayState.FINAL if day < of.lookback.start else DayState.PROVISIONAL

    @cached_property
    def behind_on(self) -> dict[date, set[str]]:
        """By day, the models with outstanding dates that it stands for."""
        models: dict[date, set[str]] = {}
        for name, dates in self.outstanding.items():
            for home in dates.values():
                models.setdefault(home, set()).add(name)
        return models

    @cached_property
    def _fed_anew(self) -> set[date]:
        return {self.home_of_shard(t, day) for t in self.timelines if t.feed for day in t.newer}

    @cached_property
    def _stale_days(self) -> dict[str, set[date]]:
        shared = (each for name, each in self.stale.items() if name not in self.graph.readers)
        days = {home for each in shared for home in each.values()}
        own = (self.stale[m.name] for m in self.graph.staging if not m.keeps_rows)
        days |= {home for each in own for home in each.values()}
        return {each.id: days | self.stale_loads(each) for each in self.events}

    @cached_property
    def _loaded_days(self) -> list[date]:
        return sorted({day for each in self.events for day in each.loads})


def domains_of(graph: Graph, targets: Targets) -> dict[str, set[date]]:
    """By model, the dates that a rebuild would write: those within reach of a loaded day."""
    domains = {name: set(days) for name, days in targets.items() if not is_model(name)}
    for name, model in graph.models.items():
        if model.shape == "dated":
            reached = (widened(domains[i.name], i.earlier, i.later) for i in graph.inputs[name])
            domains[name] = set().union(*reached)
        else:
            domains[name] = {WHOLE} if domains[SOURCE] else set()
        if model.dates_listed_by:
            domains[model.output] = set(targets.get(model.output, ()))
    return domains


def _nearest(days: Sequence[date], day: date) -> date:
    """The last of them up to this day, or else the first. A whole table goes with the newest."""
    return days[-1] if day == WHOLE else days[max(bisect_right(days, day) - 1, 0)]
