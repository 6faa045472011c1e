"""Publishes drafts and their ledger rows in one transaction."""

import logging
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from typing import Any

from google.cloud import bigquery

from latehits.errors import LatehitsError
from latehits.plan.graph import Place
from latehits.warehouses.base import Overtaken, Publication, Swap, on_dates
from latehits.warehouses.bigquery import ledger_tables
from latehits.warehouses.bigquery.session import Session, quoted

log = logging.getLogger("latehits")
_LONGEST_DESCRIPTION, _LONGEST_COLUMN_DESCRIPTION = 16_384, 1_024
_OVERTAKEN = "latehits: overtaken"


def publish(session: Session, publication: Publication) -> None:
    """A transaction takes no DDL, so tables, columns and views are made ready first."""
    swaps = [_Swapping(session, each) for each in publication.swaps]
    keep_until = datetime.now(UTC) + timedelta(days=publication.keep_days)
    if keeping := [statement for each in swaps for statement in each.keeping(keep_until)]:
        session.query(";\n".join(keeping), model="publish", action="keep the rows to be replaced")
    if preparing := [statement for each in swaps for statement in each.prepare()]:
        session.query(";\n".join(preparing), model="publish", action="prepare the tables")
    try:
        _commit(session, publication, [s for each in swaps for s in each.replacing()])
    except LatehitsError as error:
        if _OVERTAKEN in str(error):
            raise Overtaken from None
        raise
    for each in swaps:
        try:
            each.describe()
        except LatehitsError as error:  # The rows are published, and the next run tries again.
            log.warning("%s", error)


@ledger_tables.retried_on_conflict
def _commit(session: Session, publication: Publication, replacing: list[str]) -> None:
    numbered_in = ledger_tables.created(session, publication.numbered_in)
    statements = [
        "begin transaction",
        f"assert not exists (select 1 from {numbered_in} where pipeline = @pipeline"
        f" and number >= {publication.number}) as '{_OVERTAKEN}'",
        *replacing,
    ]
    parameters: list[Any] = [
        bigquery.ScalarQueryParameter("pipeline", "STRING", publication.pipeline)
    ]
    with ExitStack() as uploads:
        for change in publication.ledger:
            merge, own = uploads.enter_context(ledger_tables.merging(session, change))
            statements.append(merge)
            parameters += own
        session.query(
            ";\n".join([*statements, "commit transaction"]),
            model="publish",
            action=f"publish to {session.settings.project}.{session.settings.dataset}",
            parameters=parameters,
        )


