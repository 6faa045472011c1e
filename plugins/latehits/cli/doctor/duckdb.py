"""The checks of a DuckDB warehouse."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Literal

from latehits.cli.doctor.finding import Finding, holdings
from latehits.errors import LatehitsError
from latehits.pipeline import Pipeline
from latehits.run.status import Status
from latehits.shards import Shard, Source
from latehits.warehouses.duckdb import DuckDBWarehouse
from latehits.warehouses.duckdb.writing import quoted


@dataclass(frozen=True)
class DuckDBEngine:
    warehouse: DuckDBWarehouse

    name: ClassVar[Literal["DuckDB"]] = "DuckDB"

    def look_at(self, source: Source) -> tuple[str, Shard | None]:
        return holdings(source.name, source.shards())

    def compile_credentials(self, scratch: Path) -> dict[str, str]:
        return self._stand_in(scratch).dbt_credentials()

    def dry_run(self, model: str, sql: str, scratch: Path) -> str:
        """Raises if the query is refused. Returns one of nulls with the same columns."""
        try:
            columns = self._stand_in(scratch).query(f"describe {sql}")
        except LatehitsError as error:  # It names the stand-in, and may quote all the query.
            said = str(error).partition(": ")[2].partition("\n\n")[0]
            raise LatehitsError(" ".join(said.split())) from None
        nulls = (f"cast(null as {c['column_type']}) as {quoted(c['column_name'])}" for c in columns)
        return f"select {', '.join(nulls)}"

    def look_ahead(self, pipeline: Pipeline) -> Iterator[Finding]:
        """Reads every file that is not loaded yet."""
        state = pipeline.state()
        state = pipeline.inspected(state, state.days_with_data)
        for fault in Status(pipeline, state).faults:
            yield Finding("fail", f"{pipeline.name} files", fault)

    def _stand_in(self, scratch: Path) -> DuckDBWarehouse:
        """dbt opens its file for writing even to compile, so it gets an empty one."""
        return replace(self.warehouse, path=scratch / self.warehouse.path.name)

    def look_at_warehouse(self) -> str:
        path = self.warehouse.path
        folder = next(each for each in path.parents if each.exists())
        is_read_only = path.exists() and not os.access(path, os.W_OK)
        if is_read_only or not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise LatehitsError(
                f"Cannot write {path}. Set duckdb.path to a file in a folder that you can write to."
            )
        if not self.warehouse.exists():
            return f"The first run will create {path}."
        try:
            [row] = self.warehouse.query("select count(*) as held from duckdb_tables()")
        except LatehitsError as error:
            raise LatehitsError(f"{error} Set duckdb.path if it names the wrong file.") from None
        return f"{path} opens, and holds {row['held']} table(s)."
