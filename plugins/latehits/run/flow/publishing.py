"""Makes drafts visible together with their ledger rows, and notes how to put all that back."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, timedelta
from typing import Any

from pydantic import TypeAdapter

from latehits.dates import DateRange, ranges_of
from latehits.ledger import Ledger
from latehits.ledger.store import months_of, table_of
from latehits.plan.graph import Model, Place
from latehits.plan.records import CheckRecord, DayRecord, LoadRecord, PublicationRecord, Record
from latehits.plan.targets import LOST, Made, TargetChanges, Targets, changed
from latehits.run.flow.building import Building
from latehits.warehouses.base import Publication, Swap

_AS_JSON: dict[str, TypeAdapter[Any]] = {
    kind.table: TypeAdapter(kind) for kind in (DayRecord, CheckRecord, LoadRecord)
}


@dataclass(frozen=True)
class Revision:
    """A ledger row as it was and as it will be. Either can be absent."""

    before: Record | None
    after: Record | None


def kept_prefix(pipeline: str) -> str:
    return f"ops_kept_{pipeline}_"


def dates_in(entry: Mapping[str, Any]) -> set[date]:
    """Of a table in a `PublicationRecord`."""
    return {day for ends in entry["dates"] for day in DateRange(*map(date.fromisoformat, ends))}


@dataclass
class Publisher:
    ledger: Ledger
    keep_days: int
    targets: Targets
    history: list[PublicationRecord] = field(init=False)

    def __post_init__(self) -> None:
        self.history = sorted(self.ledger.read(PublicationRecord), key=lambda each: each.number)

    @property
    def next_number(self) -> int:
        return self.history[-1].number + 1 if self.history else 1

    def can_be_undone(self, record: PublicationRecord) -> bool:
        age = datetime.now(UTC) - record.published_at
        return not record.is_undone and age < timedelta(days=self.keep_days)

    def publish_built(
        self, building: Building, models: Sequence[Model], revisions: Sequence[Revision]
    ) -> None:
        """Publishes the drafts among these models, and records them all."""
        record, plan = self._record_of(building.run.id), building.plan
        drafted = [each for each in models if each.name in building.drafts.tables]
        swaps = {m.name: s for m in drafted if (s := self._swap(building, m, record))}
        names = {name for each in models for name in (each.name, each.output)}
        targets = {name: each for name, each in plan.targets.items() if name in names}
        undoable = {n: each for n, each in targets.items() if n.partition("/")[0] in swaps}
        record = replace(
            record,
            tables=record.tables
            | {name: _noted(swap, record.tables.get(name)) for name, swap in swaps.items()},
            before=_with_before_images(record.before, self.targets, undoable, revisions),
        )
        if not (self.keep_days and record.tables):
            record = replace(record, tables={}, before={})
        self.publish(record, list(swaps.values()), targets, revisions)

    def publish(
        self,
        record: PublicationRecord,
        swaps: Sequence[Swap],
        targets: TargetChanges,
        revisions: Sequence[Revision],
    ) -> None:
        """One step, under the next number, which `record` takes."""
        record = replace(record, number=self.next_number)
        others = [each for each in self.history if each.run_id != record.run_id]
        expired = [each for each in others if not (self.can_be_undone(each) or each.held)]
        written = [record, *months_of(self.targets, targets)]
        changes = self.ledger.changes(
            [*written, *(each.after for each in revisions if each.after)],
            [*expired, *(each.before for each in revisions if each.before and not each.after)],
        )
        self.ledger.warehouse.publish(
            Publication(
                self.ledger.pipeline,
                record.number,
                table_of(PublicationRecord),
                swaps,
                changes,
                self.keep_days,
            )
        )
        self.history = [*(each for each in others if each not in expired), record]
        self.targets = {
            **self.targets,
            **{name: changed(self.targets.get(name, {}), own) for name, own in targets.items()},
        }

    def no_longer_kept(self, present: Iterable[Place]) -> list[Place]:
        live = filter(self.can_be_undone, self.history)
        kept = {Place(*t["kept"]) for each in live for t in each.tables.values() if t["kept"]}
        prefix = kept_prefix(self.ledger.pipeline)
        return [each for each in present if each.name.startswith(prefix) and each not in kept]

    def _record_of(self, run_id: str) -> PublicationRecord:
        """The batches of one run add to one record, and are undone together."""
        now, number = datetime.now(UTC), self.next_number
        for each in self.history:
            if each.run_id == run_id and self.can_be_undone(each):
                return each
        return PublicationRecord(
            run_id=run_id, first_number=number, number=number, published_at=now
        )

    def _swap(self, building: Building, model: Model, record: PublicationRecord) -> Swap | None:
        drafts = building.drafts
        draft = drafts.tables[model.name]
        targets = self.targets.get(model.name, {}).values()
        is_changed = not any(t.definition == model.definition and t.inputs != LOST for t in targets)
        swap = Swap(
            model.place,
            draft,
            grants=model.grants,
            description=model.description,
            columns=model.columns,
        )
        if model.shape == "view":
            sql = _on_published_tables(building, model)
            return replace(swap, view_sql=sql) if is_changed else None

        dates, earlier = drafts.plan.writes(model), record.tables.get(model.name)
        if dates is not None:
            swap = replace(swap, date_column=model.date_column, dates=dates)
        if earlier:
            fresh = (dates or set()) - dates_in(earlier)
            keep_in = Place(*earlier["kept"]) if earlier["kept"] and fresh else None
            return replace(swap, keep_in=keep_in, keep_dates=fresh)
        if not (self.keep_days and drafts.plan.inventory.has_table(model)):
            return swap
        name = f"{kept_prefix(self.ledger.pipeline)}{record.first_number}_{model.name}"
        return replace(swap, keep_in=Place(drafts.work_schema, name), keep_dates=swap.dates)


def _on_published_tables(building: Building, view: Model) -> str:
    """The query of a drafted view, reading its parents where they will be published."""
    sql, quoted = building.outcome.results[view.name].sql, building.warehouse.quoted
    for name, place in building.drafts.views.items():
        sql = sql.replace(quoted(place), quoted(building.plan.graph.models[name].place))
    return sql


def _noted(swap: Swap, earlier: Mapping[str, Any] | None) -> dict[str, Any]:
    dates: Collection[date] = {*swap.dates, *(dates_in(earlier) if earlier else ())}
    return {
        "table": swap.table,
        "is_view": bool(swap.view_sql),
        "date_column": swap.date_column,
        "dates": [[str(each.start), str(each.end)] for each in ranges_of(dates)],
        "kept": earlier["kept"] if earlier else swap.keep_in,
    }


def _with_before_images(
    known: Mapping[str, Any],
    targets: Targets,
    changes: TargetChanges,
    revisions: Sequence[Revision],
) -> dict[str, Any]:
    """What the run noted first is what stood before it."""
    before = dict(known.get("targets", {}))
    for name, own in changes.items():
        stood = targets.get(name, {})
        images = {str(day): " ".join(stood.get(day, ())) for day in own}
        before[name] = images | before.get(name, {})
    rows = {}
    for each in revisions:
        if record := each.before or each.after:
            key = "/".join([record.table, *(str(getattr(record, name)) for name in record.key)])
            fields = _AS_JSON[record.table].dump_python(record, mode="json")
            rows[key] = {"existed": each.before is not None, "fields": fields}
    return {"targets": before, "rows": rows | known.get("rows", {})}


def targets_before(record: PublicationRecord) -> TargetChanges:
    return {
        name: {date.fromisoformat(d): Made(*m.split(" ")) if m else None for d, m in own.items()}
        for name, own in record.before.get("targets", {}).items()
    }


def rows_before(record: PublicationRecord) -> list[Revision]:
    """The revisions that put the ledger's other rows back."""
    revisions = []
    for key, image in record.before.get("rows", {}).items():
        row = _AS_JSON[key.partition("/")[0]].validate_python(image["fields"])
        revisions.append(Revision(None, row) if image["existed"] else Revision(row, None))
    return revisions