class _Swapping:
    def __init__(self, session: Session, swap: Swap) -> None:
        self.session, self.swap = session, swap
        self.name = self._quoted(swap.table)
        self.stored = self._find(swap.table)
        self.draft = self._find(swap.draft) if swap.draft else None
        if swap.draft and not self.draft:
            raise Overtaken  # The run that did has dropped it.
        self._is_copied = False

    def keeping(self, until: datetime) -> list[str]:
        """A clone is free until the table comes to differ from it. One serves a whole run."""
        if not (self.swap.keep_in and self.stored and self.stored.table_type == "TABLE"):
            return []
        return [
            f"create table if not exists {self._quoted(self.swap.keep_in)} clone {self.name}"
            f" options (expiration_timestamp = timestamp '{until:%Y-%m-%d %H:%M:%S} UTC')"
        ]

    def prepare(self) -> list[str]:
        """Does what the API can, and returns the statements for the rest."""
        swap, draft = self.swap, self.draft
        statements = []
        if self.stored and (self.stored.table_type == "VIEW") != bool(swap.view_sql):
            self.session.drop(swap.table)
            self.stored = None
        if swap.view_sql:
            statements.append(f"create or replace view {self.name} as {swap.view_sql}\n")
        elif draft and swap.draft and self._is_reshaped(draft):
            self._is_copied = True
            statements.append(
                f"create or replace table {self.name} copy {self._quoted(swap.draft)}"
            )
        elif draft and self.stored:
            self._add_columns(self.stored, draft)
        elif draft:
            self._create_like(draft)
        kind = "view" if swap.view_sql else "table"
        for role, grantees in swap.grants.items():
            if grantees:
                names = ", ".join(f'"{each}"' for each in grantees)
                statements.append(f"grant `{role}` on {kind} {self.name} to {names}")
        return statements

    def replacing(self) -> list[str]:
        swap = self.swap
        if swap.view_sql or self._is_copied or (swap.date_column and not swap.dates):
            return []

        def on_its_dates(alias: str) -> str:
            return (
                on_dates(f"{alias}.{swap.date_column}", swap.dates) if swap.date_column else "true"
            )

        if not (swap.draft and self.draft):
            return [f"delete from {self.name} as kept where {on_its_dates('kept')}"] * bool(
                self.stored
            )
        names = ", ".join(quoted(each.name) for each in self.draft.schema)
        rows = (
            f"select {names} from {self._quoted(swap.draft)} as draft where {on_its_dates('draft')}"
        )
        inserting = f"insert into {self.name} ({names}) {rows}"
        if not self.stored:
            return [inserting]
        if not swap.date_column:  # Truncating is free. A MERGE would pay for the old rows too.
            return [f"truncate table {self.name}", inserting]
        return [
            f"merge {self.name} as kept using ({rows}) as given on false"
            f" when not matched by source and {on_its_dates('kept')} then delete"
            f" when not matched then insert ({names}) values ({names})"
        ]

    def describe(self) -> None:
        """Writes only what differs, which is usually nothing."""
        swap = self.swap
        table = self._find(swap.table) if swap.description or swap.columns else None
        if not table:
            return
        before = table.description, list(table.schema)
        table.description = swap.description[:_LONGEST_DESCRIPTION] or table.description
        table.schema = [_described(each, swap.columns.get(each.name)) for each in table.schema]
        if (table.description, list(table.schema)) != before:
            with self.session.doing(f"describe {table.reference}"):
                changed = ["description", "schema"]
                self.session.client.update_table(table, changed, **self.session.bounds)

    def _is_reshaped(self, draft: bigquery.Table) -> bool:
        """A whole table that loses a column, or changes its type, can only be replaced."""
        if self.swap.date_column or not self.stored:
            return False
        return not _typed(self.stored.schema) <= _typed(draft.schema)

    def _add_columns(self, stored: bigquery.Table, draft: bigquery.Table) -> None:
        known = {each.name for each in stored.schema}
        if new := [each for each in draft.schema if each.name not in known]:
            stored.schema = [*stored.schema, *new]
            with self.session.doing(f"add columns to {stored.reference}"):
                self.session.client.update_table(stored, ["schema"], **self.session.bounds)

    def _create_like(self, draft: bigquery.Table) -> None:
        table = bigquery.Table(self.session.reference(self.swap.table), draft.schema)
        table.time_partitioning = draft.time_partitioning
        table.range_partitioning = draft.range_partitioning
        table.clustering_fields = draft.clustering_fields
        table.description, table.labels = draft.description, draft.labels
        table.encryption_configuration = draft.encryption_configuration
        self.session.create_own_table(table)

    def _find(self, place: Place) -> bigquery.Table | None:
        return self.session.find_table(self.session.settings.project, *place)

    def _quoted(self, place: Place) -> str:
        return quoted(self.session.settings.project, *place)


def _described(column: bigquery.SchemaField, text: str | None) -> bigquery.SchemaField:
    """Whatever else it has, such as a policy tag, stays."""
    described = {"description": text[:_LONGEST_COLUMN_DESCRIPTION]} if text else {}
    return bigquery.SchemaField.from_api_repr(column.to_api_repr() | described)


def _typed(fields: list[bigquery.SchemaField]) -> set[tuple[object, ...]]:
    return {
        (each.name, each.field_type, each.mode == "REPEATED", frozenset(_typed(list(each.fields))))
        for each in fields
    }
