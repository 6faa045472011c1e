"""Makes the `Plan` of a batch: changes flow down the graph as far as each model reaches."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import date

from latehits.dates import widened
from latehits.errors import BadInput
from latehits.facts import LOST, Load
from latehits.plan.batches import Batch
from latehits.plan.graph import Graph, Model, is_model
from latehits.plan.plan import Plan
from latehits.plan.state import State, domains_of
from latehits.plan.targets import WHOLE, Made, Versions, changed, made, owed
from latehits.shards import Shard
from latehits.timeline import Timeline

Dates = Mapping[str, set[date]]


def plan_batch(
    state: State, batch: Batch, listed_dates: Mapping[str, Collection[date]] | None = None
) -> Plan:
    """A batch also builds any date that its reads need and that no table holds."""
    if not batch.request.prune:
        _refuse_renamed_property(state)
    needed: dict[str, set[date]] = {}
    while True:
        walk = _Walk(state, batch, listed_dates or {}, needed)
        missing = walk.missing_inputs()
        if all(name in needed and days <= needed[name] for name, days in missing.items()):
            return walk.plan()
        needed = {n: needed.get(n, set()) | missing.get(n, set()) for n in {*needed, *missing}}


class _Walk:
    """One pass down the graph."""

    def __init__(
        self,
        state: State,
        batch: Batch,
        listed_dates: Mapping[str, Collection[date]],
        needed: Dates,
    ) -> None:
        self.state, self.graph, self.batch, self.request = state, state.graph, batch, batch.request
        self.listed_dates, self.needed = listed_dates, needed
        self.days, self.is_closing = set(batch.days), batch.closes_without is not None
        self.selected = _selection(self.graph, batch)
        self.written: dict[str, dict[date, Made | None]] = {}
        self.put_off: dict[str, dict[date, Made | None]] = {}
        # The dates whose rows may differ afterwards, which is what reaches the next model.
        self.altered: dict[str, set[date]] = {}
        self.after = dict(state.targets)
        self.versions = Versions(self.graph, self.after)
        self.reading: dict[tuple[str, str, date], tuple[Shard, Load]] = {}
        self.pruned = self._prunable()
        self.staged = {model.name: self._stage(model) for model in self.graph.staging}
        self._load_sources()
        for model in self.graph.models.values():
            self._visit(model)

    def plan(self) -> Plan:
        written = {name: each for name, each in self.written.items() if is_model(name)}
        reading = [self.reading[key] for key in sorted(self.reading)]
        return Plan(
            self.state, self.batch, written, self.put_off, reading, self.pruned, self.listed_dates
        )

    # The sources

    def _stage(self, reader: Model) -> set[date]:
        """Chooses the shards that a staging model reads, and returns the days that it writes."""
        state, needed = self.state, self.needed.get(reader.name, set())
        days = self._owed(reader) | {e.day for e in self.pruned if e.reader == reader.name}
        # Otherwise its rows are carried over, so no shard need exist.
        is_reading = reader.name in self.selected and self.request.kind != "erase"
        own_days = self.days if is_reading and not self.is_closing else set()
        asked, stale = (
            self._asked(reader),
            state.stale[reader.name] if self.request.is_named else {},
        )
        shards = [
            (each, shard, home)
            for each in state.staged_by(reader)
            for day in each.shards
            if (home := state.home_of_shard(each, day)) in own_days or day in needed
            if (shard := self._shard(each, day))
        ]
        days |= {
            shard.day
            for each, shard, home in shards
            if shard.day in each.newer or shard.day in stale or home in asked
        }
        loads = [(s, _load_of(each, s, reader)) for each, s, _ in shards if s.day in days]
        self.reading |= {load.key: (shard, load) for shard, load in loads}
        # The same spend under another name must not count twice.
        read = {(load.reader, load.property_id, load.day) for _, load in loads}
        self.pruned += [
            each for each in state.leftovers if (each.reader, each.property_id, each.day) in read
        ]
        return days

    def _shard(self, of: Timeline, day: date) -> Shard | None:
        if self.request.trusts_source and not (of.shards[day].fault or of.undated_faults):
            return of.shards[day]
        return of.readable_shard(day) if self.request.is_named or not of.is_held(day) else None

    def _prunable(self) -> list[Load]:
        loads = list(self.state.leftovers) if self.request.prune else []
        for each in self.state.timelines if self.request.trusts_source else ():
            loads += [each.loads[day] for day in each.expired - each.shards.keys()]
        readers = {model.name for model in self.graph.staging if model.keeps_rows} & self.selected
        return [
            each
            for each in loads
            # Its format or its feed may have left the project with it.
            if each.day in self.days
            and (each.reader in readers or each.reader not in self.graph.models)
        ]

    def _load_sources(self) -> None:
        gone = {*self.reading, *(each.key for each in self.pruned)}
        self.loads = [each for each in self.state.loads if each.key not in gone]
        self.loads += [load for _, load in self.reading.values()]
        days = {day for _, _, day in gone}
        loaded = self.state.sources_from([each for each in self.loads if each.day in days])
        for name, targets in loaded.items():
            self._write(name, {day: targets.get(day) for day in days})

    # The models

    def _visit(self, model: Model) -> None:
        name = model.name
        if model.keeps_rows:
            due, asked = self.staged[name], self._asked(model)
            dirty = self._owed(model) | {day for day in due if self.state.home(day) in asked}
        else:
            dirty = self._reached(model) | self._owed(model) | self._forced(model)
            due = dirty | self._behind(model)
        days = self._now(model, due) | self.needed.get(name, set())
        if (waiting := due - days) and not model.only_passes_on:
            owed_to = self.batch.next_day or max(self.days)
            self.put_off[name] = {day: owed(self.after[name].get(day), owed_to) for day in waiting}
        if not days and name not in self.needed:
            return
        if model.shape == "dated" and model.is_direct and not model.date_column:
            days |= set(self.batch.dates)  # All that it is told is a range.
        targets = {
            day: self.versions.made(model, day, self._definition(model, day)) for day in days
        }
        self._write(name, targets, dirty)
        if model.dates_listed_by:
            self._write_listed(model)

    def _reached(self, model: Model) -> set[date]:
        inputs = self.graph.inputs[model.name]
        if model.shape == "dated":
            reached = (widened(self.altered.get(i.name, ()), i.earlier, i.later) for i in inputs)
            return set().union(*reached)
        if model.shape != "view":
            is_altered = any(self.altered.get(each.name) for each in inputs)
        elif model.parents:  # What reads or tests it must see its parents' drafts.
            is_altered = any(each in self.written for each in model.parents)
        else:
            is_altered = bool(self.loads) and not self.state.has_table(model)
        return {WHOLE} if is_altered and not self._awaits_history(model) else set()

    def _owed(self, model: Model) -> set[date]:
        targets = self.state.targets[model.name] if model.name in self.selected else {}
        return {day for day, each in targets.items() if each.owed_to in self.days}

    def _asked(self, model: Model) -> set[date]:
        """The days on which it is rebuilt whether or not anything has changed."""
        if model.name not in self.selected or self.is_closing:
            return set()
        if self.request.is_forced or model.name in self.batch.again:
            return self.days
        unfinished = self.state.unfinished
        return {d for d in self.days & unfinished.keys() if model.name in unfinished[d].models}

    def _forced(self, model: Model) -> set[date]:
        if not (asked := self._asked(model)):
            return set()
        if model.shape != "dated":
            return set() if self._awaits_history(model) else {WHOLE}
        known = self.state.domains[model.name].union(self.state.targets[model.name])
        return asked | {day for day in known if self.state.home(day) in asked}

    def _behind(self, model: Model) -> set[date]:
        """Outstanding dates, and stale ones where a person has asked."""
        if model.name not in self.selected or self.is_closing:
            return set()
        dates = self.state.outstanding[model.name]
        if self.request.is_named and not self._awaits_history(model):
            dates = self.state.stale[model.name] | dates
        return {day for day, home in dates.items() if home in self.days}

    def _now(self, model: Model, due: set[date]) -> set[date]:
        """Later batches write their own dates, and only the last what spans all history."""
        next_day = self.batch.next_day
        if model.name not in self.selected or (next_day and model.spans_history):
            return set()
        if next_day and next_day > max(self.days) and not (model.keeps_rows or model.is_direct):
            return {day for day in due if day < next_day}
        return due

    def _awaits_history(self, model: Model) -> bool:
        """A new model of all history waits until someone has paid for that history."""
        if not model.spans_history or any(self.state.targets[model.name]):
            return False
        domains = domains_of(self.graph, self.after)
        return any(
            domains[name] - self.after[name].keys() - self.put_off.get(name, {}).keys()
            for name in self.graph.upstream(model.parents) & self.selected
            if self.graph.models[name].shape == "dated"
        )

    def _definition(self, model: Model, day: date) -> str:
        """Staging that carries rows over has their older definition too."""
        if not model.keeps_rows:
            return model.definition
        held = {e.definition for e in self.loads if e.day == day and e.reader == model.name}
        return "+".join(sorted({model.definition, *held}))

    def _write_listed(self, model: Model) -> None:
        before = self.after.get(model.output, {})
        cause = repr(sorted(self.written[model.name].items()))
        self._write(
            model.output,
            {
                day: made(model.output, day, "", repr((before.get(day), cause)))._replace(inputs="")
                for day in self.listed_dates.get(model.name, ())
            },
        )

    def _write(
        self, name: str, targets: dict[date, Made | None], dirty: Collection[date] = ()
    ) -> None:
        before = self.state.targets.get(name, {})
        self.written[name] = targets
        self.after[name] = changed(before, targets)
        self.altered[name] = {
            day
            for day, target in targets.items()
            if day in dirty or _version(target) != _version(before.get(day))
            # A gap that is filled for one reader is no reason to rebuild its other readers.
            if day in dirty or day in before or day not in self.needed.get(name, ())
        }

    # What those builds read

    def missing_inputs(self) -> Dates:
        """By model, the dates that a written one reads and that no table holds."""
        missing: dict[str, set[date]] = defaultdict(set)
        domains = domains_of(self.graph, self.after)
        for name in reversed(self.graph.models):
            if name not in self.written and name not in missing:
                continue
            model, days = self.graph.models[name], {*self.written.get(name, ()), *missing[name]}
            for parent in (self.graph.models[each] for each in model.parents):
                if parent.shape == "view" or self._is_outdated_seed(parent):
                    missing[parent.name].add(WHOLE)
                elif not self.state.has_table(parent) or self._may_lack_columns(parent):
                    missing.setdefault(parent.name, set())
            if model.dates_listed_by:
                missing[model.dates_listed_by] |= days
            for source, earlier, later in () if model.only_passes_on else self.graph.inputs[name]:
                if is_model(parent_name := source.partition("/")[0]):
                    gaps = self._gaps(parent_name, domains)
                    # Any day may have brought rows to a date that is listed.
                    if gaps and WHOLE not in days and source == parent_name:
                        gaps &= widened(days, later, earlier)
                    if gaps:
                        missing[parent_name] |= gaps
        return {
            name: days
            for name, days in missing.items()
            if name not in self.written or not days <= set(self.written[name])
        }

    def _is_outdated_seed(self, model: Model) -> bool:
        target = self.state.targets[model.name].get(WHOLE)
        return model.shape == "seed" and not (target and target.definition == model.definition)

    def _may_lack_columns(self, model: Model) -> bool:
        """Its table has only seen older SQL. A draft of no dates adds those that children read."""
        seen = {d for t in self.state.targets[model.name].values() for d in t.definition.split("+")}
        is_drafted = model.shape == "dated" and not model.is_direct
        return is_drafted and bool(seen) and model.definition not in seen

    def _gaps(self, name: str, domains: Dates) -> set[date]:
        if (model := self.graph.models[name]).keeps_rows:
            return {
                day
                for each in self.state.staged_by(model)
                for day in each.newer
                if day in each.loads and each.loads[day].definition == LOST
                if (each.property.id, each.feed, day) not in self.reading and self._shard(each, day)
            }
        targets = self.after[name]
        return {day for day in domains[name] if day not in targets or not targets[day].definition}


def _version(target: Made | None) -> str | None:
    return target.version if target else None


def _load_of(source: Timeline, shard: Shard, reader: Model) -> Load:
    before = source.loads.get(shard.day)
    is_same = before and before.fingerprint in shard.former_fingerprints
    return Load(
        property_id=source.property.id,
        feed=source.feed,
        day=shard.day,
        kind=shard.kind,
        fingerprint=before.fingerprint if before and is_same else shard.fingerprint,
        parts=dict(shard.parts),
        reader=reader.name,
        definition=reader.definition,
    )


def _selection(graph: Graph, batch: Batch) -> set[str]:
    selected = set(graph.select(batch.request.select)).difference(batch.closes_without or ())
    # A model that moves rows between dates must see every version of its parents.
    listers = (graph.models[name].dates_listed_by for name in selected)
    return selected | {each for each in listers if each}


def _refuse_renamed_property(state: State) -> None:
    loaded_as = {(e.day, e.fingerprint): e.property_id for e in state.leftovers if not e.feed}
    for each in state.events if loaded_as else ():
        for shard in (each.shards[day] for day in each.newer):
            for fingerprint in (shard.fingerprint, *shard.former_fingerprints):
                if former := loaded_as.get((shard.day, fingerprint)):
                    raise BadInput(
                        f"The warehouse holds the property {former}, which the settings do not"
                        f" list, and {each.id} has the same shards: its days would count twice."
                        " Give it its former id again, or run the command that `latehits status`"
                        " gives."
                    )
