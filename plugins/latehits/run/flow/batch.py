"""One batch: draft, audit, publish, and what the ledger says at each step."""

import uuid
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from latehits.dates import DateRange
from latehits.errors import LatehitsError
from latehits.ledger.store import months_of
from latehits.pipeline import Pipeline
from latehits.plan.graph import is_model
from latehits.plan.plan import Plan, PropertyDay
from latehits.plan.records import BatchRecord, CheckRecord, DayRecord, DefinitionRecord, LoadRecord
from latehits.project.outcome import Failure
from latehits.run.flow import days
from latehits.run.flow.building import Building
from latehits.run.flow.measures import (
    Counts,
    changed_checks,
    key_of,
    row_counts,
    stored_failures,
)
from latehits.run.flow.publishing import Publisher, Revision
from latehits.run.flow.run import Run


class BuildFailed(LatehitsError):
    def __init__(self, dates: DateRange, failures: Sequence[Failure], is_repeat: bool) -> None:
        self.dates = dates
        self.failures = failures
        # A retry would pay for the same rows and fail the same tests.
        self.is_certain = all(each.cause.startswith("test/") for each in failures)
        # Whether an earlier run failed on one of these days for the same causes.
        self.is_repeat = is_repeat
        super().__init__("\n".join(each.sentence(dates) for each in failures))


