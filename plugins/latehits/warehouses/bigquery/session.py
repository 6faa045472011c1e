"""A signed-in client that labels and limits its jobs, and explains its failures."""

import time
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

from google.api_core.exceptions import Forbidden, GoogleAPIError, NotFound
from google.cloud import bigquery

from latehits.errors import BadInput, LatehitsError
from latehits.plan.graph import Place
from latehits.plan.records import DayRecord
from latehits.settings.engines import BigQuerySettings
from latehits.warehouses.base import OPS_SUFFIX, Row
from latehits.warehouses.bigquery.errors import explained
from latehits.warehouses.bigquery.identity import Identity

WRITER = "writer"
"""The label that tells one holding of a lease from the next. A retry keeps all the others."""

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
        self.be_patient_for(_PATIENCE_SECONDS)
        with self.doing("sign in to BigQuery"):
            self.client = identity.client()

    @cached_property
    def dataset(self) -> bigquery.DatasetReference:
        """Of the ledger and the lease. They stay where they began, whatever the setting becomes."""
        project, marts = self.settings.project, self.settings.dataset
        beside, apart = (bigquery.DatasetReference(project, marts + s) for s in ("", OPS_SUFFIX))
        if self.find_table(project, marts, DayRecord.table):
            return beside
        if self._separates_ops:
            return apart
        with self.doing(f"look at {apart}"), suppress(NotFound, Forbidden):
            self.client.get_table(apart.table(DayRecord.table), **self.bounds)
            return apart
        return beside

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

    def find_own_table(self, name: str) -> bigquery.Table | None:
        return self.find_table(self.settings.project, self.dataset.dataset_id, name)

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

    def reference(self, place: Place) -> bigquery.TableReference:
        return bigquery.DatasetReference(self.settings.project, place.schema).table(place.name)

    def create_own_table(self, table: bigquery.Table) -> bigquery.Table:
        """Returns the existing table if another process was faster."""
        if not self.find_dataset(self.settings.project, table.dataset_id):
            with self.doing(f"create the dataset {table.project}.{table.dataset_id}"):
                self._create_dataset(bigquery.Dataset(f"{table.project}.{table.dataset_id}"))
        with self.doing(f"create {table.reference}"):
            return self.client.create_table(table, exists_ok=True, **self.bounds)

    def work_dataset(self) -> str:
        """The one for drafts, or the marts' own where this identity may not create another."""
        project, name = self.settings.project, self.settings.work_dataset_name
        marts = self.find_dataset(project, self.settings.dataset)
        with self.doing(f"create the dataset {project}.{name}"):
            try:
                self.client.get_dataset(bigquery.DatasetReference(project, name), **self.bounds)
                return name
            except Forbidden:  # What BigQuery says of a missing dataset, to whoever may not list.
                return self.settings.dataset
            except NotFound:
                work = bigquery.Dataset(bigquery.DatasetReference(project, name))
            work.description = "Drafts, and the rows that latehits keeps for undo."
            if marts:
                # By default every viewer of the project could read it.
                if writers := [e for e in marts.access_entries if e.role in ("OWNER", "WRITER")]:
                    work.access_entries = writers
                work.default_encryption_configuration = marts.default_encryption_configuration
            try:
                self._create_dataset(work)
            except Forbidden:
                return self.settings.dataset
        return name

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

    def _create_dataset(self, dataset: bigquery.Dataset) -> None:
        dataset.location = self.settings.location
        self.client.create_dataset(dataset, exists_ok=True, **self.bounds)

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

    def dry_run(self, sql: str, *, model: str, action: str) -> int:
        """The bytes that the statement would scan."""
        return self.dry_job(sql, model=model, action=action).total_bytes_processed or 0

    def dry_job(self, sql: str, *, model: str, action: str) -> bigquery.QueryJob:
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


def quoted(*parts: str) -> str:
    """As dbt writes a name. The settings admit no backtick or backslash in these."""
    return ".".join(f"`{part}`" for part in parts)
