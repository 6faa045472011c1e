"""A pipeline: sources, a dbt project and a warehouse. Nothing from here on knows of GA4."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from functools import cached_property
from typing import Any

from latehits.dates import ONE_DAY, DateRange
from latehits.errors import BadInput, LatehitsError
from latehits.facts import Check, Load, Publication, WrittenTable
from latehits.ledger.migrations import upgrade
from latehits.ledger.store import Ledger
from latehits.plan.graph import Graph, Model
from latehits.plan.state import State
from latehits.project.dbt_project import DbtProject
from latehits.project.outcome import Outcome
from latehits.project.outside import with_outside
from latehits.settings import AirflowSettings, AlertSettings, PipelineSettings
from latehits.shards import Inspectable, Listing, Reference, Source
from latehits.timeline import Property, Timeline
from latehits.warehouses.base import Warehouse

# Keeps `status` quick after a whole export has been copied again.
_MOST_DAYS_INSPECTED_UNASKED = 10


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
    # Gives failing checks their findings, from the published tables.
    explain: Callable[[Warehouse, State, Sequence[Check]], Sequence[Check]] | None = None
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

    def list_events(self, day: date | None = None, as_of: datetime | None = None) -> list[Timeline]:
        """`day` is the run's date: by default the day before `as_of`, in each property's zone."""
        now = datetime.now(UTC)
        timelines = []
        for each in self.properties:
            last = day or each.today(min(as_of or now, now)) - ONE_DAY
            days = self.settings.lookback_days if each.lookback_days is None else each.lookback_days
            timelines.append(
                _listed(Timeline(each, {}, DateRange(last - days * ONE_DAY, last), now))
            )
        return timelines

    def list_feeds(self, events: Sequence[Timeline]) -> list[Timeline]:
        """One that cannot be read stays as it was loaded, and keeps nothing else out."""
        timelines: list[Timeline] = []
        for each in events:
            for feed, source in each.property.feeds.items():
                empty = Timeline(each.property, {}, each.lookback, each.now, feed=feed)
                if isinstance(source, Reference):
                    source = source.on(self._days_beside(empty, [each, *timelines]))
                try:
                    timelines.append(_listed(empty, source))
                except LatehitsError as error:
                    timelines.append(replace(empty, undated_faults=[str(error)]))
        return timelines

    def _days_beside(self, feed: Timeline, listing: Sequence[Timeline]) -> set[date]:
        """Of its property's other sources, those that have expired included."""
        loads = (each for each in self.ledger.read(Load) if each.source_id != feed.id)
        days = {each.day for each in loads if each.property_id == feed.property.id}
        return days.union(*(each.shards for each in listing if each.property is feed.property))

    def state(self, listing: Sequence[Timeline] | None = None) -> State:
        """As the ledger has it, in whichever format. Writes nothing."""
        with self.warehouse.kept_open():
            state = self.stored_state(listing)
        return self.inspected(state.after(upgrade(state)))

    def stored_state(self, listing: Sequence[Timeline] | None = None) -> State:
        if listing is None:
            listing = [*(events := self.list_events()), *self.list_feeds(events)]
        facts, models = self.ledger.facts(), self.graph.models.values()
        here = [model for model in models if model.database == self.warehouse.database]
        schemas = {each.table_schema for each in facts.of(WrittenTable)}
        # Only these tell of a removed model's schema in a ledger of format 2.
        schemas |= {t["table"][0] for each in facts.of(Publication) for t in each.tables.values()}
        found = self.warehouse.tables(schemas | {model.schema for model in here})
        # A user's own project may keep its tables elsewhere than the ledger, out of sight.
        stored = {*found, *(model.place for model in models if model not in here)}
        tables = [m.place for m in here if found.get(m.place) is False and self._stays_a_table(m)]
        graph = with_outside(self.graph.as_stored(tables), self.warehouse)
        return State(graph, listing, facts, stored)

    def _stays_a_table(self, model: Model) -> bool:
        """One of all history costs more each day, so it gives way unless policies would go too."""
        gives_way = model.may_be_view and model.spans_history
        return not gives_way or self.warehouse.is_protected(model.place)

    def inspected(self, state: State, days: Collection[date] = ()) -> State:
        """Reads these days' newer shards through, so that a damaged one fails no other day."""
        _refuse_other_format(state)
        listing = []
        for listed, each in zip(state.listing, state.timelines, strict=True):
            # A feed's fault leaves no day unfinished.
            passed_over = sorted(d for d in each.newer if each.feed or d in state.unfinished)
            asked = {day for day in each.newer if state.home_of_shard(each, day) in days}
            asked.update(passed_over[-_MOST_DAYS_INSPECTED_UNASKED:])
            if asked and isinstance(source := each.source, Inspectable):
                read = {day: source.inspected(each.shards[day]) for day in asked}
                listed = replace(listed, shards={**listed.shards, **read})
            listing.append(listed)
        return state if listing == list(state.listing) else replace(state, listing=listing)


def _listed(empty: Timeline, source: Source | None = None) -> Timeline:
    found = (source or empty.source).shards()
    last_day = empty.today + ONE_DAY  # Allows for a zone that is set wrong.
    shards = {d: each for d, each in found.items() if empty.property.covers(d) and d <= last_day}
    if not isinstance(found, Listing):
        return replace(empty, shards=shards)
    return replace(empty, shards=shards, undated_faults=found.faults, set_aside=found.set_aside)


def _refuse_other_format(state: State) -> None:
    """The rows that another format's reader loaded would stay beside the new ones."""
    for each in (each for each in state.events if each.property.format):
        for name in {load.reader for load in each.loads.values()}:
            reader: Model | None = state.graph.models.get(name)
            if not (reader and reader.stages(each.property.format)):
                raise BadInput(
                    f"The property {each.id} was not loaded as {each.property.format}."
                    " Name its format with --format or in the settings, or give it a new id."
                )
