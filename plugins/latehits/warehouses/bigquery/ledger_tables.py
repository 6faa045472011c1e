"""The ledger's tables: read free of charge, and each written by one MERGE."""

import io
import json
import re
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from typing import Any

import tenacity
from google.cloud import bigquery

from latehits.plan.graph import Place
from latehits.warehouses.base import LedgerChange, Row, Table
from latehits.warehouses.bigquery.session import Session

TYPES = {str: "STRING", int: "INT64", bool: "BOOL", date: "DATE", datetime: "TIMESTAMP"}
_MOST_CLUSTER_COLUMNS = 4
_IS_DELETED = "is_deleted"
# A request may hold 10 MB, and parameters take a few times the room of plain JSON.
_MOST_PARAMETER_BYTES = 2**20

# The pipelines share these tables, and BigQuery may refuse one of two changes that overlap.
retried_on_conflict = tenacity.retry(
    retry=tenacity.retry_if_exception_message(match="(?s).*(concurrent update|Precondition check)"),
    wait=tenacity.wait_random_exponential(max=10),
    stop=tenacity.stop_after_attempt(6),
    reraise=True,
)


def home_of(session: Session, table: Table) -> Place:
    dataset = session.settings.ops_dataset if table.is_private else session.ledger_dataset
    return Place(dataset, table.name)


def place_of(session: Session, table: Table) -> Place | None:
    """An earlier format kept private tables beside the marts. Those count until they are moved."""
    beside = [Place(session.settings.dataset, table.name)] if table.is_private else []
    places = [*beside, home_of(session, table)]
    return next((p for p in places if session.has_dataset(p.schema) and session.find(p)), None)


def move(session: Session, private: Table) -> None:
    """A key column that it lacked becomes empty text."""
    old = Place(session.settings.dataset, private.name)
    if session.find(old):
        blank: Row = dict.fromkeys(private.columns) | dict.fromkeys(private.key, "")
        if rows := [blank | row for row in session.rows(old)]:
            write(session, LedgerChange(private, rows))
        session.drop(old)


@retried_on_conflict
def write(session: Session, change: LedgerChange) -> None:
    with merging(session, change) as (merge, parameters):
        action = f"write to {'.'.join(home_of(session, change.table))}"
        session.query(merge, model="ledger", action=action, parameters=parameters)


def created(session: Session, table: Table) -> str:
    """The table's full name, once it has all its columns."""
    place, columns = home_of(session, table), schema_of(table)
    if stored := session.find(place):
        known = {each.name for each in stored.schema}
        new = [each for each in columns if each.name not in known]
        session.alter(stored, schema=[*stored.schema, *new], expires=None)
    else:
        stored = bigquery.Table(session.reference(place), columns)
        stored.clustering_fields = list(table.key[:_MOST_CLUSTER_COLUMNS])
        session.create(stored)
    return session.quoted(place)


@contextmanager
def merging(session: Session, change: LedgerChange) -> Iterator[tuple[str, list[Any]]]:
    """The statement that makes a change, and its parameters."""
    table = change.table
    marked = [row | {_IS_DELETED: True} for row in change.deleted]
    marked += [row | {_IS_DELETED: False} for row in change.written]
    rows = list({key_of(table, row): row for row in marked}.values())
    same_key = " and ".join(f"kept.`{name}` = given.`{name}`" for name in table.key)
    names = [f"`{name}`" for name in table.columns]
    target = created(session, table)
    given = replace(table, columns={**table.columns, _IS_DELETED: bool})
    with as_source(session, given, rows) as (source, parameters):
        yield (
            f"merge {target} as kept using (select * from {source}) as given on {same_key}"
            f" when matched and given.{_IS_DELETED} then delete"
            f" when matched then update set {', '.join(f'{n} = given.{n}' for n in names)}"
            f" when not matched and not given.{_IS_DELETED} then insert ({', '.join(names)})"
            f" values ({', '.join(f'given.{n}' for n in names)})",
            parameters,
        )


@contextmanager
def as_source(
    session: Session, table: Table, rows: Sequence[Row]
) -> Iterator[tuple[str, list[Any]]]:
    """The rows as a parameter or, if they are too many for one request, as a passing table."""
    lines = "\n".join(json.dumps(row, default=str) for row in rows).encode()
    if len(lines) <= _MOST_PARAMETER_BYTES:
        structs = [_struct(table, row) for row in rows]
        name = re.sub(r"\W", "_", table.name)
        yield f"unnest(@{name})", [bigquery.ArrayQueryParameter(name, "STRUCT", structs)]
        return

    place = home_of(session, table)._replace(name=f"{table.name}_upload_{uuid.uuid4().hex}")
    upload = bigquery.Table(session.reference(place), schema_of(table))
    upload.expires = datetime.now(UTC) + timedelta(days=1)  # In case this process is killed.
    session.create(upload)
    config = bigquery.LoadJobConfig(
        schema=upload.schema,
        source_format=bigquery.SourceFormat.NEWLINE_DELIMITED_JSON,
        **session.job_options("ledger"),
    )
    try:
        with session.doing(f"upload rows to {upload.reference}"):
            session.client.load_table_from_file(
                io.BytesIO(lines), upload, job_config=config
            ).result()
        yield session.quoted(place), []
    finally:
        session.drop(place)


def key_of(table: Table, row: Row) -> tuple[Any, ...]:
    return tuple(row.get(name) for name in table.key)


def schema_of(table: Table) -> list[bigquery.SchemaField]:
    return [bigquery.SchemaField(name, TYPES[kind]) for name, kind in table.columns.items()]


def _struct(table: Table, row: Row) -> bigquery.StructQueryParameter:
    cells = (
        bigquery.ScalarQueryParameter(name, TYPES[kind], row.get(name))
        for name, kind in table.columns.items()
    )
    return bigquery.StructQueryParameter(None, *cells)
