"""The `Warehouse` protocol on BigQuery. Google's client is imported at the first call to it."""

import json
import logging
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from latehits.errors import LatehitsError
from latehits.plan.graph import Place
from latehits.settings.engines import BigQuerySettings
from latehits.warehouses.base import Publication, Row, Table
from latehits.warehouses.bigquery.identity import Identity, SettingsIdentity

if TYPE_CHECKING:
    from latehits.warehouses.bigquery.lease import TableLease
    from latehits.warehouses.bigquery.session import Session

log = logging.getLogger("latehits")


class BigQueryWarehouse:
    # A statement may name 1,000 tables and be 1 MB long.
    most_shards = 200
    renames_drafts = False

    def __init__(
        self,
        settings: BigQuerySettings,
        identity: Identity | None = None,
        separates_ops: bool = False,
    ) -> None:
        self.settings = settings
        self.separates_ops = separates_ops
        self.identity = identity or SettingsIdentity(settings)
        self.labels = {"app": "latehits"} | dict.fromkeys(
            ["pipeline", "run", "operation"], "manual"
        )
        self._lease: TableLease | None = None

    @property
    def name(self) -> str:
        return f"{self.settings.project}.{self.settings.dataset}"

    @cached_property
    def session(self) -> "Session":
        from latehits.warehouses.bigquery.session import Session

        return Session(self.settings, self.identity, self.labels, self.separates_ops)

    def read(self, table: Table, pipeline: str) -> list[Row]:
        from latehits.warehouses.bigquery import ledger_tables

        return ledger_tables.read(self.session, table, pipeline)

    def upsert(self, table: Table, rows: Sequence[Row]) -> None:
        from latehits.warehouses.bigquery import ledger_tables

        if self._lease:
            self._lease.check()
        if rows:
            ledger_tables.upsert(self.session, table, rows)

    def query(self, sql: str, lists: Mapping[str, Sequence[str]] | None = None) -> list[Row]:
        from google.cloud.bigquery import ArrayQueryParameter

        values = [ArrayQueryParameter(n, "STRING", items) for n, items in (lists or {}).items()]
        tables = [f"{name} as (select item from unnest(@{name}) as item)" for name in lists or ()]
        sql = f"with {', '.join(tables)} {sql}" if tables else sql
        action = f"query {self.name}"
        return self.session.query(sql, model="ledger", action=action, parameters=values)

    @property
    def database(self) -> str:
        return self.settings.project

    def quoted(self, place: Place) -> str:
        from latehits.warehouses.bigquery.session import quoted

        return quoted(self.database, *place)

    def identifier(self, name: str) -> str:
        return "`" + self.literal(name)[1:-1].replace("`", "\\`") + "`"

    def literal(self, text: str) -> str:
        return json.dumps(text, ensure_ascii=False)

    def tables(self, schemas: Collection[str]) -> dict[Place, bool]:
        return {p: is_view for each in schemas for p, is_view in self.session.tables(each).items()}

    def columns(self, place: Place) -> list[str]:
        table = self.session.find_table(self.database, *place)
        return [each.name for each in table.schema] if table else []

    def columns_of(self, name: str) -> list[str]:
        table = self.session.find_table(*[self.database, *name.rsplit(".", 2)][-3:])
        return [each.name for each in table.schema] if table else []

    def row_hash(self, columns: Sequence[str | None]) -> str:
        values = (f"`{each}`" if each else "null" for each in columns)
        fields = ", ".join(f"{value} as c{number}" for number, value in enumerate(values))
        return f"farm_fingerprint(to_json_string(struct({fields})))"

    def work_schema(self) -> str:
        return self.session.work_dataset()

    def publish(self, publication: Publication) -> None:
        from latehits.warehouses.bigquery.publishing import publish

        if self._lease:
            self._lease.check()
        publish(self.session, publication)

    def drop(self, places: Collection[Place]) -> None:
        if self._lease:
            self._lease.check()  # They may be its successor's drafts.
        for place in places:
            self.session.drop(place)

    def share(self, *, only_first: bool = False) -> None:
        """No build locks a reader out."""

    def kept_open(self) -> AbstractContextManager[None]:
        return nullcontext()

    def let_go(self) -> None:
        """Nothing is held open."""

    def for_readers(self) -> "BigQueryWarehouse":
        return self

    def lease(self, pipeline: str) -> "TableLease":
        from latehits.warehouses.bigquery.lease import TableLease

        self._lease = TableLease(self.session, pipeline)
        return self._lease

    def label_jobs(self, labels: Mapping[str, str]) -> None:
        self.labels.update(labels)

    def cancel_jobs(self, labels: Mapping[str, str]) -> None:
        """Only this writer's: if it has lost the lease, a retry may be using the same labels."""
        try:
            self.session.cancel_jobs({**self.labels, **labels})
        except BaseException:
            if self._lease:
                self._lease.leave_jobs_to_next_holder()
            raise

    def bytes_billed(self, since: datetime) -> int | None:
        try:
            return self.session.bytes_billed(since)
        except LatehitsError as error:  # No reason to fail a build that is done.
            log.warning("The bytes billed will be understated. %s", error)
            return None

    def billable_sizes(self, places: Collection[Place]) -> dict[Place, int]:
        found = {place: self.session.find_table(self.database, *place) for place in places}
        return {place: table.num_bytes or 0 for place, table in found.items() if table}

    def price_usd(self, scanned_bytes: int) -> float:
        return scanned_bytes / 2**40 * self.settings.usd_per_tib

    def dbt_target(self) -> dict[str, str]:
        return {
            "LATEHITS_DBT_TARGET": "bigquery",
            "LATEHITS_DBT_PROJECT": self.settings.project,
            "LATEHITS_DBT_DATASET": self.settings.dataset,
        }

    def dbt_credentials(self) -> dict[str, str]:
        # The manifest does not depend on these, so changing one needs no compile.
        return {
            "LATEHITS_DBT_LOCATION": self.settings.location,
            "LATEHITS_DBT_MAXIMUM_BYTES_BILLED": str(self.settings.maximum_bytes_billed or 0),
            "LATEHITS_DBT_JOB_TIMEOUT_SECONDS": str(self.settings.job_timeout_seconds),
            "LATEHITS_DBT_WRITER": self.labels.get("writer", ""),
            **self.identity.dbt_credentials(),
        }
