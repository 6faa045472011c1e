"""Undo: publishes the rows that a run's publishing kept, with the ledger as it stood."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from typing import Any, Self

from latehits.dates import DateRange, ranges_of
from latehits.errors import BadInput
from latehits.plan.graph import Place
from latehits.plan.inventory import Inventory
from latehits.plan.records import BatchRecord, DayRecord, ErasureRecord, PublicationRecord
from latehits.run.flow import Flow
from latehits.run.flow.publishing import (
    Publisher,
    Revision,
    dates_in,
    rows_before,
    targets_before,
)
from latehits.warehouses.base import Swap


@dataclass(frozen=True)
class Undo:
    """Make it, and carry it out, inside the flow's turn."""

    flow: Flow
    inventory: Inventory
    publisher: Publisher
    record: PublicationRecord

    @classmethod
    def of(cls, flow: Flow, run_id: str | None) -> Self:
        """Of that run, or else of the latest that stands. Raises `BadInput` if it cannot be."""
        inventory = flow.inventory()
        publisher = Publisher(flow.ledger, flow.pipeline.settings.undo_days, inventory.recorded)
        undo = cls(flow, inventory, publisher, _find(flow, publisher.history, run_id))
        if reason := next(undo._obstacles(), None):
            raise BadInput(f"The run {undo.record.run_id} cannot be undone: {reason}")
        return undo

    def describe(self) -> list[str]:
        record = self.record
        lines = [f"Undoing {record.run_id}, published {record.published_at:%Y-%m-%d %H:%M} UTC:"]
        width = max(map(len, self._tables))
        for name, table in self._tables.items():
            dates = ", ".join(map(str, ranges_of(dates_in(table)))) or "no date"
            action = "puts back" if table["kept"] else "empties"
            lines.append(f"  {name:{width}}  {action} {dates if table['date_column'] else 'all'}")
        lines.append("The ledger goes back with them.")
        if held := {day for days in self._held.values() for day in days}:
            span = DateRange.spanning(map(date.fromisoformat, held))
            lines.append(f"No daily run will load the same shards of {span} again unasked.")
        if self._restores_other_definitions:
            lines.append(
                "Those dates will be stale. New data is built with the SQL and settings of today,"
                " as far as it reaches, so put those back too before the next run."
            )
        return lines

    def carry_out(self) -> None:
        warehouse, started_at = self.flow.pipeline.warehouse, datetime.now(UTC)
        swaps = [
            Swap(
                Place(*each["table"]),
                Place(*each["kept"]) if each["kept"] else None,
                each["date_column"],
                dates_in(each),
            )
            for each in self._tables.values()
        ]
        targets = {
            name: own
            for name, own in targets_before(self.record).items()
            if name.partition("/")[0] in self._tables
        }
        revisions = [*map(_without_pending, rows_before(self.record))]
        revisions.append(Revision(None, self._batch_record(started_at)))
        undone = replace(self.record, is_undone=True, tables={}, before={}, held=self._held)
        self.publisher.publish(undone, swaps, targets, revisions)
        warehouse.drop([swap.draft for swap in swaps if swap.draft])
        warehouse.share()

    @property
    def _tables(self) -> dict[str, Any]:
        """A view holds no rows of its own."""
        return {name: each for name, each in self.record.tables.items() if not each["is_view"]}

    @property
    def _days_before(self) -> Iterator[tuple[DayRecord, str | None]]:
        """Each day that the run wrote, with the fingerprint that it had before."""
        for each in rows_before(self.record):
            if isinstance(day := each.after or each.before, DayRecord):
                yield day, day.fingerprint if each.after else None

    @property
    def _held(self) -> dict[str, dict[str, str]]:
        now = {(each.property_id, each.day): each.fingerprint for each in self.inventory.records}
        held: dict[str, dict[str, str]] = {}
        for day, before in self._days_before:
            if (loaded := now.get((day.property_id, day.day))) and loaded != before:
                held.setdefault(day.property_id, {})[str(day.day)] = loaded
        return held

    @property
    def _restores_other_definitions(self) -> bool:
        models = self.inventory.graph.models
        return any(
            target and name in models and target.definition != models[name].definition
            for name, own in targets_before(self.record).items()
            for target in own.values()
        )

    def _obstacles(self) -> Iterator[str]:
        record, settings = self.record, self.flow.pipeline.settings
        if record.is_undone:
            yield "it has been undone already."
        if all(model.is_direct for model in self.inventory.graph.models.values()):
            yield "a dbt project of your own writes in place, so no rows are kept."
        if not (self.publisher.can_be_undone(record) and self._tables and record.before):
            yield _erasure_in_the_way(self.flow, record.run_id) or (
                f"no rows are kept for it (undo_days is {settings.undo_days},"
                " and none are kept while an erasure is unfinished)."
            )
        for later in reversed(self.publisher.history):
            if later.number > record.first_number and later is not record and not later.is_undone:
                yield from _overlaps(record, later)
        for name, table in self._tables.items():
            if (
                name in self.inventory.graph.models
                and Place(*table["table"]) not in self.inventory.stored
            ):
                yield f"its table {name} has been dropped since."
        kept = {Place(*each["kept"]) for each in self._tables.values() if each["kept"]}
        present = self.flow.pipeline.warehouse.tables({place.schema for place in kept})
        for place in sorted(kept.difference(present)):
            yield f"its kept rows, {'.'.join(place)}, are gone."

    def _batch_record(self, started_at: datetime) -> BatchRecord:
        days = [day.day for day, _ in self._days_before] or [started_at.date()]
        return BatchRecord(
            batch_id=uuid.uuid4().hex,
            run_id=self.flow.run.id,
            operation="undo",
            actor=self.flow.run.actor,
            reason=self.record.run_id,
            request="undo",
            is_resume=False,
            start_date=min(days),
            end_date=max(days),
            models=" ".join(self._tables),
            status="succeeded",
            started_at=started_at,
            finished_at=datetime.now(UTC),
        )


