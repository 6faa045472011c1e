"""The checks of BigQuery. They use metadata calls and dry runs only, which are free."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from google.api_core.exceptions import NotFound
from google.cloud.bigquery import SchemaField

from latehits.cli.checkup.byte_limit import byte_limit
from latehits.cli.checkup.engine import holdings
from latehits.cli.checkup.finding import Finding, check
from latehits.errors import LatehitsError
from latehits.pipeline import Pipeline
from latehits.shards import Shard, Source
from latehits.sources.bigquery import ShardTables, TablePartitions
from latehits.warehouses.bigquery import BigQueryWarehouse
from latehits.warehouses.bigquery.session import quoted

_PATIENCE_SECONDS = 15
_ON_TABLES = [f"bigquery.tables.{verb}" for verb in ("getData", "updateData", "update", "delete")]
# The API still uses the names of legacy SQL.
_TYPES = {"INTEGER": "INT64", "FLOAT": "FLOAT64", "BOOLEAN": "BOOL"}


class _MayNotCreate(LatehitsError):
    pass


@dataclass(frozen=True)
class BigQueryEngine:
    warehouse: BigQueryWarehouse

    name = "BigQuery"

    def sign_in(self) -> Generator[Finding, None, bool]:
        if not (yield from check("credentials", self._credentials)):
            return False
        yield from check("jobs", self._jobs)
        return True

    def look_at(self, source: Source) -> tuple[str, Shard | None]:
        if isinstance(source, ShardTables):
            self._require_dataset(source.project, source.dataset, "bigquery.export_dataset")
            return holdings(source.name, source.free_listing())
        assert isinstance(source, TablePartitions)
        table = source.checked_table()
        self._require_dataset(table.project, table.dataset_id, source.setting)
        day = (table.modified or datetime.now(UTC)).date()
        text = f"{source.name} holds {table.num_rows or 0:,} rows, and last changed on {day}."
        return text, Shard(day, "daily", "", 0, table.table_id)

    def compile_credentials(self, scratch: Path) -> dict[str, str]:
        # A custom model may run a query to compile. With this limit it fails, free of charge.
        return self.warehouse.dbt_credentials() | {"LATEHITS_DBT_MAXIMUM_BYTES_BILLED": "1"}

    def dry_run(self, model: str, sql: str, scratch: Path) -> str:
        job = self.warehouse.session.dry_job(sql, model=model, action=f"dry-run {model}")
        nulls = (f"cast(null as {_type_of(c)}) as {quoted(c.name)}" for c in job.schema or ())
        return f"select {', '.join(nulls)}"

    def look_ahead(self, pipeline: Pipeline) -> Iterator[Finding]:
        yield from check(f"{pipeline.name} cost", partial(byte_limit, pipeline, self.warehouse))

    def look_at_work_schema(self) -> Iterator[Finding]:
        """A run makes do without one that it may not see or create, and fails on a faulty one."""
        session, settings = self.warehouse.session, self.warehouse.settings
        name = f"{settings.project}.{settings.work_dataset_name}"
        try:
            with session.doing(f"look at {name}"), suppress(NotFound):
                session.client.get_dataset(name, **session.bounds)
        except LatehitsError:
            yield self._without_work_schema(name)
            return
        try:
            yield Finding("ok", "work dataset", self._look_at_dataset(settings.work_dataset_name))
        except _MayNotCreate:
            yield self._without_work_schema(name)
        except LatehitsError as error:
            yield Finding("fail", "work dataset", f"{error} Or set bigquery.work_dataset.")

    def _without_work_schema(self, name: str) -> Finding:
        text = (
            f"{name} can be neither seen nor created, so drafts and kept rows will be in"
            f" {self.warehouse.name}, where its readers can see them. To keep them apart, have it"
            " created, with roles/bigquery.dataEditor for this identity."
        )
        return Finding("note", "work dataset", text)

    def _credentials(self) -> str:
        warehouse = self.warehouse
        warehouse.label_jobs({"operation": "doctor"})
        warehouse.session.be_patient_for(_PATIENCE_SECONDS)
        project = warehouse.settings.project
        warehouse.session.dry_run("select 1", model="none", action=f"run a query in {project}")
        return f"Signed in, and allowed to run queries in {project}."

    def _jobs(self) -> str:
        running = self.warehouse.session.running_jobs({"app": "latehits"})
        return f"Allowed to list jobs, to cancel those of a killed run. {len(running)} running."

    def look_at_warehouse(self) -> str:
        return self._look_at_dataset(self.warehouse.settings.dataset)

    def _look_at_dataset(self, dataset_id: str) -> str:
        session, settings = self.warehouse.session, self.warehouse.settings
        name, own = f"{settings.project}.{dataset_id}", quoted(settings.project, dataset_id)
        dataset = session.find_dataset(settings.project, dataset_id)
        if not dataset:
            try:
                session.dry_run(f"create schema {own}", model="none", action=f"create {name}")
            except LatehitsError as error:
                raise _MayNotCreate(str(error)) from None
            return f"The first run will create {name} in {settings.location}."
        # Drafts and kept rows may expire as tables, but an old date's partition would go at once.
        loses_tables = dataset.default_table_expiration_ms and dataset_id == settings.dataset
        if loses_tables or dataset.default_partition_expiration_ms:
            raise LatehitsError(
                f"Tables or partitions in {name} expire by default, which would erase history that"
                f" the ledger counts as built. Run: alter schema {own} set options"
                " (default_table_expiration_days = null, default_partition_expiration_days = null)"
            )
        probe = f"create table {own}.`ops_doctor` (probe int64)"
        session.dry_run(probe, model="none", action=f"create tables in {name}")
        with session.doing(f"list the tables of {name}"):
            for table in session.client.list_tables(dataset, max_results=1, **session.bounds):
                held = session.client.test_iam_permissions(table, _ON_TABLES, **session.bounds)
                if missing := [p for p in _ON_TABLES if p not in held.get("permissions", [])]:
                    raise LatehitsError(
                        f"Missing on {name}: {', '.join(missing)}."
                        " Grant roles/bigquery.dataEditor on the dataset."
                    )
        return f"{name} is in {dataset.location}, and can be written."

    def _require_dataset(self, project: str, dataset: str, setting: str) -> None:
        if not self.warehouse.session.find_dataset(project, dataset):
            raise LatehitsError(
                f"The dataset {project}.{dataset} does not exist. Check {setting} and its project."
            )


def _type_of(column: SchemaField) -> str:
    own = _TYPES.get(column.field_type, column.field_type)
    if column.fields:
        own = f"struct<{', '.join(f'{quoted(c.name)} {_type_of(c)}' for c in column.fields)}>"
    return f"array<{own}>" if column.mode == "REPEATED" else str(own)
