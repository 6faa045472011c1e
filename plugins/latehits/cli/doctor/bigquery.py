"""The checks of BigQuery. They use metadata calls and dry runs only, which are free."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal

from latehits.cli.doctor.byte_limit import byte_limit
from latehits.cli.doctor.finding import Finding, check, holdings
from latehits.errors import LatehitsError
from latehits.pipeline import Pipeline
from latehits.shards import Shard, Source
from latehits.sources.bigquery import ShardTables, TablePartitions
from latehits.warehouses.bigquery import BigQueryWarehouse
from latehits.warehouses.bigquery.names import quoted

if TYPE_CHECKING:
    from google.cloud.bigquery import SchemaField

_PATIENCE_SECONDS = 15
# The API still uses the names of legacy SQL.
_TYPES = {"INTEGER": "INT64", "FLOAT": "FLOAT64", "BOOLEAN": "BOOL"}


@dataclass(frozen=True)
class BigQueryEngine:
    warehouse: BigQueryWarehouse

    name: ClassVar[Literal["BigQuery"]] = "BigQuery"

    def sign_in(self) -> Generator[Finding, None, bool]:
        """Returns whether anything else can be checked."""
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
        job = self.warehouse.session.dry_run(sql, model=model, action=f"dry-run {model}")
        nulls = (f"cast(null as {_type_of(c)}) as {quoted(c.name)}" for c in job.schema or ())
        return f"select {', '.join(nulls)}"

    def look_ahead(self, pipeline: Pipeline) -> Iterator[Finding]:
        yield from check(f"{pipeline.name} tables", partial(self._published_tables, pipeline))
        yield from check(f"{pipeline.name} cost", partial(byte_limit, pipeline, self.warehouse))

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
        settings = self.warehouse.settings
        names = dict.fromkeys([settings.dataset, settings.ops_dataset, self.warehouse.work_schema])
        return " ".join(map(self._look_at_dataset, names))

    def _look_at_dataset(self, dataset_id: str) -> str:
        session, settings = self.warehouse.session, self.warehouse.settings
        name, own = f"{settings.project}.{dataset_id}", quoted(settings.project, dataset_id)
        if not (dataset := session.find_dataset(settings.project, dataset_id)):
            session.dry_run(f"create schema {own}", model="none", action=f"create {name}")
            return f"The first run will create {name} in {settings.location}."
        session.datasets.refuse_expiry(dataset)
        probe = f"create table {own}.`ops_doctor` (probe int64)"
        session.dry_run(probe, model="none", action=f"create tables in {name}")
        self._require(dataset_id, ["getData", "updateData", "update", "delete"], "dataEditor")
        closing = " The next run closes it to the project's viewers, if it owns it."
        return f"{name} can be written.{closing * session.datasets.is_open(dataset)}"

    def _published_tables(self, pipeline: Pipeline) -> str:
        session, models = self.warehouse.session, pipeline.graph.models.values()
        for dataset in {each.schema for each in models if each.grants}:
            self._require(dataset, ["setIamPolicy"], "dataOwner")
        stored = self.warehouse.tables({each.schema for each in models})
        for place in (each.place for each in models if stored.get(each.place) is False):
            # As a write does, this call needs a row access policy that hides no row.
            with session.doing(f"see every row of {session.reference(place)}"):
                list(session.client.list_rows(session.reference(place), max_results=1))
        return (
            "No row is hidden from this identity. A table with a row access policy also needs"
            " roles/bigquery.dataOwner, on its dataset and on the one for drafts."
        )

    def _require(self, dataset: str, verbs: Sequence[str], role: str) -> None:
        """Permissions can be tested only on a table, so any one stands for the dataset."""
        session, wanted = self.warehouse.session, [f"bigquery.tables.{verb}" for verb in verbs]
        for table in map(session.reference, list(session.tables(dataset))[:1]):
            with session.doing(f"test the permissions on {table}"):
                held = session.client.test_iam_permissions(table, wanted, **session.bounds)
            if missing := [each for each in wanted if each not in held.get("permissions", [])]:
                raise LatehitsError(
                    f"Missing on {table.project}.{dataset}: {', '.join(missing)}."
                    f" Grant roles/bigquery.{role} on the dataset."
                )

    def _require_dataset(self, project: str, dataset: str, setting: str) -> None:
        if not self.warehouse.session.find_dataset(project, dataset):
            raise LatehitsError(
                f"The dataset {project}.{dataset} does not exist. Check {setting} and its project."
            )


def _type_of(column: "SchemaField") -> str:
    own = _TYPES.get(column.field_type, column.field_type)
    if column.fields:
        own = f"struct<{', '.join(f'{quoted(c.name)} {_type_of(c)}' for c in column.fields)}>"
    return f"array<{own}>" if column.mode == "REPEATED" else str(own)
