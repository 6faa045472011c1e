"""GA4's user exports, which lie beside its events: a shard a day of the users that changed."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from latehits.dates import parse_day
from latehits.errors import BadInput
from latehits.shards import Shard, fingerprint_of

if TYPE_CHECKING:
    from latehits.warehouses.bigquery import BigQueryWarehouse

PREFIXES = ("users_", "pseudonymous_users_")


@dataclass(frozen=True)
class UserTables:
    warehouse: "BigQueryWarehouse"
    project: str
    dataset: str
    prefix: str

    @property
    def name(self) -> str:
        return f"{self.project}.{self.dataset}.{self.prefix}*"

    def shards(self) -> dict[date, Shard]:
        rows = self.warehouse.session.query(
            "select table_id, last_modified_time, row_count, size_bytes"
            f" from `{self.project}`.`{self.dataset}`.`__TABLES__` where type = 1",
            model="listing",
            action=f"list {self.name}",
        )
        shards = {}
        for row in rows:
            if match := re.fullmatch(rf"{self.prefix}([0-9]{{8}})", row["table_id"]):
                with suppress(BadInput):
                    day, table = parse_day(match[1]), f"{self.project}.{self.dataset}.{match[0]}"
                    fingerprint, size = fingerprint_of(row), row["size_bytes"]
                    shards[day] = Shard(day, "daily", fingerprint, size, match[0], files=(table,))
        return shards