class Batch:
    """Carry it out inside the flow's turn, in which its plan was made."""

    def __init__(self, pipeline: Pipeline, run: Run, plan: Plan) -> None:
        self.pipeline, self.run, self.ledger = pipeline, run, pipeline.ledger
        # Until an erasure is finished, the rows that are replaced may hold its ids.
        keep_days = 0 if plan.inventory.erasing else pipeline.settings.undo_days
        self.publisher = Publisher(self.ledger, keep_days, plan.inventory.targets)
        self.building = Building(pipeline, run, plan, self.publisher.next_number)
        self.dates = DateRange.spanning(plan.order.days)
        self.record = self._new_record()
        # The models whose new rows readers can see.
        self.published: list[str] = []
        self._timelines = {each.property.id: each for each in plan.inventory.listed}
        self._days = self._begun()
        self._checks = {key_of(each): each for each in self.ledger.read(CheckRecord)}

    @property
    def plan(self) -> Plan:
        return self.building.plan

    def carry_out(self) -> None:
        """Raises `BuildFailed`, after publishing what the failure does not hold back."""
        building, begun = self.building, dict(self._days)
        self._begin()
        if unreadable := self._unreadable_shards():
            self._end(refusal := BuildFailed(self.dates, unreadable, is_repeat=False))
            raise refusal
        building.draft()
        is_audited = not building.is_stopped
        in_place = [each.name for each in self.plan.models if each not in building.drafts.models]
        if is_audited and (building.drafts.models or not in_place):
            self._publish(without={*building.held_back, *in_place})
        if is_audited and in_place and building.write_in_place():
            self._publish(without=building.held_back)
        if not is_audited:
            self._record_failure()

        error = self._error(begun)
        self._clean_up(for_retry=not is_audited)
        self._end(error)
        if error:
            raise error

    def _unreadable_shards(self) -> list[Failure]:
        """Days that a person has named are built whole or not at all. Healing passes these over."""
        order, graph = self.plan.order, self.plan.graph
        return [
            Failure(reader, reader, fault, None, each.cause_of(fault))
            for each in (self._timelines.values() if order.is_explicit else ())
            for reader in graph.readers_of(each.property.format)[:1]
            if reader in order.models
            for fault in dict.fromkeys(filter(None, map(each.fault, self.dates)))
        ]

    def _begun(self) -> dict[PropertyDay, DayRecord]:
        plan = self.plan
        models = [each.name for each in plan.models if each.name in plan.order.models]
        return {
            (property_id, day): days.begun(each, day, plan.graph, models, self.run)
            for property_id, each in self._timelines.items()
            for day in sorted(plan.order.days)
            if each.property.covers(day)
        }

    def _begin(self) -> None:
        inventory, ledger = self.plan.inventory, self.ledger
        # A dropped table, or an older format, is noted before this build hides the traces.
        recorded = ledger.targets()
        found = {name: each for name, each in inventory.targets.items() if is_model(name)}
        gone = {name: dict.fromkeys(recorded.get(name, ())) for name in found}
        ledger.write(months_of(recorded, {n: {**gone[n], **each} for n, each in found.items()}))
        known = {(each.model, each.definition) for each in ledger.read(DefinitionRecord)}
        ledger.write(
            DefinitionRecord(model=name, definition=model.definition, parts=model.parts)
            for name, model in self.plan.graph.models.items()
            if (name, model.definition) not in known
        )
        ledger.write(each for key, each in self._days.items() if each != self._before(key))
        ledger.write([self.record])
        if any(each.day in self.plan.order.days for each in inventory.erasing):
            self.pipeline.warehouse.drop(stored_failures(self.pipeline))
        self.pipeline.warehouse.share(only_first=True)

    def _publish(self, without: Collection[str]) -> None:
        plan = self.plan
        models = [m for m in plan.models if m.name not in without and m.name not in self.published]
        names = {*plan.order.models, *(each.name for each in plan.models)}.difference(without)
        for key in plan.shards.keys() - self._days.keys():
            self._days[key] = self._before(key) or DayRecord(property_id=key[0], day=key[1])
        for key, record in self._days.items():
            self._days[key] = days.published(record, self._timelines[key[0]], plan, names)
        loads = self._count_rows() if self.pipeline.counts_model in [m.name for m in models] else []
        self._judge_days()

        revisions = [Revision(self._before(key), each) for key, each in self._days.items()]
        revisions += [Revision(None, each) for each in loads]
        revisions += self._revised_checks(names)
        revisions += [
            Revision(each, days.taken_in(each, names))
            for each in plan.inventory.leftovers
            if each.is_erasing and each.day in plan.order.days
            if (each.property_id, each.day) not in plan.pruned
        ]
        revisions += [
            Revision(each, None)
            for each in plan.inventory.leftovers
            if (each.property_id, each.day) in plan.pruned
        ]
        self.publisher.publish_built(self.building, models, revisions)
        self.published += [each.name for each in models]

    def _record_failure(self) -> None:
        self._judge_days()
        self.ledger.write(each.after for each in self._revised_checks(()) if each.after)
        self.ledger.write(self._days.values())

    def _judge_days(self) -> None:
        failures = self.building.failures
        for key, record in self._days.items():
            if record.day in self.plan.order.days:
                self._days[key] = days.judged(record, failures, self.run)

    def _revised_checks(self, published: Collection[str]) -> list[Revision]:
        """A warning is about published rows. A blocking test is about the rows that it stopped."""
        results = self.building.outcome.results
        tests = [
            each
            for each in self.plan.graph.tests.values()
            if self.plan.graph.owner(each) in published
            or (each.level == "block" and each.name in results)
        ]
        changed = changed_checks(self.building, self._checks.values(), tests)
        revisions = [Revision(self._checks.get(key), each) for key, each in changed.items()]
        self._checks |= changed
        return revisions

    def _count_rows(self) -> list[LoadRecord]:
        """Adds the counts to the days, and returns each version of a shard that is new."""
        model = self.plan.graph.models[str(self.pipeline.counts_model)]
        counts = row_counts(self.building, model)
        own = set(self._days)
        # Late rows count on their own date, which may lie before the batch.
        for property_id, each in self._timelines.items():
            for day in filter(each.is_loaded, self.plan.targets[model.name]):
                self._days.setdefault((property_id, day), each.records[day])
        for key, record in self._days.items():
            if record.day in self.plan.targets[model.name]:
                rows = counts.get(key, Counts())
                self._days[key] = replace(
                    record, source_rows=rows.source_rows, loaded_rows=rows.loaded_rows
                )
        duplicates = sum(c.duplicate_rows for key, c in counts.items() if key in own)
        self.record = replace(self.record, duplicate_rows=duplicates)
        seen = {(e.property_id, e.day, e.fingerprint) for e in self.ledger.read(LoadRecord)}
        return [
            LoadRecord(
                property_id=each.property_id,
                day=each.day,
                fingerprint=each.fingerprint,
                shard_kind=each.shard_kind,
                age_days=(self._timelines[each.property_id].lookback.end - each.day).days + 1,
                loaded_rows=each.loaded_rows or 0,
                loaded_at=datetime.now(UTC),
            )
            for each in self._days.values()
            if each.fingerprint and each.shard_kind
            if (each.property_id, each.day, each.fingerprint) not in seen
        ]

    def _clean_up(self, *, for_retry: bool) -> None:
        if for_retry:
            self.pipeline.warehouse.drop(self.building.failed_drafts)
        elif self.building.drafts.work_schema:
            present = self.building.present()
            drafts = self.building.drafts.leftovers(present, of_this_attempt=True)
            self.pipeline.warehouse.drop([*drafts, *self.publisher.no_longer_kept(present)])

    def _error(self, begun: dict[PropertyDay, DayRecord]) -> BuildFailed | None:
        if not (failures := self.building.failures):
            return None
        causes = {failure.cause for failure in failures}
        is_repeat = any(
            causes <= set(before.failure_causes.values()) and self._days[key].failed_runs > 1
            for key, before in begun.items()
        )
        return BuildFailed(self.dates, failures, is_repeat)

    def _end(self, error: BuildFailed | None) -> None:
        warehouse = self.pipeline.warehouse
        asked = [each for each in self._days.values() if each.day in self.plan.order.days]
        self.record = replace(
            self.record,
            status="failed" if error else "succeeded",
            finished_at=datetime.now(UTC),
            source_rows=sum(each.source_rows or 0 for each in asked),
            loaded_rows=sum(each.loaded_rows or 0 for each in asked),
            # dbt itself reports only the main statement of each model.
            bytes_billed=warehouse.bytes_billed(self.record.started_at)
            or self.building.outcome.bytes_billed,
            error=str(error) if error else None,
        )
        self.ledger.write([self.record])
        warehouse.share()

    def _before(self, key: PropertyDay) -> DayRecord | None:
        return self._timelines[key[0]].records.get(key[1])

    def _new_record(self) -> BatchRecord:
        run, models = self.run, self.plan.order.models
        return BatchRecord(
            batch_id=uuid.uuid4().hex,
            run_id=run.id,
            operation=run.operation,
            actor=run.actor,
            reason=run.reason,
            request=run.request_name,
            is_resume=bool(run.request and run.request.resume),
            start_date=self.dates.start,
            end_date=self.dates.end,
            models="all" if len(models) == len(self.plan.graph.models) else " ".join(models),
            status="running",
            started_at=datetime.now(UTC),
        )
