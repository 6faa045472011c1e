"""GA4's user exports, which lie beside its events: a shard a day of the users that changed."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from pathlib import Path

from latehits.dates import parse_day
from latehits.errors import BadInput
from latehits.shards import Shard, fingerprint_of
from latehits.sources.data_files import (
    FILES_REMEMBERED,
    Unfit,
    damage_in,
    format_of,
    json_options,
    query_file,
    unreadable,
)
from latehits.sources.files import GA4_SHARD_FILE, DatedFiles
from latehits.warehouses.bigquery import BigQueryWarehouse

KINDS = ("users", "pseudonymous_users")


class UserFiles(DatedFiles):
    @classmethod
    def named(cls, folder: Path, kind: str) -> "UserFiles":
        return cls(folder, GA4_SHARD_FILE.replace("events", kind))

    def inspected(self, shard: Shard) -> Shard:
        """A damaged file would fail the batch, and keep its events out too."""
        faults = (_fault_in(Path(file), shard.fingerprint) for file in shard.files)
        return replace(shard, fault=next(filter(None, faults), ""))


@lru_cache(maxsize=FILES_REMEMBERED)
def _fault_in(file: Path, fingerprint: str) -> str:
    import duckdb

    try:
        if (form := format_of(file)) == "parquet":
            return damage_in(file)
        query_file(f"select count(*) from read_ndjson_objects($1, {json_options(form)})", file)
    except Unfit as fault:
        return str(fault)
    except (duckdb.Error, OSError) as error:
        return str(unreadable(file, error))
    return ""


@dataclass(frozen=True)
class UserTables:
    warehouse: BigQueryWarehouse
    project: str
    dataset: str
    kind: str

    @property
    def name(self) -> str:
        return f"{self.project}.{self.dataset}.{self.kind}_*"

    def shards(self) -> dict[date, Shard]:
        rows = self.warehouse.session.query(
            "select table_id, last_modified_time, row_count, size_bytes"
            f" from `{self.project}`.`{self.dataset}`.`__TABLES__` where type = 1",
            model="listing",
            action=f"list {self.name}",
        )
        shards = {}
        for row in rows:
            if match := re.fullmatch(rf"{self.kind}_([0-9]{{8}})", row["table_id"]):
                with suppress(BadInput):
                    day, table = parse_day(match[1]), f"{self.project}.{self.dataset}.{match[0]}"
                    fingerprint, size = fingerprint_of(row), row["size_bytes"]
                    shards[day] = Shard(day, "daily", fingerprint, size, match[0], files=(table,))
        return shards
