"""The ledger's tables: read free of charge, and written by one MERGE each time."""

import io
import json
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from typing import Any

import tenacity
from google.cloud import bigquery

from latehits.warehouses.base import LedgerChange, Row, Table
from latehits.warehouses.bigquery.session import Session, quoted

_TYPES = {str: "STRING", int: "INT64", bool: "BOOL", date: "DATE", datetime: "TIMESTAMP"}
_MOST_CLUSTER_COLUMNS = 4
_IS_DELETED = "is_deleted"
# A request may hold 10 MB, and parameters take a few times the room of plain JSON.
_MOST_PARAMETER_BYTES = 2**20


def read(session: Session, table: Table, pipeline: str) -> list[Row]:
    found = session.find_own_table(table.name)
    if not found:
        return []
    with session.doing(f"read {found.reference}"):
        rows = session.client.list_rows(found, **session.bounds)
        return [dict(row) for row in rows if row["pipeline"] == pipeline]


# Both pipelines write the same tables, and BigQuery aborts one of two writes that overlap.
retried_on_conflict = tenacity.retry(
    retry=tenacity.retry_if_exception_message(match="(?s).*due to concurrent update"),
    wait=tenacity.wait_random_exponential(max=10),
    stop=tenacity.stop_after_attempt(6),
    reraise=True,
)


@retried_on_conflict
def upsert(session: Session, table: Table, rows: Sequence[Row]) -> None:
    with merging(session, LedgerChange(table, rows)) as (merge, parameters):
        action = f"write to {session.dataset}.{table.name}"
        session.query(merge, model="ledger", action=action, parameters=parameters)


def created(session: Session, table: Table) -> str:
    """The table's full name, once it exists."""
    if not session.find_own_table(table.name):
        new = bigquery.Table(session.dataset.table(table.name), _schema(table))
        new.clustering_fields = list(table.key[:_MOST_CLUSTER_COLUMNS])
        session.create_own_table(new)
    return _full_name(session, table.name)


@contextmanager
def merging(session: Session, change: LedgerChange) -> Iterator[tuple[str, list[Any]]]:
    """The statement that makes a change, and its parameters."""
    table = change.table
    marked = [row | {_IS_DELETED: True} for row in change.deleted]
    marked += [row | {_IS_DELETED: False} for row in change.written]
    rows = list({tuple(row[name] for name in table.key): row for row in marked}.values())
    same_key = " and ".join(f"kept.`{name}` = given.`{name}`" for name in table.key)
    names = [f"`{name}`" for name in table.columns]
    target = created(session, table)
    given = replace(table, columns={**table.columns, _IS_DELETED: bool})
    with _as_source(session, given, rows) as (source, parameters):
        yield (
            f"merge {target} as kept using (select * from {source}) as given on {same_key}"
            f" when matched and given.{_IS_DELETED} then delete"
            f" when matched then update set {', '.join(f'{n} = given.{n}' for n in names)}"
            f" when not matched and not given.{_IS_DELETED} then insert ({', '.join(names)})"
            f" values ({', '.join(f'given.{n}' for n in names)})",
            parameters,
        )


@contextmanager
def _as_source(
    session: Session, table: Table, rows: Sequence[Row]
) -> Iterator[tuple[str, list[Any]]]:
    """The rows as a parameter or, if they are too many for one request, as a passing table."""
    lines = "\n".join(json.dumps(row, default=str) for row in rows).encode()
    if len(lines) <= _MOST_PARAMETER_BYTES:
        structs = [_struct(table, row) for row in rows]
        yield (
            f"unnest(@{table.name})",
            [bigquery.ArrayQueryParameter(table.name, "STRUCT", structs)],
        )
        return

    name = f"{table.name}_upload_{uuid.uuid4().hex}"
    upload = bigquery.Table(session.dataset.table(name), _schema(table))
    upload.expires = datetime.now(UTC) + timedelta(days=1)  # In case this process is killed.
    session.create_own_table(upload)
    config = bigquery.LoadJobConfig(
        schema=upload.schema,
        source_format=bigquery.SourceFormat.NEWLINE_DELIMITED_JSON,
        **session.job_options("ledger"),
    )
    with session.doing(f"upload rows for {session.dataset}.{table.name}"):
        try:
            session.client.load_table_from_file(
                io.BytesIO(lines), upload, job_config=config
            ).result()
            yield _full_name(session, name), []
        finally:
            session.client.delete_table(upload, not_found_ok=True, **session.bounds)


def _struct(table: Table, row: Row) -> bigquery.StructQueryParameter:
    cells = (
        bigquery.ScalarQueryParameter(name, _TYPES[kind], row[name])
        for name, kind in table.columns.items()
    )
    return bigquery.StructQueryParameter(None, *cells)


def _schema(table: Table) -> list[bigquery.SchemaField]:
    return [bigquery.SchemaField(name, _TYPES[kind]) for name, kind in table.columns.items()]


def _full_name(session: Session, name: str) -> str:
    return quoted(session.settings.project, session.dataset.dataset_id, name)