def _find(
    flow: Flow, history: Sequence[PublicationRecord], run_id: str | None
) -> PublicationRecord:
    if run_id is None:
        standing = [each for each in history if not each.is_undone]
        if not standing:
            raise BadInput("There is no run to undo: none has published, or all are undone.")
        return next((each for each in reversed(standing) if each.tables), standing[-1])
    for each in history:
        # Airflow shows a run's id without the DAG's.
        if run_id in (each.run_id, each.run_id.partition("/")[2]):
            return each
    if any(each.run_id == run_id for each in flow.ledger.read(BatchRecord)):
        reason = _erasure_in_the_way(flow, run_id) or (
            "it published nothing, or its kept rows are gone."
        )
        raise BadInput(f"The run {run_id} cannot be undone: {reason}")
    raise BadInput(f"There is no run {run_id[:200]!r}. `latehits status --json` lists the last.")


def _erasure_in_the_way(flow: Flow, run_id: str) -> str | None:
    batches = [each for each in flow.ledger.read(BatchRecord) if each.run_id == run_id]
    if any(each.operation == "erase" for each in batches):
        return "an erasure is for good, and so are the runs before it."
    last = max((each.erased_at for each in flow.ledger.read(ErasureRecord)), default=None)
    if last and any(each.started_at < last for each in batches):
        return f"the erasure of {last:%Y-%m-%d %H:%M} UTC dropped the rows kept until then."
    return None


def _overlaps(record: PublicationRecord, later: PublicationRecord) -> Iterator[str]:
    advice = "Undo that run first, or reprocess the days."
    for name in sorted(record.tables.keys() & later.tables.keys()):
        own, other = record.tables[name], later.tables[name]
        if shared := dates_in(own) & dates_in(other):
            dates = DateRange.spanning(shared)
            yield f"the later run {later.run_id} has written {dates} of {name} too. {advice}"
        elif not own["is_view"] and not (own["date_column"] and other["date_column"]):
            yield f"the later run {later.run_id} has written {name} too. {advice}"


def _without_pending(revision: Revision) -> Revision:
    """A failure before the run would have the next one build the day again."""
    if not isinstance(day := revision.after, DayRecord):
        return revision
    return Revision(None, replace(day, status="built", pending_models=[], failure_causes={}))
