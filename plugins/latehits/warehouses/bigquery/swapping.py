"""One table's part in a publishing. It is altered in place, so its policies and grants stay."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property

from google.api_core.exceptions import Forbidden
from google.cloud.bigquery import SchemaField, Table, TimePartitioning

from latehits.errors import LatehitsError
from latehits.plan.graph import Place
from latehits.warehouses.base import Overtaken, Swap, on_dates
from latehits.warehouses.bigquery.names import literal, quoted
from latehits.warehouses.bigquery.session import Session

_LONGEST_DESCRIPTION, _LONGEST_COLUMN_DESCRIPTION = 16_384, 1_024


class Swapping:
    def __init__(self, session: Session, swap: Swap) -> None:
        self.session, self.swap, self.name = session, swap, session.quoted(swap.table)
        self.stored = session.find(swap.table)
        self.was_view = bool(self.stored and self.stored.table_type == "VIEW")

    @cached_property
    def waits(self) -> bool:
        """Whether it takes DDL that readers would notice, which `finish` then does."""
        return bool(self.swap.view_sql or (self.swap.draft and self.was_view) or self._retyped)

    def prepare(self, keep_until: datetime) -> list[str]:
        """Does what the API can, and returns the statements for the rest."""
        session, swap, stored = self.session, self.swap, self.stored
        if self._retyped and stored and is_protected(session, stored, swap.grants, swap.revokes):
            raise LatehitsError(
                f"In {self.name}, {', '.join(self._retyped)} would change in type. BigQuery can do"
                " that only by replacing the table, which would lose its policies and grants."
                " Give the column a new name, or drop the table, and run again."
            )
        session.datasets.make_ready(swap.table.schema)
        statements = list(self._keeping(keep_until))
        if stored and not self.waits:
            known = {each.name.lower() for each in stored.schema}
            new = [_optional(each) for each in self._columns if each.name.lower() not in known]
            session.alter(stored, schema=[*stored.schema, *new], expires=None)
        elif swap.draft and not self.waits:
            stored = session.create(self._like_draft())
        # Early, so that a missing role fails the publishing while readers have the old rows.
        return [*statements, *self._granting()] if stored else statements

    def replacing(self) -> Iterator[str]:
        """A column that the draft lacks stays, and is null on these dates."""
        swap = self.swap
        if self.waits or self.was_view or (swap.date_column and not swap.dates):
            return
        rows = on_dates(swap.date_column, swap.dates) if swap.date_column else "true"
        if self.stored:  # Truncating is free, and so may deleting whole partitions be.
            deleting = f"delete from {self.name} where {rows}"
            yield deleting if swap.date_column else f"truncate table {self.name}"
        if swap.draft:
            names = ", ".join(quoted(each.name) for each in self._columns)
            draft = self.session.quoted(swap.draft)
            yield f"insert into {self.name} ({names}) select {names} from {draft} where {rows}"

    def finish(self) -> None:
        session, swap, statements = self.session, self.swap, []
        if self.stored and self.was_view and swap.view_sql:
            session.alter(self.stored, view_query=swap.view_sql, expires=None)
        elif swap.view_sql:
            session.drop(swap.table)
            session.create(self._view(swap.table, swap.view_sql))
        elif swap.draft:
            if self.stored and (self.was_view or _layout(self.stored) != _layout(self._draft)):
                session.drop(swap.table)
            # A copy would inherit the expiry of kept rows.
            statements.append(
                f"create or replace table {self.name} copy {session.quoted(swap.draft)}"
                " options (expiration_timestamp = null)"
            )
        self.was_view = bool(swap.view_sql)
        if statements := [*statements, *self._granting()]:
            session.query(";\n".join(statements), model="publish", action=f"publish {self.name}")
        self.describe()

    def describe(self) -> None:
        swap = self.swap
        if (swap.description or swap.columns) and (table := self.session.find(swap.table)):
            self.session.alter(
                table,
                description=swap.description[:_LONGEST_DESCRIPTION] or table.description,
                schema=[_described(each, swap.columns.get(each.name)) for each in table.schema],
            )

    @cached_property
    def _draft(self) -> Table:
        if not (self.swap.draft and (draft := self.session.find(self.swap.draft))):
            raise Overtaken  # The run that did has dropped it.
        return draft

    @property
    def _columns(self) -> list[SchemaField]:
        return list(self._draft.schema) if self.swap.draft else []

    @cached_property
    def _retyped(self) -> list[str]:
        """dbt has refused the same of a dated table."""
        if self.swap.date_column or self.swap.view_sql or self.was_view or not self.stored:
            return []
        types = {each.name.lower(): _type_of(each) for each in self._columns}
        return [
            each.name
            for each in self.stored.schema
            if types.get(each.name.lower(), _type_of(each)) != _type_of(each)
        ]

    def _keeping(self, until: datetime) -> Iterator[str]:
        """A clone is free until the table comes to differ from it. One serves a whole run."""
        stored, place = self.stored, self.swap.keep_in
        if stored and place and not self.was_view:
            yield (
                f"create table if not exists {self.session.quoted(place)} clone {self.name}"
                f" options (expiration_timestamp = timestamp '{until:%Y-%m-%d %H:%M:%S} UTC')"
            )
        elif stored and place:
            kept = self._view(place, stored.view_query)
            kept.expires = until
            with suppress(LatehitsError):  # What it reads may be gone.
                self.session.create(kept)

    def _granting(self) -> Iterator[str]:
        what = f"{'view' if self.was_view else 'table'} {self.name}"
        for verb, to, by_role in [
            ("revoke", "from", self.swap.revokes),
            ("grant", "to", self.swap.grants),
        ]:
            for role in filter(by_role.get, by_role):
                names = ", ".join(map(literal, by_role[role]))
                yield f"{verb} {quoted(role)} on {what} {to} {names}"

    def _view(self, place: Place, sql: str) -> Table:
        view = Table(self.session.reference(place))
        view.view_query = sql
        return view

    def _like_draft(self) -> Table:
        """With none of its expiries."""
        draft, table = self._draft, Table(self.session.reference(self.swap.table), self._columns)
        if by := draft.time_partitioning:
            table.time_partitioning = TimePartitioning(by.type_, by.field)
        table.range_partitioning = draft.range_partitioning
        table.clustering_fields = draft.clustering_fields
        table.description, table.labels = draft.description, draft.labels
        table.encryption_configuration = draft.encryption_configuration
        return table


def is_protected(session: Session, table: Table, *own_grants: Mapping[str, Sequence[str]]) -> bool:
    """Whether it has a policy, or any other grant than these. One that will not say counts."""
    ours = {(role, who) for by_role in own_grants for role in by_role for who in by_role[role]}
    with session.doing(f"look at the policies of {table.reference}"), suppress(Forbidden):
        bindings = session.client.get_iam_policy(table, **session.bounds).bindings
        # Google's client has no method for these.
        by_row = session.client._call_api(
            session.bounds["retry"], method="GET", path=f"{table.path}/rowAccessPolicies"
        )
        granted = {(each["role"], who) for each in bindings for who in each["members"]}
        return bool(granted - ours or by_row.get("rowAccessPolicies") or _tags(table.schema))
    return True


def _described(column: SchemaField, text: str | None) -> SchemaField:
    """Whatever else it has, such as a policy tag, stays."""
    described = {"description": text[:_LONGEST_COLUMN_DESCRIPTION]} if text else {}
    return SchemaField.from_api_repr(column.to_api_repr() | described)


def _optional(column: SchemaField) -> SchemaField:
    relaxed = {"mode": "NULLABLE"} if column.mode == "REQUIRED" else {}
    return SchemaField.from_api_repr(column.to_api_repr() | relaxed)


def _type_of(column: SchemaField) -> object:
    members = [(each.name.lower(), _type_of(each)) for each in column.fields]
    return column.field_type, column.mode == "REPEATED", members


def _tags(columns: Iterable[SchemaField]) -> bool:
    return any((c.policy_tags and c.policy_tags.names) or _tags(c.fields) for c in columns)


def _layout(table: Table) -> object:
    return table.time_partitioning, table.range_partitioning, table.clustering_fields
