"""The datasets that latehits writes in: nothing expires there, and only the marts are open."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from google.api_core.exceptions import Forbidden
from google.cloud.bigquery import AccessEntry, Dataset, DatasetReference

from latehits.errors import LatehitsError
from latehits.warehouses.bigquery.names import quoted

if TYPE_CHECKING:
    from latehits.warehouses.bigquery.session import Session

_WRITERS = ("OWNER", "WRITER", "roles/bigquery.admin")
# Whom BigQuery lets read a new dataset, unless it is told otherwise.
_VIEWERS = "projectReaders"
_PREVIEW_LIFE = timedelta(days=7)


class Datasets:
    def __init__(self, session: "Session") -> None:
        self._session, self._settings = session, session.settings
        self._ready: set[str] = set()

    def make_ready(self, name: str) -> None:
        if name not in self._ready:
            dataset = self._find(name) or self._create(name)
            self.refuse_expiry(dataset)
            self._close(dataset)
            self._ready.add(name)

    def refuse_expiry(self, dataset: Dataset) -> None:
        """dbt creates tables here too, and an old date's partition would go as it is written."""
        if dataset.default_table_expiration_ms or dataset.default_partition_expiration_ms:
            raise LatehitsError(
                f"Tables or partitions in {dataset.reference} expire by default, which would erase"
                f" history that the ledger counts as built. Run: alter schema {_quoted(dataset)}"
                " set options (default_table_expiration_days = null,"
                " default_partition_expiration_days = null). Clear the same options of the tables"
                " that are there. In BigQuery's sandbox, enable billing first."
            )

    def is_open(self, dataset: Dataset) -> bool:
        """Whether it holds what readers of the marts must not see, and viewers can read it."""
        entities = (each.entity_id for each in dataset.access_entries)
        return self._is_private(dataset.dataset_id) and _VIEWERS in entities

    @contextmanager
    def for_preview(self, *, keep: bool) -> Iterator[str]:
        name = f"{self._preview_prefix}{uuid.uuid4().hex[:12]}"
        dataset = self._create(name, _PREVIEW_LIFE)  # In case this process is killed.
        try:
            if writers := _writers(self._find(self._settings.dataset)):
                # Whoever previews may only read the marts. BigQuery lists them as the creator.
                own = [e for e in _writers(dataset) if e.entity_type != "specialGroup"]
                dataset.access_entries = [*own, *(each for each in writers if each not in own)]
                session = self._session
                with session.doing(f"close the dataset {dataset.reference}"):
                    dataset = session.client.update_dataset(
                        dataset, ["access_entries"], **session.bounds
                    )
            self._close(dataset)
            yield name
        finally:
            if not keep:
                self._delete(name)

    def delete_previews(self) -> None:
        session = self._session
        with session.doing(f"list the datasets of {self._settings.project}"):
            found = session.client.list_datasets(self._settings.project, **session.bounds)
            names = [each.dataset_id for each in found]
        for name in (each for each in names if each.startswith(self._preview_prefix)):
            self._delete(name)

    @property
    def _preview_prefix(self) -> str:
        return f"{self._settings.ops_dataset}_preview_"

    def _is_private(self, name: str) -> bool:
        own = (self._settings.ops_dataset, self._settings.work_dataset)
        return name in own or name.startswith(self._preview_prefix)

    def _find(self, name: str) -> Dataset | None:
        return self._session.find_dataset(self._settings.project, name)

    def _create(self, name: str, table_life: timedelta | None = None) -> Dataset:
        session, dataset = self._session, Dataset(DatasetReference(self._settings.project, name))
        dataset.location = self._settings.location
        if table_life:
            dataset.default_table_expiration_ms = table_life // timedelta(milliseconds=1)
        if marts := self._find(self._settings.dataset):
            if key := marts.default_encryption_configuration:
                dataset.default_encryption_configuration = key
            if (
                _writers(marts)
                and self._is_private(name)
                and not name.startswith(self._preview_prefix)
            ):
                dataset.access_entries = _writers(marts)
        with session.doing(f"create the dataset {dataset.reference}"):
            return session.client.create_dataset(dataset, exists_ok=True, **session.bounds)

    def _close(self, dataset: Dataset) -> None:
        """For a private one that was made before the marts' own, or not by this release."""
        if not self._is_private(dataset.dataset_id):
            return
        session, marts, fixes = self._session, self._find(self._settings.dataset), {}
        if self.is_open(dataset):
            dataset.access_entries = [e for e in dataset.access_entries if e.entity_id != _VIEWERS]
            fixes["access_entries"] = (
                f"revoke `roles/bigquery.dataViewer` on schema {_quoted(dataset)}"
                f' from "specialGroup:{_VIEWERS}"'
            )
        key = marts and marts.default_encryption_configuration
        if key and not dataset.default_encryption_configuration:
            dataset.default_encryption_configuration = key
            fixes["default_encryption_configuration"] = (
                f"alter schema {_quoted(dataset)} set options"
                f' (default_kms_key_name = "{key.kms_key_name}")'
            )
        with session.doing(f"close the dataset {dataset.reference}"):
            try:
                if fixes:
                    session.client.update_dataset(dataset, list(fixes), **session.bounds)
            except Forbidden:
                raise LatehitsError(
                    f"{dataset.reference} is to hold drafts and erased ids, and is less protected"
                    f" than they need. Have its owner run: {'; '.join(fixes.values())}"
                ) from None

    def _delete(self, name: str) -> None:
        session, reference = self._session, DatasetReference(self._settings.project, name)
        with session.doing(f"delete the dataset {reference}"):
            session.client.delete_dataset(
                reference, delete_contents=True, not_found_ok=True, **session.bounds
            )


def _writers(dataset: Dataset | None) -> list[AccessEntry]:
    return [each for each in dataset.access_entries if each.role in _WRITERS] if dataset else []


def _quoted(dataset: Dataset) -> str:
    return quoted(dataset.project, dataset.dataset_id)
