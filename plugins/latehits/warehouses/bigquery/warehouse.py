"""BigQuery as the `Warehouse`. Google's client is imported at the first call to it."""

import logging
import re
import uuid
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from latehits.errors import BadInput, LatehitsError
from latehits.plan.graph import Place
from latehits.settings.engines import BigQuerySettings
from latehits.shards import fingerprint_of
from latehits.warehouses.base import Commit, LedgerChange, Lists, Row, Table, Warehouse
from latehits.warehouses.bigquery.identity import Identity, SettingsIdentity
from latehits.warehouses.bigquery.names import WRITER, literal, quoted

if TYPE_CHECKING:
    from latehits.warehouses.bigquery.journal import Journal
    from latehits.warehouses.bigquery.lease import TableLease
    from latehits.warehouses.bigquery.session import Session

log = logging.getLogger("latehits")
# BigQuery allows a transaction 100 tables and a query 1,000. latehits needs a few for itself.
_MOST_WRITTEN, _MOST_READ = 98, 990
_TABLE_NAME = re.compile(r"(?:(.+)\.)?(\w+)\.([^.]+)")
_JSON_TOKEN = r'"(?:[^"\\]|\\.)*":?|-?[0-9][0-9.eE+-]*'


class BigQueryWarehouse(Warehouse):
    # A statement may be 1 MB long.
    most_shards = 200

    def __init__(
        self,
        settings: BigQuerySettings,
        identity: Identity | None = None,
        separates_ops: bool = False,
    ) -> None:
        self.settings, self.separates_ops = settings, separates_ops
        self.identity = identity or SettingsIdentity(settings)
        self.labels = {"app": "latehits"} | dict.fromkeys(
            ["pipeline", "run", "operation"], "manual"
        )
        self._lease: TableLease | None = None

    @cached_property
    def session(self) -> "Session":
        from latehits.warehouses.bigquery.session import Session

        return Session(self.settings, self.identity, self.labels, self.separates_ops)

    @property
    def name(self) -> str:
        return f"{self.settings.project}.{self.settings.dataset}"

    @property
    def database(self) -> str:
        return self.settings.project

    @property
    def work_schema(self) -> str:
        return self.settings.work_dataset or self.settings.ops_dataset

    def identifier(self, name: str) -> str:
        return quoted(name)

    def literal(self, text: str) -> str:
        return literal(text)

    def row_hash(self, columns: Sequence[str | None]) -> str:
        values = (quoted(each) if each else "null" for each in columns)
        fields = ", ".join(f"{value} as c{number}" for number, value in enumerate(values))
        return f"farm_fingerprint(to_json_string(struct({fields})))"

    def values_in(self, row: str) -> str:
        tokens = f"regexp_extract_all(to_json_string({row}), {literal(_JSON_TOKEN)})"
        return (
            f"unnest(array(select json_value(token, '$') from unnest({tokens}) as token"
            " where not ends_with(token, ':'))) as cell"
        )

    # Reading

    def read(self, table: Table, pipeline: str) -> list[Row]:
        return self._journal(pipeline).read(table)

    def place_of(self, table: Table) -> Place | None:
        from latehits.warehouses.bigquery.ledger_tables import place_of

        return place_of(self.session, table)

    def query(self, sql: str, lists: Lists | None = None) -> list[Row]:
        from google.cloud.bigquery import ArrayQueryParameter

        values = [ArrayQueryParameter(n, "STRING", items) for n, items in (lists or {}).items()]
        for name in lists or ():  # A DELETE takes no WITH.
            sql = re.sub(rf"\b(from|join) {name}\b", rf"\1 unnest(@{name}) as item", sql)
        action = f"query {self.name}"
        return self.session.query(sql, model="ledger", action=action, parameters=values)

    def tables(self, schemas: Collection[str]) -> dict[Place, bool]:
        return {p: is_view for each in schemas for p, is_view in self.session.tables(each).items()}

    def columns(self, place: Place) -> list[str]:
        return self.columns_of(".".join(place))

    def columns_of(self, name: str) -> list[str]:
        table = self.session.find_table(*[self.database, *name.rsplit(".", 2)][-3:])
        return [each.name for each in table.schema] if table else []

    def view_query(self, place: Place) -> str:
        view = self.session.find(place)
        return str(view.view_query) if view else ""

    def version_of(self, table: str) -> str | None:
        """Metadata does not follow the rows of views, external tables, wildcards or streams."""
        if not (match := _TABLE_NAME.fullmatch(table.replace("`", ""))):
            return ""
        project, dataset, name = match[1] or self.database, match[2], match[3]
        with suppress(LatehitsError):
            if not self.session.find_dataset(project, dataset):
                return ""
            if "*" in name:
                return None
            if not (found := self.session.find_table(project, dataset, name)):
                return ""
            if found.table_type in ("TABLE", "SNAPSHOT") and not found.streaming_buffer:
                return fingerprint_of(str(found.modified), found.num_rows, found.num_bytes)[:8]
        return None

    def is_protected(self, table: Place) -> bool:
        from latehits.warehouses.bigquery.swapping import is_protected

        stored = self.session.find(table)
        return bool(stored and is_protected(self.session, stored))

    # Writing

    def lease(self, pipeline: str) -> "TableLease":
        from latehits.warehouses.bigquery.lease import TableLease

        self._lease = TableLease(self.session, pipeline)
        return self._lease

    def prepare(self, private: Table) -> None:
        from latehits.warehouses.bigquery.ledger_tables import move

        session, settings = self._writer, self.settings
        for name in (settings.dataset, settings.ops_dataset, self.work_schema):
            session.datasets.make_ready(name)
        self.share()
        move(session, private)

    def write(self, changes: Sequence[LedgerChange]) -> None:
        from latehits.warehouses.bigquery import ledger_tables, publishing

        session, names = self._writer, {each.table.name for each in changes}
        for pipeline in {row["pipeline"] for e in changes for row in [*e.written, *e.deleted]}:
            journal = self._journal(pipeline)
            if any(each.table.name in names for each in journal.changes):
                publishing.settle(journal)  # Applied later, it would take this change back.
        for change in changes:
            ledger_tables.write(session, change)

    def publish(self, commit: Commit) -> None:
        from latehits.warehouses.bigquery.publishing import publish

        publish(self._writer, commit)

    def delete(self, place: Place, condition: str, lists: Lists) -> None:
        self.query(f"delete from {self._writer.quoted(place)} where {condition}", lists)

    def drop(self, places: Collection[Place]) -> None:
        for place in places:
            self._writer.drop(place)  # Without the lease, they may be its successor's drafts.

    def scrub(self) -> None:
        self._writer.datasets.delete_previews()
        # Where format 2 had its drafts and kept rows.
        former, pipeline = f"{self.settings.dataset}_work", self._lease and self._lease.pipeline
        own = (f"ops_draft_{pipeline}_", f"ops_kept_{pipeline}_")
        self.drop([each for each in self.tables([former]) if each.name.startswith(own)])

    @contextmanager
    def sandbox(self, private: Table, *, keep: bool) -> Iterator["BigQueryWarehouse"]:
        with self.session.datasets.for_preview(keep=keep) as dataset:
            settings = self.settings.model_copy(update={"work_dataset": dataset})
            own = BigQueryWarehouse(settings, self.identity, self.separates_ops)
            own.label_jobs(self.labels | {WRITER: uuid.uuid4().hex})
            yield own

    def share(self, *, only_first: bool = False) -> None:
        """Finishes a publishing that was killed after its commit."""
        from latehits.warehouses.bigquery.publishing import settle

        if self._lease:
            self._lease.check()
            settle(self._journal(self._lease.pipeline))

    def is_shared(self) -> bool:
        return not self._lease or self._journal(self._lease.pipeline).is_applied

    # Jobs and their cost

    def refuse_too_large(self, *, written: int, read: int) -> None:
        if written > _MOST_WRITTEN:
            raise BadInput(
                f"This batch would publish {written} tables, and one transaction of BigQuery can"
                f" take {_MOST_WRITTEN}. Make some custom models views, or build them apart with"
                " --select."
            )
        if read > _MOST_READ:
            raise BadInput(
                f"This batch would read {read:,} shards in one query, and BigQuery can take"
                f" {_MOST_READ}. Lower --batch-days or lookback_days, or split the properties."
            )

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
        found = {place: self.session.find(place) for place in places}
        return {place: table.num_bytes or 0 for place, table in found.items() if table}

    def price_usd(self, scanned_bytes: int) -> float:
        return scanned_bytes / 2**40 * self.settings.usd_per_tib

    # dbt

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
            "LATEHITS_DBT_WRITER": self.labels.get(WRITER, ""),
            **self.identity.dbt_credentials(),
        }

    @property
    def _writer(self) -> "Session":
        if self._lease:
            self._lease.check()
        return self.session

    def _journal(self, pipeline: str) -> "Journal":
        from latehits.warehouses.bigquery.journal import Journal

        return Journal(self.session, pipeline)
