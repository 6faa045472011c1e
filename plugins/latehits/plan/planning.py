"""Makes the `Plan` of a batch. Pure functions."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import date

from latehits.dates import DateRange, widened
from latehits.plan.graph import Graph, Model, is_model
from latehits.plan.inventory import Inventory, domains_of
from latehits.plan.plan import Order, Plan, PropertyDay
from latehits.plan.records import DayRecord
from latehits.plan.targets import LOST, WHOLE, Made, Versions, changed, made, revised
from latehits.shards import Shard


def plan_batch(
    inventory: Inventory, order: Order, listed_dates: Mapping[str, Collection[date]] | None = None
) -> Plan:
    """Changes flow down the graph, and the missing dates that those builds read join them."""
    needed: dict[str, set[date]] = {}
    while True:
        planning = _Planning(inventory, order, listed_dates or {}, needed)
        missing = planning.missing_inputs()
        if all(name in needed and days <= needed[name] for name, days in missing.items()):
            return planning.plan()
        needed = {n: needed.get(n, set()) | missing.get(n, set()) for n in {*needed, *missing}}


class _Planning:
    """One pass down the graph."""

    def __init__(
        self,
        inventory: Inventory,
        order: Order,
        listed_dates: Mapping[str, Collection[date]],
        needed: Mapping[str, set[date]],
    ) -> None:
        self.inventory, self.graph, self.order = inventory, inventory.graph, order
        self.listed_dates, self.needed = listed_dates, needed
        self.days = set(order.days)
        self.selected = _with_their_listers(self.graph, order.models)
        self.pending: dict[str, set[date]] = defaultdict(set)
        for record in inventory.records:
            for name in record.pending_models if record.day in self.days else ():
                self.pending[name].add(record.day)

        self.written: dict[str, dict[date, Made | None]] = {}
        self.altered: dict[str, set[date]] = {}
        self.after = dict(inventory.targets)
        self.versions = Versions(self.graph, self.after)
        self._load_source()
        for model in self.graph.models.values():
            self._visit(model)

    def plan(self) -> Plan:
        written = {name: each for name, each in self.written.items() if is_model(name)}
        read = {
            (each.property.id, day)
            for name in self.graph.readers
            for each in self.inventory.staged_by(self.graph.models[name])
            for day in self._dates_read(name, written)
        }
        shards = {key: shard for key, shard in self.shards.items() if key in read}
        return Plan(self.inventory, self.order, written, shards, self.pruned, self.listed_dates)

    def missing_inputs(self) -> dict[str, set[date]]:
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
                elif not self.inventory.has_table(parent):
                    missing.setdefault(parent.name, set())
            if model.dates_listed_by:
                missing[model.dates_listed_by] |= days
            for source, earlier, later in self.graph.inputs[name] if model.shape != "view" else ():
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

    def _load_source(self) -> None:
        """Chooses the shards that staging may read, and gives the source its new versions."""
        self.shards: dict[PropertyDay, Shard] = {}
        self.pruned: set[PropertyDay] = set()
        # By reader, the days on which it has something to read or to delete.
        self.stageable: dict[str, set[date]] = {}
        days: set[date] = set()
        for name in self.graph.readers:
            reader, asked = self.graph.models[name], self._asked_of(name)
            own = asked | self.needed.get(name, set())
            shards = {
                (each.property.id, day): shard
                for each in self.inventory.staged_by(reader)
                for day in (own if self.order.reads_shards else self.needed.get(name, set()))
                if (shard := each.readable_shard(day))
                if self.order.is_explicit or not each.is_held(day)
            }
            pruned = {
                (each.property_id, each.day)
                for each in self.inventory.leftovers
                if self.order.prune and each.day in asked
                if self.inventory.stages(reader, each) or self._has_no_reader(each)
            }
            self.stageable[name] = {day for _, day in (*shards, *pruned)}
            self.shards |= shards
            self.pruned |= pruned
            days |= own
        records = {(r.property_id, r.day): r for r in self.inventory.records if r.day in days}
        for key, shard in self.shards.items():
            record = records.get(key) or DayRecord(property_id=key[0], day=key[1])
            if self._is_newer(key):
                records[key] = replace(record, fingerprint=shard.fingerprint)
        self.records = [each for key, each in records.items() if key not in self.pruned]
        for name, loaded in self.inventory.sources_from(self.records).items():
            self._write(name, {day: loaded.get(day) for day in days})

    def _asked_of(self, reader: str) -> set[date]:
        """Readers of the same properties load a shard together."""
        peers = self.graph.readers_of(self.graph.models[reader].format)
        return self.days if self.selected.intersection(peers) else set()

    def _has_no_reader(self, record: DayRecord) -> bool:
        """Its format has left the project with it."""
        readers = (self.graph.models[name] for name in self.graph.readers)
        return not any(self.inventory.stages(each, record) for each in readers)

    def _is_newer(self, key: PropertyDay) -> bool:
        return any(t.property.id == key[0] and t.newer_shard(key[1]) for t in self.inventory.listed)

    def _visit(self, model: Model) -> None:
        days = self._due(model) if model.name in self.selected else set()
        days |= self.needed.get(model.name, set())
        erasing = self._erasing(model)
        if model.keeps_rows:  # A day with nothing to read and nothing to delete stays as it is.
            days &= self.stageable[model.name] | erasing
        if model.feed in self.inventory.faulty_feeds:
            days &= erasing
        if not days and model.name not in self.needed:
            return
        if model.shape == "dated" and model.is_direct and not model.date_column:
            days |= set(DateRange.spanning(self.days))  # All that it is told is a range.
        targets = {d: self.versions.made(model, d, self._definition(model, d)) for d in days}
        for day in erasing & days:  # Its rows change though its shard does not.
            targets[day] = revised(targets[day], self.inventory.targets[model.name].get(day))
        self._write(model.name, targets)
        if model.dates_listed_by:
            self._write_listed(model)

    def _erasing(self, model: Model) -> set[date]:
        """The days that a staging model has yet to take erased ids out of."""
        records = self.inventory.erasing if model.erasure else ()
        return {each.day for each in records if model.name in each.pending_models}

    def _due(self, model: Model) -> set[date]:
        inventory, name = self.inventory, model.name
        asked = self.days if name in self.order.forced else self.pending[name]
        if model.shape != "dated":
            return {WHOLE} if self._is_whole_due(model, is_asked=bool(asked)) else set()
        due = {day for day in inventory.outstanding[name] if inventory.home(day, name) in self.days}
        for source, earlier, later in self.graph.inputs[name]:
            due |= widened(self.altered.get(source, ()), earlier, later)
        if asked:
            known = inventory.domains[name].union(inventory.targets[name])
            due |= {day for day in known if inventory.home(day, name) in asked}
            due |= widened(asked, *self.graph.reach(name))
        return due

    def _is_whole_due(self, model: Model, *, is_asked: bool) -> bool:
        if model.shape == "view":
            return is_asked or self._is_lost(model) or any(p in self.written for p in model.parents)
        if model.shape == "whole" and not self.inventory.targets[model.name]:
            # A new table of all history waits until someone has paid for that history.
            before = self.graph.upstream(model.parents) & self.selected
            domains = domains_of(self.graph, self.after)
            if any(
                self.graph.models[n].shape == "dated" and self._gaps(n, domains) for n in before
            ):
                return False
        is_altered = any(self.altered.get(each.name) for each in self.graph.inputs[model.name])
        return is_asked or is_altered or bool(self.inventory.outstanding[model.name])

    def _is_lost(self, model: Model) -> bool:
        return bool(self.inventory.outstanding[model.name])

    def _is_outdated_seed(self, model: Model) -> bool:
        target = self.inventory.targets[model.name].get(WHOLE)
        is_current = target and target.definition == model.definition and target.inputs != LOST
        return model.shape == "seed" and not is_current

    def _gaps(self, name: str, domains: Mapping[str, set[date]]) -> set[date]:
        targets = self.after[name]
        gaps = {day for day in domains[name] if day not in targets or targets[day].inputs == LOST}
        if self.graph.models[name].keeps_rows:
            return {d for d in gaps if self.inventory.can_stage(self.graph.models[name], d)}
        return gaps

    def _definition(self, model: Model, day: date) -> str:
        """Staging that carries a property's rows over has their older definition too."""
        if not model.keeps_rows:
            return model.definition
        carried = {
            each.model_hashes.get(model.name, "")
            for each in self.records
            if each.day == day and each.fingerprint and (each.property_id, day) not in self.shards
            if self.inventory.stages(model, each)
        }
        return "+".join(sorted({model.definition, *carried}))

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

    def _write(self, name: str, targets: dict[date, Made | None]) -> None:
        before = self.inventory.targets.get(name, {})
        self.written[name] = targets
        self.after[name] = changed(before, targets)
        self.altered[name] = {
            day
            for day, target in targets.items()
            if _version(target) != _version(before.get(day))
            # A gap that is filled for one reader is no reason to rebuild its other readers.
            if day in before or day not in self.needed.get(name, ())
        }

    def _dates_read(self, reader: str, written: Mapping[str, Collection[date]]) -> Collection[date]:
        if self.graph.models[reader].shape == "dated":
            return written.get(reader, ())
        return self._asked_of(reader)


def _version(target: Made | None) -> str | None:
    return target.version if target else None


def _with_their_listers(graph: Graph, models: Collection[str]) -> set[str]:
    """A model that moves rows between dates must see every version of its parents."""
    selected, after = set(models), graph.downstream(models)
    for model in (graph.models[name] for name in after):
        if model.dates_listed_by:
            selected |= {model.name, model.dates_listed_by}
    return selected
