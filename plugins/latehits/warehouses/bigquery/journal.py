"""What a commit has decided and could not do inside its transaction.

Two transactions that change one table conflict, and the pipelines share the ledger's tables. Nor
can a transaction change a view. So it notes both in a table of its pipeline's own, from which they
are applied afterwards. Until then, whoever reads the ledger reads the note too.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import groupby
from typing import Any

from latehits.plan.graph import Place
from latehits.warehouses.base import LedgerChange, Row, Swap, Table
from latehits.warehouses.bigquery import ledger_tables
from latehits.warehouses.bigquery.ledger_tables import TYPES, key_of
from latehits.warehouses.bigquery.session import Session

# Keeps an entry far below the 100 MB that a row may hold.
_ROWS_IN_AN_ENTRY = 10_000
_KINDS = {name: kind for kind, name in TYPES.items()}
_OF_A_SWAP = ("table", "draft", "view_sql", "grants", "revokes", "description", "columns")


@dataclass(frozen=True)
class Journal:
    """As it stood when it was first looked at."""

    session: Session
    pipeline: str

    @cached_property
    def changes(self) -> list[LedgerChange]:
        return list(_changes_in([each for each in self._entries if "name" in each]))

    @property
    def swaps(self) -> list[Swap]:
        return [
            Swap(**each | {name: Place(*each[name]) for name in ("table", "draft") if each[name]})
            for each in self._entries
            if "table" in each
        ]

    @property
    def is_applied(self) -> bool:
        return not self._rows

    def read(self, table: Table) -> list[Row]:
        # The note first: it is cleared only once the table has its rows.
        changes = [each for each in self.changes if each.table.name == table.name]
        session = self.session
        find = ledger_tables.place_of if table.is_private else ledger_tables.home_of
        stored = session.rows(place) if (place := find(session, table)) else []
        rows = {key_of(table, row): row for row in stored if row["pipeline"] == self.pipeline}
        for change in changes:
            for row in change.deleted:
                rows.pop(key_of(table, row), None)
            rows |= {key_of(table, row): row for row in change.written}
        return list(rows.values())

    @contextmanager
    def noting(
        self, number: int, changes: Sequence[LedgerChange], swaps: Sequence[Swap]
    ) -> Iterator[tuple[str, list[str], list[Any]]]:
        """A query of what is not applied, the statements that note these, and their parameters.

        One row with no entry always stays. Removing it makes two commits that overlap conflict.
        """
        entries = [part for each in changes for part in _entries_of(each)]
        entries += [{name: getattr(each, name) for name in _OF_A_SWAP} for each in swaps]
        texts = [None, *(json.dumps(each, default=str) for each in entries)]
        rows = [{"number": number, "position": n, "entry": text} for n, text in enumerate(texts)]
        name = ledger_tables.created(self.session, self._table)
        with ledger_tables.as_source(self.session, self._table, rows) as (source, parameters):
            statements = [f"truncate table {name}", f"insert into {name} select * from {source}"]
            yield f"select 1 from {name} where position > 0", statements, parameters

    def clear(self) -> None:
        """By its number, which spares a later commit's note."""
        name = self.session.quoted(ledger_tables.home_of(self.session, self._table))
        sql = f"delete from {name} where number = {self._rows[0]['number']} and position > 0"
        self.session.query(sql, model="ledger", action=f"write to {name}")

    @property
    def _table(self) -> Table:
        columns: dict[str, type] = {"number": int, "position": int, "entry": str}
        return Table(f"ops_commit_{self.pipeline}", columns, ["position"])

    @cached_property
    def _rows(self) -> list[Row]:
        place = ledger_tables.home_of(self.session, self._table)
        rows = self.session.rows(place, ledger_tables.schema_of(self._table))
        return sorted((row for row in rows if row["position"]), key=lambda row: row["position"])

    @cached_property
    def _entries(self) -> list[Row]:
        return [json.loads(row["entry"]) for row in self._rows]


def _entries_of(change: LedgerChange) -> Iterator[Row]:
    table = change.table
    columns = {name: TYPES[kind] for name, kind in table.columns.items()}
    for side, rows in [("deleted", change.deleted), ("written", change.written)]:
        for first in range(0, len(rows), _ROWS_IN_AN_ENTRY):
            some = rows[first : first + _ROWS_IN_AN_ENTRY]
            yield {"name": table.name, "columns": columns, "key": table.key, side: some}


def _changes_in(entries: Sequence[Row]) -> Iterator[LedgerChange]:
    for name, group in groupby(entries, lambda each: each["name"]):
        own = list(group)
        columns = {column: _KINDS[kind] for column, kind in own[0]["columns"].items()}
        written, deleted = (
            [_typed(row, columns) for each in own for row in each.get(side, ())]
            for side in ("written", "deleted")
        )
        yield LedgerChange(Table(name, columns, own[0]["key"]), written, deleted)


def _typed(row: Row, columns: Mapping[str, Any]) -> Row:
    dated = (name for name in row if row[name] and issubclass(columns[name], date))
    return row | {name: columns[name].fromisoformat(row[name]) for name in dated}
