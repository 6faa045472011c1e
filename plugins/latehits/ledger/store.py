"""Reads and writes a pipeline's facts."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import MISSING, dataclass, fields
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import Any, cast, get_args, get_origin

from latehits.errors import BadInput
from latehits.facts import FORMAT_VERSION, Facts, Publication, R, Record
from latehits.ledger.projection import day_rows
from latehits.plan.state import State
from latehits.warehouses.base import Commit, LedgerChange, Row, Swap, Table, Warehouse

# Each step of a run reads the ledger again, and nearly all its rows are as they were.
_RECORDS_REMEMBERED = 50_000


@dataclass(frozen=True)
class Ledger:
    warehouse: Warehouse
    pipeline: str

    def facts(self) -> Facts:
        kinds = (kind for kind in Record.__subclasses__() if not kind.is_private)
        return Facts({kind: {each.key: each for each in self.read(kind)} for kind in kinds})

    def read(self, kind: type[R]) -> list[R]:
        rows = self.warehouse.read(table_of(kind), self.pipeline)
        newest = max((row["format_version"] for row in rows), default=FORMAT_VERSION)
        if newest > FORMAT_VERSION:
            raise BadInput(
                f"The ledger in {self.warehouse.name} has format {newest}, and this latehits knows"
                f" only {FORMAT_VERSION}. Upgrade latehits."
            )
        names, known = [each.name for each in fields(kind)], cast(Any, kind)
        return [_record(known, tuple(map(row.get, names))) for row in rows]

    def write(self, records: Iterable[Record]) -> None:
        """For facts that change no day's state."""
        if changes := self._changes(records, ()):
            self.warehouse.write(changes)

    def record(
        self,
        state: State,
        written: Iterable[Record],
        deleted: Iterable[Record] = (),
        swaps: Sequence[Swap] = (),
        keep_days: int = 0,
    ) -> State:
        """Writes the facts that are news, and returns the state that follows from them.

        With a `Publication` among them, they and the swaps become visible in one step.
        """
        kept = {(type(each), each.key): each for each in written}
        deleted = [each for each in deleted if (type(each), each.key) not in kept]
        written = [each for each in kept.values() if state.facts.stored(each) != each]
        state = state.after(written, deleted, [swap.table for swap in swaps if swap.draft])
        rows, gone = day_rows(state)
        changes = self._changes([*written, *rows], [*deleted, *gone])
        if numbers := [each.number for each in written if isinstance(each, Publication)]:
            numbered_in = table_of(Publication)
            commit = Commit(self.pipeline, max(numbers), numbered_in, swaps, changes, keep_days)
            self.warehouse.publish(commit)
        elif changes:
            self.warehouse.write(changes)
        return state.after(rows, gone) if rows or gone else state

    def _changes(self, written: Iterable[Record], deleted: Iterable[Record]) -> list[LedgerChange]:
        rows: dict[type[Record], tuple[dict[object, Row], dict[object, Row]]] = {}
        own = {"pipeline": self.pipeline, "format_version": FORMAT_VERSION}
        own["updated_at"] = datetime.now(UTC)
        for side, records in enumerate([written, deleted]):
            for each in records:
                rows.setdefault(type(each), ({}, {}))[side][each.key] = own | _row(each)
        return [
            LedgerChange(table_of(kind), [*new.values()], [*old.values()])
            for kind, (new, old) in rows.items()
        ]


def table_of(kind: type[Record]) -> Table:
    own = {each.name: _stored_type(cast(Any, each.type)) for each in fields(kind)}
    columns = {"pipeline": str, **own, "format_version": int, "updated_at": datetime}
    return Table(kind.table, columns, ("pipeline", *kind.key_columns), kind.is_private)


def _row(record: Record) -> Row:
    values = ((each.name, getattr(record, each.name)) for each in fields(record))
    return {
        n: json.dumps(v, sort_keys=True) if isinstance(v, list | dict) else v for n, v in values
    }


@lru_cache(maxsize=_RECORDS_REMEMBERED)
def _record(kind: Any, values: tuple[Any, ...]) -> Any:
    """A column that an earlier format lacked takes its default."""
    return kind(
        **{
            each.name: json.loads(value) if _is_json(each.type) else value
            for each, value in zip(fields(kind), values, strict=True)
            if value is not None or each.default is each.default_factory is MISSING
        }
    )


def _is_json(annotation: Any) -> bool:
    return get_origin(annotation) in (list, dict)


@cache
def _stored_type(annotation: Any) -> type:
    kind: type = str if _is_json(annotation) else (get_args(annotation) or (annotation,))[0]
    return kind
