"""Reads and writes a pipeline's records."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import UTC, date, datetime
from typing import Any, TypeVar, get_args, get_origin

from latehits.errors import BadInput
from latehits.plan.records import FORMAT_VERSION, DayRecord, Record, TargetsRecord
from latehits.plan.targets import Made, TargetChanges, Targets, changed
from latehits.warehouses.base import LedgerChange, Row, Table, Warehouse

R = TypeVar("R", bound=Record)
Days = dict[tuple[str, date], DayRecord]


@dataclass(frozen=True)
class Ledger:
    warehouse: Warehouse
    pipeline: str

    def read(self, kind: type[R]) -> list[R]:
        rows = self.warehouse.read(table_of(kind), self.pipeline)
        newest = max((row["format_version"] for row in rows), default=FORMAT_VERSION)
        if newest > FORMAT_VERSION:
            raise BadInput(
                f"The ledger in {self.warehouse.name} has format {newest}, and this latehits knows"
                f" only {FORMAT_VERSION}. Upgrade latehits."
            )
        nested = {each.name: _is_json(each.type) for each in fields(kind)}
        return [
            kind(**{n: json.loads(row[n]) if is_json else row[n] for n, is_json in nested.items()})
            for row in rows
        ]

    def days(self) -> Days:
        return {(each.property_id, each.day): each for each in self.read(DayRecord)}

    def targets(self) -> dict[str, dict[date, Made]]:
        targets: dict[str, dict[date, Made]] = {}
        for each in self.read(TargetsRecord):
            targets.setdefault(each.model, {}).update(
                (each.month.replace(day=int(day)), Made(*made.split(" ")))
                for day, made in each.targets.items()
            )
        return targets

    def write(self, records: Iterable[R]) -> None:
        """Insert or replace records of one kind, all or none."""
        for change in self.changes(records):
            self.warehouse.upsert(change.table, change.written)

    def changes(
        self, written: Iterable[Record], deleted: Iterable[Record] = ()
    ) -> list[LedgerChange]:
        """Records of any kinds, to be published with the rows that they describe."""
        rows: dict[type[Record], tuple[list[Row], list[Row]]] = {}
        for side, records in enumerate([written, deleted]):
            for record in records:
                rows.setdefault(type(record), ([], []))[side].append(self._row(record))
        return [LedgerChange(table_of(kind), *sides) for kind, sides in rows.items()]

    def _row(self, record: Record) -> Row:
        own = {
            name: json.dumps(value, sort_keys=True) if isinstance(value, list | dict) else value
            for name, value in vars(record).items()
        }
        now = datetime.now(UTC)
        return {
            "pipeline": self.pipeline,
            "format_version": FORMAT_VERSION,
            "updated_at": now,
        } | own


def months_of(before: Targets, changes: TargetChanges) -> list[TargetsRecord]:
    """The rows of the months that these changes alter."""
    records = []
    for model, own in changes.items():
        known = before.get(model, {})
        months: dict[date, dict[str, str]] = {
            day.replace(day=1): {} for day, made in own.items() if made != known.get(day)
        }
        for day, made in changed(known, own).items() if months else ():
            if (month := months.get(day.replace(day=1))) is not None:
                month[f"{day.day:02}"] = " ".join(made)
        records += [TargetsRecord(model=model, month=m, targets=t) for m, t in months.items()]
    return records


def table_of(kind: type[Record]) -> Table:
    own = {each.name: _stored_type(each.type) for each in fields(kind)}
    columns = {"pipeline": str, **own, "format_version": int, "updated_at": datetime}
    return Table(kind.table, columns, ("pipeline", *kind.key))


def _is_json(annotation: Any) -> bool:
    return get_origin(annotation) in (list, dict)


def _stored_type(annotation: Any) -> type:
    kind: type = str if _is_json(annotation) else (get_args(annotation) or (annotation,))[0]
    return kind
