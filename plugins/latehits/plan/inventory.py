"""All that a plan is made from, and which targets it shows to be outstanding or stale."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from latehits.dates import widened
from latehits.plan.graph import SOURCE, Graph, Model, Place, feed_input, is_model
from latehits.plan.records import DayRecord
from latehits.plan.targets import LOST, WHOLE, Made, Targets, Versions, made, source_targets
from latehits.shards import Shard
from latehits.timeline import Timeline


@dataclass(frozen=True)
class Inventory:
    graph: Graph
    # One listing of each source, beside the ledger's days.
    listed: Sequence[Timeline]
    # The loaded days that the settings no longer cover. Their rows stay until they are pruned.
    leftovers: Sequence[DayRecord]
    recorded: Targets
    # The tables and views that the warehouse has.
    stored: Collection[Place]

    @cached_property
    def records(self) -> list[DayRecord]:
        return [*(each for t in self.listed for each in t.records.values()), *self.leftovers]

    @cached_property
    def feeds(self) -> dict[str, dict[date, list[tuple[str, Shard]]]]:
        """By feed and day: each shard that is listed, after its property's id."""
        feeds: dict[str, dict[date, list[tuple[str, Shard]]]] = {}
        for feed in {model.feed for model in self.graph.models.values() if model.feed}:
            days = feeds[feed] = {}
            for each in self.listed if feed not in self.faulty_feeds else ():
                for shard in each.feeds().shards.get(feed, ()):
                    days.setdefault(shard.day, []).append((each.property.id, shard))
        return feeds

    @cached_property
    def faulty_feeds(self) -> set[str]:
        """Those with a source that cannot be read. They stay as they were last loaded."""
        return {feed for each in self.listed for feed, _ in each.feeds().faults}

    @cached_property
    def targets(self) -> dict[str, Mapping[date, Made]]:
        """As recorded, with the source's days, and with the dates of a dropped table as lost."""
        targets = {**self.recorded, **self.sources_from(self.records)}
        for feed, days in self.feeds.items():
            targets[feed_input(feed)] = {
                day: made(feed, day, "", repr(sorted((p, s.fingerprint) for p, s in shards)))
                for day, shards in days.items()
            }
        for name, model in self.graph.models.items():
            own = self.recorded.get(name, {})
            # A model may have changed its shape since.
            own = {d: each for d, each in own.items() if (d == WHOLE) != (model.shape == "dated")}
            if not self.has_table(model):
                own = {day: each._replace(inputs=LOST) for day, each in own.items()}
            targets[name] = own
        return targets

    def sources_from(self, records: Collection[DayRecord]) -> dict[str, dict[date, Made]]:
        """The targets of the whole source, and of each reader's part of it."""
        readers = (self.graph.models[name] for name in self.graph.readers)
        return {SOURCE: source_targets(records)} | {
            model.source_input: source_targets(r for r in records if self.stages(model, r))
            for model in readers
            if model.format
        }

    def staged_by(self, reader: Model) -> list[Timeline]:
        return [each for each in self.listed if reader.takes(each.property.format)]

    def stages(self, reader: Model, record: DayRecord) -> bool:
        """The day of a property that is no longer listed belongs to the reader that loaded it."""
        if record.property_id in self._formats:
            return reader.takes(self._formats[record.property_id])
        return reader.format is None or reader.name in record.model_hashes

    def can_stage(self, reader: Model, day: date) -> bool:
        return any(each.readable_shard(day) for each in self.staged_by(reader))

    @cached_property
    def erasing(self) -> list[DayRecord]:
        """The days on which some table may still hold an erased id."""
        return [each for each in self.records if each.is_erasing]

    def has_table(self, model: Model) -> bool:
        return model.place in self.stored

    def home(self, day: date, name: str | None = None) -> date:
        """The loaded day that stands for a model's date in the status, and whose batch builds it.

        A feed's date waits for a day that is listed and not yet loaded.
        """
        is_fed = name is not None and self.graph.models[name].feed
        days = self._days_with_data if is_fed else self._loaded_days
        if not days:
            return day
        return days[-1] if day == WHOLE else days[max(bisect_right(days, day) - 1, 0)]

    @cached_property
    def domains(self) -> dict[str, set[date]]:
        return domains_of(self.graph, self.targets)

    @cached_property
    def outstanding(self) -> dict[str, set[date]]:
        """By model, the dates that were lost or whose inputs have changed. A run heals these."""
        versions = Versions(self.graph, self.targets)

        def is_behind(model: Model, day: date, target: Made) -> bool:
            is_kept = model.outlives_feed or model.feed in self.faulty_feeds
            if is_kept and day not in self.domains[model.name]:
                return False
            if target.inputs == LOST:
                return not model.keeps_rows or self.can_stage(model, day)
            # Under another definition the reach may differ, so the inputs cannot be compared.
            is_comparable = target.definition == model.definition and model.shape != "view"
            return is_comparable and target.inputs != versions.inputs(model, day)

        return {
            name: {day for day, each in self.targets[name].items() if is_behind(model, day, each)}
            # A feed's new day is loaded unasked, as a new shard is.
            | (self.domains[name].difference(self.targets[name]) if model.feed else set())
            for name, model in self.graph.models.items()
        }

    @cached_property
    def stale(self) -> dict[str, set[date]]:
        """By model, the dates that were never built, or built with another definition."""
        return {
            name: self.domains[name].difference(self.targets[name], self.outstanding[name])
            | {d for d, each in self.targets[name].items() if each.definition != model.definition}
            for name, model in self.graph.models.items()
        }

    @cached_property
    def timelines(self) -> list[Timeline]:
        """The listing, with what the targets say of each day."""
        behind = {self.home(day, name) for name, days in self.outstanding.items() for day in days}
        stale = defaultdict(set)
        for name, days in self.stale.items():
            for home in {self.home(day) for day in days if not self.graph.models[name].keeps_rows}:
                stale[home].add(name)
        return [
            replace(
                each,
                behind=behind.intersection(each.records),
                stale={d: stale[d] | set(self._stale_staging(r)) for d, r in each.records.items()},
            )
            for each in self.listed
        ]

    @cached_property
    def beyond_restaging(self) -> set[tuple[str, date]]:
        """The properties' days whose staging is stale and whose shard is gone."""
        return {
            (record.property_id, day)
            for each in self.listed
            for day, record in each.records.items()
            if record.fingerprint and not each.readable_shard(day)
            if any(self._stale_staging(record))
        }

    @cached_property
    def orphans(self) -> list[Place]:
        """The tables of models that were built once, and that the project no longer has."""
        built = {*self.recorded, *(name for each in self.records for name in each.model_hashes)}
        gone = built.difference(self.graph.models)
        return sorted(place for place in self.stored if place.name in gone)

    def _stale_staging(self, record: DayRecord) -> Iterator[str]:
        """Staging can carry one property's day over and read another's, so it is judged by each."""
        for name in self.graph.readers_of(self._formats[record.property_id]):
            model, target = self.graph.models[name], self.targets[name].get(record.day)
            if model.keeps_rows and (
                target is None
                or target.inputs == LOST
                or record.model_hashes.get(name) != model.definition
            ):
                yield name

    @cached_property
    def _formats(self) -> dict[str, str | None]:
        return {each.property.id: each.property.format for each in self.listed}

    @cached_property
    def _loaded_days(self) -> list[date]:
        return sorted({day for t in self.listed for day, r in t.records.items() if r.fingerprint})

    @cached_property
    def _days_with_data(self) -> list[date]:
        return sorted({*self._loaded_days, *(day for each in self.listed for day in each.shards)})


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
