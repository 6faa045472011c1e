"""The two warehouses."""

import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from latehits.settings.base import Block, DatasetId, Location, ProjectId, Text, matching


class DuckDBSettings(Block):
    path: Location = Field(Path("latehits.duckdb"), validate_default=True)
    """The warehouse file."""
    memory_limit: Annotated[str, matching(r"(?i)[0-9.]+ ?[MGT]i?B", "a size such as 3GB")] = "3GB"
    """Beyond this, DuckDB works on disk."""
    published_copy: bool = True
    """Keep a copy that can be read during a build, in the folder <path>.published."""

    @field_validator("path")
    @classmethod
    def _is_a_file(cls, path: Path) -> Path:
        if path.is_dir():
            raise ValueError(f"{path} is a folder. Name a file, such as {path}/latehits.duckdb.")
        # DuckDB renames these databases, and dbt reads the path as a URL.
        if path.name.lstrip(".").partition(".")[0].lower() in ("main", "system", "temp"):
            raise ValueError(f"DuckDB reserves the name {path.name}. Use another: latehits.duckdb.")
        if re.search(r"[?#\\]", path.as_posix()) or re.search(r'[:;"]', path.name):
            raise ValueError(f'dbt cannot open {path}. Use a path without ? # \\ : ; or ".')
        return path


class BigQuerySettings(Block):
    project: ProjectId
    """Holds the marts, and pays for the queries."""
    dataset: DatasetId = "latehits"
    work_dataset: DatasetId | None = None
    """Holds drafts and kept rows. By default <dataset>_ops, beside the erased ids."""
    location: Annotated[str, matching(r"[A-Za-z0-9-]+", "US, EU or a region: europe-west2")] = "US"
    """Must be the export's location."""
    export_project: ProjectId | None = None
    """Holds the export. By default, `project`."""
    export_dataset: DatasetId | None = None
    """Such as analytics_123456789. Each property can name its own."""
    connection: Text | None = None
    """A Google Cloud connection of Airflow, which the DAGs use instead of default credentials."""
    key_file: Location | None = None
    """A service account's key, instead of default credentials."""
    impersonate: Annotated[str, matching(r"[\w.-]+@[\w.-]+", "the account's email")] | None = None
    """A service account to act as."""
    maximum_bytes_billed: int | None = Field(None, ge=10 * 2**20)
    """A query that would bill more fails, free of charge."""
    job_timeout_seconds: int = Field(3600, gt=0, lt=6 * 3600)
    """BigQuery stops a job that runs longer."""
    lease_seconds: int = Field(240, ge=60, le=3600)
    """How long a writer that was killed keeps the next one waiting."""
    usd_per_tib: float = Field(6.25, ge=0)
    """Only for the prices that are shown."""

    @model_validator(mode="after")
    def _keeps_work_apart(self) -> Self:
        if self.work_dataset == self.dataset:
            raise ValueError("work_dataset would show drafts to the marts' readers. Remove it.")
        return self

    @property
    def ops_dataset(self) -> str:
        return f"{self.dataset}_ops"
