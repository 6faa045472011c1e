"""What the ledger is told of one attempt at a batch: as it begins, publishes and ends.

Its first row says that all its models are unbuilt. So after any failure or kill, a later run
takes the days up again.
"""

from collections.abc import Collection, Iterator
from dataclasses import asdict, replace
from datetime import UTC, date, datetime
from typing import Any

from latehits.dates import as_ranges
from latehits.facts import Arrival, Definition, Erased, Load, Record, WrittenTable
from latehits.ledger.store import table_of
from latehits.plan.graph import Model, is_model
from latehits.plan.targets import Made, months_of, owed
from latehits.run.building import Building
from latehits.run.caller import Caller
from latehits.run.checks import Counts, changed_checks, row_counts
from latehits.run.publishing import Publishing, no_longer_kept
from latehits.warehouses.base import Swap


class Attempting:
    def __init__(self, caller: Caller, building: Building) -> None:
        self.building, self.pipeline, self.state = building, building.pipeline, building.plan.state
        # The models whose new rows readers can see.
        self.published: list[str] = []
        plan, batch = building.plan, building.plan.batch
        selected = plan.graph.select(batch.request.select)
        self.record = caller.attempt(
            batch.request,
            batch.dates,
            models="all" if len(selected) == len(plan.graph.models) else " ".join(selected),
            status="running",
            finished_at=None,
            # What closes a run answers for no day: those have their own attempts.
            day_ranges=as_ranges(batch.days if batch.closes_without is None else ()),
            unbuilt=[each.name for each in plan.models if each.name in selected],
        )

    def begin(self) -> None:
        state, models = self.state, self.building.plan.models
        if not all(each.is_direct for each in state.graph.models.values()):
            self.pipeline.warehouse.prepare(table_of(Erased))
        # A dropped table is noted before this build hides the traces.
        found = {
            name: dict.fromkeys(state.recorded.get(name, ())) | dict(each)
            for name, each in state.targets.items()
            if is_model(name)
        }
        facts: list[Record] = [self.record, *state.loads, *months_of(state.recorded, found)]
        facts += [Definition(model=m.name, definition=m.definition, parts=m.parts) for m in models]
        facts += [_written_table(each) for each in models if each.is_direct]
        self.state = self.pipeline.ledger.record(state, facts)
        self.pipeline.warehouse.share(only_first=True)

    def publish(self) -> None:
        """What has passed its audit since the last call. The rest of the plan is owed."""
        building, plan = self.building, self.building.plan
        models = [each for each in building.publishable if each.name not in self.published]
        is_only_facts = not plan.models and (plan.pruned or plan.put_off)
        if not (models or is_only_facts):
            return
        self.published += [each.name for each in models]
        publishing = Publishing(self.pipeline, self.state, self.record.run_id)
        views = {place for place, is_view in building.present().items() if is_view}
        for model in (each for each in models if each.name in building.drafts.tables):
            if swap := self._swap(model, is_view_now=model.place in views):
                publishing.swap(model.name, swap)

        names = {name for each in models for name in (each.name, each.output)}
        loads = self._counted([load for _, load in plan.reading if load.reader in names], names)
        wrote = {each.name: as_ranges(plan.writes(each) or ()) for each in models}
        self._judge(next_day=plan.batch.next_day, wrote=self.record.wrote | wrote)
        facts: list[Record] = [self.record, *loads, *self._arrivals(loads)]
        facts += [*map(_written_table, models), *changed_checks(building, self.state, names)]
        pruned = [e for e in plan.pruned if e.reader in names or e.reader not in plan.graph.models]
        self.state = publishing.commit(facts, pruned, self._targets(names))

    def end(self) -> None:
        building, warehouse = self.building, self.pipeline.warehouse
        checks = changed_checks(building, self.state, ()) if building.failures else []
        if building.is_stopped:  # A retry takes up the drafts that passed.
            warehouse.drop(building.failed_drafts)
        elif building.drafts.models:
            present = building.present()
            drafts = building.drafts.leftovers(present, of_this_attempt=True)
            warehouse.drop([*drafts, *no_longer_kept(self.pipeline, self.state, present)])
        # dbt itself reports only the main statement of each model.
        billed = warehouse.bytes_billed(self.record.started_at) or building.outcome.bytes_billed
        self._judge(bytes_billed=billed)
        self.state = self.pipeline.ledger.record(self.state, [self.record, *checks])

    def _judge(self, **more: Any) -> None:
        failures, record = self.building.failures, self.record
        unbuilt = [name for name in record.unbuilt if name not in self.published]
        self.record = replace(
            record,
            status="failed" if failures else "running" if unbuilt else "succeeded",
            finished_at=datetime.now(UTC),
            unbuilt=sorted({*unbuilt, *(each.model for each in failures)}),
            failures=[asdict(each) for each in failures],
            error="\n".join(each.sentence(record.dates) for each in failures) or None,
            **more,
        )

    def _targets(self, names: Collection[str]) -> dict[str, dict[date, Made | None]]:
        plan, known = self.building.plan, self.state.targets
        targets = {name: dict(each) for name, each in plan.put_off.items()}
        for name, own in plan.targets.items():
            model = plan.graph.models.get(name)
            if name in names:
                targets.setdefault(name, {}).update(own)
            elif model and name not in self.published and model.shape != "view":
                last = max(plan.batch.days)
                targets.setdefault(name, {}).update(
                    (d, owed(known[name].get(d), last)) for d in own
                )
        return targets

    def _swap(self, model: Model, *, is_view_now: bool) -> Swap | None:
        building, before = self.building, self.state.facts.stored(_written_table(model))
        granted = before.grants if before else {}
        swap = Swap(
            model.place,
            building.drafts.tables[model.name],
            grants=model.grants,
            revokes={r: sorted({*who} - {*model.grants.get(r, ())}) for r, who in granted.items()},
            description=model.description,
            columns=model.columns,
        )
        if model.shape == "view":
            built_with = [each.definition for each in self.state.targets[model.name].values()]
            is_same = is_view_now and granted == model.grants and model.definition in built_with
            return None if is_same else replace(swap, view_sql=building.query_of_view(model))
        dates = building.plan.writes(model)
        return swap if dates is None else replace(swap, date_column=model.date_column, dates=dates)

    def _counted(self, loads: list[Load], names: Collection[str]) -> list[Load]:
        """With their rows, and with the earlier loads on whose dates late rows have landed."""
        plan, name = self.building.plan, self.pipeline.counts_model
        if name not in names:
            return loads
        counts = row_counts(self.building, plan.graph.models[str(name)])
        gone = {each.key for each in [*loads, *plan.pruned]}
        loads = [*loads, *(each for each in self.state.loads if each.key not in gone)]
        own = [counts[key] for key in counts if key[1] in plan.batch.days]
        self.record = replace(
            self.record,
            source_rows=sum(each.source_rows for each in own),
            duplicate_rows=sum(each.duplicate_rows for each in own),
            loaded_rows=sum(each.loaded_rows for each in own),
        )
        return [
            replace(each, source_rows=rows.source_rows, loaded_rows=rows.loaded_rows)
            if is_counted
            else each
            for each in loads
            for rows in [counts.get((each.property_id, each.day), Counts())]
            if (is_counted := not each.feed and each.day in plan.targets[str(name)])
            or each.key in gone
        ]

    def _arrivals(self, loads: list[Load]) -> Iterator[Arrival]:
        newest = {each.property.id: each.lookback.end for each in self.state.events}
        for each in (e for e in loads if e.loaded_rows is not None and e.property_id in newest):
            arrival = Arrival(
                property_id=each.property_id,
                day=each.day,
                fingerprint=each.fingerprint,
                shard_kind=each.kind,
                age_days=(newest[each.property_id] - each.day).days + 1,
                loaded_rows=each.loaded_rows or 0,
                loaded_at=datetime.now(UTC),
            )
            if not self.state.facts.stored(arrival):
                yield arrival


def _written_table(model: Model) -> WrittenTable:
    return WrittenTable(
        table_schema=model.schema,
        table_name=model.table,
        model=model.name,
        is_in_place=model.is_direct,
        grants=model.grants,
    )
