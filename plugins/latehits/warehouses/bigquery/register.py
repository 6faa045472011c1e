"""A small JSON value that processes with no shared disk can swap atomically.

It is the description of an empty table, changed only if the table's etag is still the one that was
read. Reads and writes are free, but BigQuery allows a table five changes in ten seconds.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from google.api_core.exceptions import NotFound, PreconditionFailed
from google.cloud import bigquery

from latehits.errors import LatehitsError
from latehits.plan.graph import Place
from latehits.warehouses.bigquery.session import Session

Value = dict[str, Any]


@dataclass(frozen=True)
class Register:
    session: Session
    place: Place

    def read(self) -> Value:
        return self._value(self.session.find(self.place))

    def update(self, change: Callable[[Value], Value]) -> Value:
        """Apply `change` to the latest value, as often as it takes, and return the result."""
        session = self.session
        while True:
            table = session.find(self.place)
            before = self._value(table)
            after = change(before)
            if after == before:
                return after
            if not table:
                session.create(bigquery.Table(session.reference(self.place)))
                continue
            table.description = json.dumps(after)
            with session.doing(f"update {table.reference}"):
                try:
                    session.client.update_table(table, ["description"], **session.bounds)
                except (PreconditionFailed, NotFound):
                    continue
            return after

    def _value(self, table: bigquery.Table | None) -> Value:
        try:
            return dict(json.loads((table and table.description) or "{}"))
        except (ValueError, TypeError):
            raise LatehitsError(
                f"The description of {'.'.join(self.place)} was edited, and latehits"
                " keeps its lock there. Drop that table while nothing runs."
            ) from None
