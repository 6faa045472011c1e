"""Lists the ids and marks their days in one step, and then builds those days as one batch."""

import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Self

from latehits.dates import DateRange
from latehits.errors import BadInput, LatehitsError
from latehits.pipeline import Pipeline
from latehits.plan.inventory import Inventory
from latehits.plan.plan import Order
from latehits.plan.planning import plan_batch
from latehits.plan.records import BatchRecord, DayRecord, ErasureRecord, PublicationRecord
from latehits.run.erase.ids import Ids
from latehits.run.erase.search import Found, search
from latehits.run.flow import BuildFailed, Flow, days
from latehits.run.flow.batch import Batch
from latehits.run.flow.drafts import draft_prefix
from latehits.run.flow.measures import stored_failures
from latehits.run.flow.publishing import Publisher, Revision, kept_prefix


class ErasureUnfinished(LatehitsError):
    def __init__(self, pipeline: Pipeline, cause: object) -> None:
        super().__init__(
            f"{cause}\nThe erasure is NOT finished: tables of {pipeline.name} still hold the ids."
            " After a fix, or with a blocking test lowered in test_levels, run the same command"
            " again."
        )


@dataclass(frozen=True)
class Erasure:
    """Carry it out inside the flow's turn in which it was made."""

    flow: Flow
    inventory: Inventory
    given: Ids
    found: Found

    @staticmethod
    def share_of(pipeline: Pipeline, ids: Ids) -> Ids:
        """Those of the kinds that the pipeline has."""
        kinds = {kind for model in pipeline.graph.models.values() for kind in model.erasure}
        return Ids(
            ids.users if "user" in kinds else frozenset(),
            ids.devices if "device" in kinds else frozenset(),
        )

    @classmethod
    def of(cls, flow: Flow, ids: Ids) -> Self:
        inventory = flow.inventory()
        for model in inventory.graph.models.values():
            if model.erasure and inventory.targets[model.name] and not inventory.has_table(model):
                raise BadInput(
                    f"{model.name} has been dropped, so the days of these ids cannot be found."
                    " Run the command that `latehits status` gives, and then erase."
                )
        return cls(flow, inventory, ids, search(flow.pipeline.warehouse, inventory, ids))

    @property
    def is_done(self) -> bool:
        """Whether an earlier erasure has left nothing to do."""
        return not (self._unlisted or self._days)

    def describe(self) -> list[str]:
        name, found = self.flow.pipeline.name, self.found
        if self.is_done:
            return [f"{name}: these ids are erased already.", *self.left_over()]
        lines = [
            f"{name}: erasing {len(found.ids.users):,} user(s) and"
            f" {len(found.ids.devices):,} device(s), those of the users included."
        ]
        if found.rows:
            dates = {day for _, day in found.models}
            lines.append(
                f"  They have {found.rows:,} staged row(s) on {len(dates):,} day(s)"
                f" within {DateRange.spanning(dates)}. All that those days reach is rebuilt."
            )
        if earlier := len(self._days) - len(found.models):
            lines.append(f"  {earlier:,} unfinished day(s) may hold erased ids, and are built too.")
        if found.unmatched:
            lines.append(
                f"  {found.unmatched:,} of the {len(self.given):,} id(s) given are in no staged"
                " row: misspelled, not loaded or erased before. They stay out of later loads."
            )
        lines.append("  Stored test failures go too, and no earlier run can be undone afterwards.")
        return [*lines, *self.left_over()]

    def left_over(self) -> Iterator[str]:
        """What it cannot vouch for."""
        if orphans := [place.name for place in self.inventory.orphans]:
            yield f"  Not erased, since no model builds them now: {', '.join(orphans)}. Drop them."
        if direct := [m.name for m in self.inventory.graph.models.values() if m.is_direct]:
            yield f"  dbt writes these in place, and may keep old rows: {', '.join(direct)}."

    def carry_out(self) -> None:
        """Raises `ErasureUnfinished` if the build fails."""
        pipeline, run = self.flow.pipeline, self.flow.run
        if not self.is_done:
            self._drop_copies()
            self._record()
        if not self._days:
            pipeline.warehouse.share()
            return
        inventory = pipeline.inventory(self.inventory.listed)
        dates = {each.day for each in self._days}
        order = Order(dates, list(pipeline.graph.models), reads_shards=False)
        try:
            Batch(pipeline, run, plan_batch(inventory, order)).carry_out()
        except BuildFailed as error:
            raise ErasureUnfinished(pipeline, error) from None
        self.flow.settle(self.inventory.listed)
        if left := search(pipeline.warehouse, inventory, self.found.ids).models:
            names = ", ".join(sorted({name for each in left.values() for name in each}))
            raise ErasureUnfinished(pipeline, f"{names} could not be rewritten on all their days.")

    @cached_property
    def _unlisted(self) -> list[ErasureRecord]:
        listed = {(each.kind, each.id) for each in self.flow.ledger.read(ErasureRecord)}
        ids, now = self.found.ids, datetime.now(UTC)
        return [
            ErasureRecord(kind=kind, id=each, run_id=self.flow.run.id, erased_at=now)
            for kind, own in [("user", ids.users), ("device", ids.devices)]
            for each in sorted(own)
            if (kind, each) not in listed
        ]

    @cached_property
    def _days(self) -> list[DayRecord]:
        """As they stand once they are marked."""
        graph, run = self.inventory.graph, self.flow.run
        staging = [name for name, model in graph.models.items() if model.erasure]
        records = {(each.property_id, each.day): each for each in self.inventory.records}
        marked = {
            key: days.erasing(each, graph, (), run)
            for key, each in records.items()
            # A table that a failure has held back may have rows that staging no longer has.
            if each.is_erasing or (each.pending_models and not {*staging} & {*each.pending_models})
        }
        for key, models in self.found.models.items():
            record = records.get(key) or DayRecord(property_id=key[0], day=key[1])
            marked[key] = days.erasing(record, graph, models, run)
        return list(marked.values())

    def _drop_copies(self) -> None:
        """First, so that a kill cannot leave them behind an erasure that looks finished."""
        pipeline, warehouse = self.flow.pipeline, self.flow.pipeline.warehouse
        schemas = {warehouse.work_schema(), *(m.schema for m in pipeline.graph.models.values())}
        prefixes = draft_prefix(pipeline.name), kept_prefix(pipeline.name)
        copies = [place for place in warehouse.tables(schemas) if place.name.startswith(prefixes)]
        warehouse.drop([*copies, *stored_failures(pipeline)])

    def _record(self) -> None:
        """Keeping nothing, this publication also ends every earlier run's claim to an undo."""
        run, now = self.flow.run, datetime.now(UTC)
        written = [*self._unlisted, *self._days, *([] if self._days else [self._batch(now)])]
        publisher = Publisher(self.flow.ledger, 0, self.inventory.recorded)
        number = publisher.next_number
        record = PublicationRecord(
            run_id=run.id, first_number=number, number=number, published_at=now
        )
        publisher.publish(record, [], {}, [Revision(None, each) for each in written])

    def _batch(self, now: datetime) -> BatchRecord:
        """For the ledger to say who erased, where there is no day to build."""
        run = self.flow.run
        return BatchRecord(
            batch_id=uuid.uuid4().hex,
            run_id=run.id,
            operation=run.operation,
            actor=run.actor,
            reason=run.reason,
            request=run.request_name,
            is_resume=False,
            start_date=now.date(),
            end_date=now.date(),
            models="",
            status="succeeded",
            started_at=now,
            finished_at=now,
        )
