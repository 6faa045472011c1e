"""A signed-in client that labels and limits its jobs, and explains its failures."""

import time
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

from google.api_core.exceptions import GoogleAPIError, NotFound
from google.cloud import bigquery

from latehits.errors import BadInput, LatehitsError
from latehits.facts import Attempt, DayRow
from latehits.plan.graph import Place
from latehits.settings.engines import BigQuerySettings
from latehits.warehouses.base import Row
from latehits.warehouses.bigquery.datasets import Datasets
from latehits.warehouses.bigquery.errors import explained
from latehits.warehouses.bigquery.identity import Identity
from latehits.warehouses.bigquery.names import WRITER, quoted

# A job can queue for six hours and then run for six.
_OLDEST_RUNNING_JOB = timedelta(hours=12)
_CANCEL_SECONDS = 120
_PATIENCE_SECONDS = 120


class Session:
    def __init__(
        self,
        settings: BigQuerySettings,
        identity: Identity,
        labels: dict[str, str],
        separates_ops: bool = False,
    ) -> None:
        """`labels` is read anew at each job."""
        self.settings = settings
        self.labels = labels
        self._separates_ops = separates_ops
        self.datasets = Datasets(self)
        self.be_patient_for(_PATIENCE_SECONDS)
        with self.doing("sign in to BigQuery"):
            self.client = identity.client()

    @cached_property
    def ledger_dataset(self) -> str:
        """A ledger and its lease stay where they began, whatever the setting becomes."""

        def has_ledger(dataset: str) -> bool:
            return any(self.find(Place(dataset, each.table)) for each in (Attempt, DayRow))

        marts, ops = self.settings.dataset, self.settings.ops_dataset
        if has_ledger(marts):
            return marts
        is_apart = self._separates_ops or (self.has_dataset(ops) and has_ledger(ops))
        return ops if is_apart else marts

    def be_patient_for(self, seconds: float) -> None:
        """By default the client retries a call for ten minutes, and awaits a reply for ever."""
        retry = bigquery.DEFAULT_RETRY.with_timeout(seconds)
        self.bounds: dict[str, Any] = {"retry": retry, "timeout": seconds}

    def doing(self, action: str) -> AbstractContextManager[None]:
        return explained(action, self.settings)

    def find_table(self, project: str, dataset: str, name: str) -> bigquery.Table | None:
        with self.doing(f"look at {project}.{dataset}.{name}"), suppress(NotFound):
            reference = bigquery.DatasetReference(project, dataset).table(name)
            return self.client.get_table(reference, **self.bounds)
        return None

    def find(self, place: Place) -> bigquery.Table | None:
        return self.find_table(self.settings.project, *place)

    def find_dataset(self, project: str, name: str) -> bigquery.Dataset | None:
        """Refuses a dataset that the jobs, which run in one location, could not reach."""
        with self.doing(f"look at the dataset {project}.{name}"), suppress(NotFound):
            found = self.client.get_dataset(bigquery.DatasetReference(project, name), **self.bounds)
            if found.location.lower() != self.settings.location.lower():
                raise BadInput(
                    f"The dataset {project}.{name} is in {found.location}, but bigquery.location"
                    f" is {self.settings.location}. Set it to the source's location, and set"
                    " bigquery.dataset to a dataset that is there too, or to a new name."
                )
            return found
        return None

    def has_dataset(self, name: str) -> bool:
        """Of a table in a dataset that is missing, BigQuery may only say that access is denied."""
        return self.find_dataset(self.settings.project, name) is not None

    def reference(self, place: Place) -> bigquery.TableReference:
        return bigquery.DatasetReference(self.settings.project, place.schema).table(place.name)

    def quoted(self, place: Place) -> str:
        return quoted(self.settings.project, *place)

    def create(self, table: bigquery.Table) -> bigquery.Table:
        """Returns the existing table if another process was faster."""
        self.datasets.make_ready(table.dataset_id)
        with self.doing(f"create {table.reference}"):
            return self.client.create_table(table, exists_ok=True, **self.bounds)

    def alter(self, table: bigquery.Table, **wanted: Any) -> None:
        """In place, so that policies and grants stay. Writes only what differs."""
        if changed := [name for name, value in wanted.items() if getattr(table, name) != value]:
            for name in changed:
                setattr(table, name, wanted[name])
            with self.doing(f"alter {table.reference}"):
                self.client.update_table(table, changed, **self.bounds)

    def rows(self, place: Place, schema: Sequence[bigquery.SchemaField] | None = None) -> list[Row]:
        """Free of charge. Empty if there is no such table. A known schema saves a call."""
        with self.doing(f"read {self.reference(place)}"), suppress(NotFound):
            rows = self.client.list_rows(self.reference(place), schema, **self.bounds)
            return [dict(row) for row in rows]
        return []

    def tables(self, dataset: str) -> dict[Place, bool]:
        with (
            self.doing(f"list the tables of {self.settings.project}.{dataset}"),
            suppress(NotFound),
        ):
            reference = bigquery.DatasetReference(self.settings.project, dataset)
            found = self.client.list_tables(reference, page_size=1000, **self.bounds)
            return {Place(dataset, each.table_id): each.table_type == "VIEW" for each in found}
        return {}

    def drop(self, place: Place) -> None:
        with self.doing(f"drop {self.reference(place)}"):
            self.client.delete_table(self.reference(place), not_found_ok=True, **self.bounds)

    def job_options(self, model: str) -> dict[str, Any]:
        return {
            "labels": {**self.labels, "model": model},
            "job_timeout_ms": self.settings.job_timeout_seconds * 1000,
        }

    def query(
        self, sql: str, *, model: str, action: str, parameters: Sequence[Any] = ()
    ) -> list[Row]:
        config = bigquery.QueryJobConfig(query_parameters=parameters, **self.job_options(model))
        if self.settings.maximum_bytes_billed:
            config.maximum_bytes_billed = self.settings.maximum_bytes_billed
        with self.doing(action):
            job = self.client.query(sql, config, **self.bounds)
            try:
                return [dict(row) for row in job.result(retry=self.bounds["retry"])]
            except BaseException:
                if job.state != "DONE":  # It must not write after this process has let go.
                    with suppress(GoogleAPIError):
                        job.cancel(**self.bounds)
                raise

    def dry_run(self, sql: str, *, model: str, action: str) -> bigquery.QueryJob:
        """Free, and it changes nothing."""
        config = bigquery.QueryJobConfig(dry_run=True, **self.job_options(model))
        with self.doing(action):
            return self.client.query(sql, config, **self.bounds)

    def bytes_billed(self, since: datetime) -> int:
        """By this identity's jobs that have the session's labels."""
        of_run = {key: value for key, value in self.labels.items() if key != WRITER}
        return sum(job.total_bytes_billed or 0 for job in self._jobs(of_run, since))

    def running_jobs(self, labels: Mapping[str, str]) -> list[bigquery.QueryJob]:
        """Those of one writer or, if the labels name none, those that were sent with no lease.

        Deployments that share a project also share run ids, so the latter must name our dataset.
        """
        ours = quoted(self.settings.project, self.settings.dataset)
        since = datetime.now(UTC) - _OLDEST_RUNNING_JOB
        found = {
            job.job_id: job
            for state in ("pending", "running")
            for job in self._jobs(labels, since, state_filter=state, all_users=True)
            if WRITER in labels or (WRITER not in job.labels and ours in job.query)
        }
        return list(found.values())

    def cancel_jobs(self, labels: Mapping[str, str]) -> None:
        """Returns once they have ended: a job can still commit after it was asked to stop."""
        deadline = time.monotonic() + _CANCEL_SECONDS
        while jobs := self.running_jobs(labels):
            if time.monotonic() > deadline:
                raise LatehitsError(
                    f"The job {jobs[0].job_id} was cancelled {_CANCEL_SECONDS} s ago and still"
                    " runs. Run again when the BigQuery console shows that it has ended."
                )
            for job in jobs:
                with self.doing(f"cancel the job {job.job_id}, which needs bigquery.jobs.update"):
                    job.cancel(**self.bounds)
            time.sleep(0.5)

    def _jobs(
        self, labels: Mapping[str, str], since: datetime, **which: Any
    ) -> list[bigquery.QueryJob]:
        """Without bigquery.jobs.listAll, the jobs of others are listed with no labels."""
        with self.doing(f"list the jobs of {self.settings.project}"):
            return [
                job
                for job in self.client.list_jobs(min_creation_time=since, **which, **self.bounds)
                if isinstance(job, bigquery.QueryJob) and labels.items() <= job.labels.items()
            ]
