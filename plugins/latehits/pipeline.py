"""A pipeline: sources, a dbt project and a warehouse. Nothing from here on knows of GA4."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from functools import cache, cached_property
from typing import Any

from latehits.dates import ONE_DAY, DateRange
from latehits.errors import BadInput
from latehits.ledger import Days, Ledger
from latehits.plan.graph import Graph
from latehits.plan.inventory import Inventory
from latehits.plan.migration import targets_of_format_1
from latehits.plan.records import DayRecord, PublicationRecord
from latehits.project.dbt_project import DbtProject
from latehits.project.outcome import Outcome
from latehits.settings import AirflowSettings, AlertSettings, PipelineSettings
from latehits.shards import Listing
from latehits.sources.inspection import with_known_faults
from latehits.timeline import Property, Timeline
from latehits.warehouses.base import Warehouse


def _with_dbt(*arguments: Any, **options: Any) -> Outcome:
    from latehits.project import runner

    return runner.build(*arguments, **options)


@dataclass(frozen=True, kw_only=True, repr=False)
class Pipeline:
    name: str
    properties: Sequence[Property]
    project: DbtProject
    warehouse: Warehouse
    settings: PipelineSettings = field(default_factory=PipelineSettings)
    alerts: AlertSettings = field(default_factory=AlertSettings)
    airflow: AirflowSettings = field(default_factory=AirflowSettings)
    # Picks this pipeline's models from a project that holds several.
    part: Callable[[Graph], Graph] = lambda whole: whole
    # A model with property_id, its date column, source_rows, duplicate_rows and excluded_rows.
    counts_model: str | None = None
    # What follows a `latehits` command to aim it at this pipeline. None if only Airflow runs it.
    cli_options: str | None = None
    # Builds models and runs tests, as `runner.build` does.
    build: Callable[..., Outcome] = _with_dbt

    def __repr__(self) -> str:
        # Airflow stores this with a mapped task, and takes any change for a new version of the DAG.
        return f"Pipeline({self.name!r})"

    @cached_property
    def graph(self) -> Graph:
        return self.part(self.project.graph()).with_levels(self.settings.test_levels)

    @property
    def ledger(self) -> Ledger:
        return Ledger(self.warehouse, self.name)

    def refuse_future(self, day: date) -> None:
        today = max(each.today(datetime.now(UTC)) for each in self.properties)
        if day > today:
            raise BadInput(f"{day} is in the future. Choose {today} or earlier.")

    def timelines(
        self,
        day: date | None = None,
        *,
        as_of: datetime | None = None,
        records: Days | None = None,
    ) -> list[Timeline]:
        """List the sources, and set the ledger beside them, or else `records`.

        `day` is the run's date: by default the day before `as_of`, or now, in each property's zone.
        """
        now = datetime.now(UTC)
        as_of = min(as_of or now, now)
        listing = [
            Timeline(
                each,
                {day: shard for day, shard in shards.items() if each.covers(day)},
                _own_records(each, records or {}),
                self._lookback(each, day or each.today(as_of) - ONE_DAY),
                now,
                undated_faults=shards.undated_faults if isinstance(shards, Listing) else (),
                feeds=cache(each.list_feeds),
            )
            for each in self.properties
            for shards in [each.source.shards()]
        ]
        return self.inventory(listing).timelines if records is None else listing

    def inventory(self, listing: Sequence[Timeline]) -> Inventory:
        """Reads the ledger and the warehouse's list of tables. Writes nothing."""
        days, models = self.ledger.days(), self.graph.models.values()
        held: dict[str, dict[date, str]] = {each.property.id: {} for each in listing}
        for publication in sorted(self.ledger.read(PublicationRecord), key=lambda p: p.number):
            for property_id, own in publication.held.items():
                held.get(property_id, {}).update((date.fromisoformat(d), f) for d, f in own.items())
        listed = [
            with_known_faults(
                replace(t, records=_own_records(t.property, days), held=held[t.property.id])
            )
            for t in listing
        ]
        for each in listed:
            self._refuse_other_format(each)
        covered = {(t.property.id, day) for t in listed for day in t.records}
        can_prune = any(model.keeps_rows for model in models)
        leftovers = [r for key, r in days.items() if r.fingerprint and key not in covered]

        here = [model for model in models if model.database == self.warehouse.database]
        found = self.warehouse.tables({model.schema for model in here})
        # A user's own project may keep its tables elsewhere than the ledger, out of sight.
        stored = {*found, *(model.place for model in models if model not in here)}
        graph = self.graph.as_stored([place for place, is_view in found.items() if not is_view])
        inventory = Inventory(graph, listed, leftovers * can_prune, self.ledger.targets(), stored)
        if not inventory.recorded and any(each.model_hashes for each in days.values()):
            return replace(inventory, recorded=targets_of_format_1(inventory))
        return inventory

    def _refuse_other_format(self, of: Timeline) -> None:
        """The rows that another format's reader loaded would stay beside the new ones."""
        readers, models = self.graph.readers_of(of.property.format), self.graph.models
        for record in of.records.values() if of.property.format else ():
            built = record.model_hashes if record.fingerprint else {}
            has_other_reader = any(name not in models or models[name].format for name in built)
            if has_other_reader and not built.keys() & readers:
                raise BadInput(
                    f"The property {of.property.id} was not loaded as {of.property.format}."
                    " Name its format with --format or in the settings, or give it a new id."
                )

    def _lookback(self, of: Property, day: date) -> DateRange:
        days = self.settings.lookback_days if of.lookback_days is None else of.lookback_days
        return DateRange(day - days * ONE_DAY, day)


def _own_records(of: Property, records: Days) -> dict[date, DayRecord]:
    return {day: r for (owner, day), r in records.items() if owner == of.id and of.covers(day)}
