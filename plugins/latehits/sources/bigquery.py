"""Sources in BigQuery, listed from metadata. Google's client is imported at the first listing."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta
from typing import TYPE_CHECKING, ClassVar

from latehits.dates import DateRange, parse_day
from latehits.errors import BadInput
from latehits.settings.layout import Layout
from latehits.shards import Listing, Shard, best_per_day, fingerprint_of, part
from latehits.sources.dated_rows import is_plausible, set_aside
from latehits.warehouses.base import Row
from latehits.warehouses.bigquery import BigQueryWarehouse

if TYPE_CHECKING:
    from google.cloud.bigquery import Table

# The same names as the dbt macro bigquery__list_shards accepts.
_SHARD = re.compile(r"events_(?:(?P<kind>fresh|intraday)_)?(?P<day>[0-9]{8})")
# GA4 takes events up to three days late, so older intraday shards no longer stream.
_STREAMING_SHARDS = 5
# INFORMATION_SCHEMA.PARTITIONS refuses a query that reads more.
_TABLES_IN_A_QUERY = 1000


@dataclass(frozen=True)
class ShardTables:
    """The GA4 export's dataset."""

    warehouse: BigQueryWarehouse
    project: str
    dataset: str

    @property
    def name(self) -> str:
        return f"{self.project}.{self.dataset}"

    def shards(self) -> dict[date, Shard]:
        # tables.list is free, but gives no modified time. Type 1 leaves out views.
        rows = self.warehouse.session.query(
            "select table_id, creation_time, last_modified_time, row_count, size_bytes"
            f" from `{self.project}`.`{self.dataset}`.`__TABLES__` where type = 1",
            model="listing",
            action=f"list the shards of {self.name}",
        )
        tables = {row["table_id"]: row for row in rows}
        best = best_per_day(filter(None, map(_named_shard, tables)))
        written = self._written_at([s.name for s in best.values() if tables[s.name]["row_count"]])
        shards = {day: _measured(s, tables[s.name], written.get(s.name)) for day, s in best.items()}
        intraday = [shard for shard in shards.values() if shard.kind == "intraday"]
        return shards | {s.day: self._with_buffer(s) for s in intraday[-_STREAMING_SHARDS:]}

    def free_listing(self) -> dict[date, Shard]:
        """Names alone, with no fingerprint or size, for a check that must bill nothing."""
        session = self.warehouse.session
        with session.doing(f"list the shards of {self.name}"):
            tables = session.client.list_tables(self.name, page_size=1000, **session.bounds)
            names = [table.table_id for table in tables if table.table_type == "TABLE"]
        return best_per_day(filter(None, map(_named_shard, names)))

    def _written_at(self, names: Sequence[str]) -> dict[str, float]:
        """When rows were last written. A table's own time also moves with a label or an expiry."""
        times: dict[str, float] = {}
        for first in range(0, len(names), _TABLES_IN_A_QUERY):
            listed = ", ".join(f"'{name}'" for name in names[first : first + _TABLES_IN_A_QUERY])
            rows = self.warehouse.session.query(
                "select table_name, max(last_modified_time) as written_at"
                f" from `{self.project}`.`{self.dataset}`.INFORMATION_SCHEMA.PARTITIONS"
                f" where table_name in ({listed}) and last_modified_time is not null"
                " group by table_name",
                model="listing",
                action=f"list the shards of {self.name}",
            )
            times |= {row["table_name"]: row["written_at"].timestamp() for row in rows}
        return times

    def _with_buffer(self, shard: Shard) -> Shard:
        """A query sees rows that were just streamed, but the table's own figures do not."""
        table = self.warehouse.session.find_table(self.project, self.dataset, shard.name)
        if not (table and (buffer := table.streaming_buffer)):
            return shard
        return replace(
            shard,
            fingerprint=fingerprint_of(shard.fingerprint, buffer.estimated_rows),
            former_fingerprints=tuple(
                fingerprint_of(each, buffer.estimated_rows) for each in shard.former_fingerprints
            ),
            size_bytes=shard.size_bytes + (buffer.estimated_bytes or 0),
        )


def _named_shard(name: str) -> Shard | None:
    if match := _SHARD.fullmatch(name):
        with suppress(BadInput):
            day, kind = parse_day(match["day"]), match["kind"] or "daily"
            return Shard(day, kind, fingerprint_of(name), 0, name)
    return None


def _measured(shard: Shard, table: Row, written_at: float | None) -> Shard:
    """The time misses some deletions, and the sizes some updates, so the fingerprint has both."""
    facts = [table[name] for name in ("table_id", "creation_time", "row_count", "size_bytes")]
    return replace(
        shard,
        fingerprint=fingerprint_of(facts, written_at),
        former_fingerprints=(fingerprint_of(table),),
        size_bytes=table["size_bytes"],
    )


@dataclass(frozen=True)
class TablePartitions:
    """A table partitioned by the day or hour, in UTC, at which its rows were inserted."""

    warehouse: BigQueryWarehouse
    name: str
    inserted_column: str

    # What names the table, for messages.
    setting: ClassVar[str] = "telemetry.table"

    def shards(self) -> dict[date, Shard]:
        from google.cloud.bigquery import ScalarQueryParameter

        table = self.checked_table()
        rows = self.warehouse.session.query(
            "select partition_id, last_modified_time, total_rows, total_logical_bytes"
            f" from `{table.project}`.`{table.dataset_id}`.INFORMATION_SCHEMA.PARTITIONS"
            " where table_name = @name and total_rows > 0",
            model="listing",
            action=f"list the partitions of {self.name}",
            parameters=[ScalarQueryParameter("name", "STRING", table.table_id)],
        )
        days, parts = defaultdict(list), defaultdict(list)
        for day, facts, size in [*_stored(rows), *_buffered(table)]:
            days[day].append((fingerprint_of(facts), size))
        for name, count in ((row["partition_id"], row["total_rows"]) for row in rows):
            parts[name[:8]].append(part(name, count, count))
        shards = {
            day: Shard(
                day,
                kind,
                fingerprint_of(sorted(facts for facts, _ in own)),
                sum(size for _, size in own),
                f"{table.table_id}${day:%Y%m%d}",
                parts=dict(parts[f"{day:%Y%m%d}"]),
                can_be_trimmed=True,
            )
            for day, own in sorted(days.items())
            if is_plausible(day) and (kind := _what_is_left(table, day))
        }
        aside = sum(row["total_rows"] for row in rows if _is_undated(row["partition_id"]))
        return Listing(shards, (), [set_aside(aside, self.name)] * bool(aside))

    def checked_table(self) -> "Table":
        """Free of charge. Refuses a table whose days could be neither listed nor read apart."""
        table = self._table()
        by = table.time_partitioning
        column = self.inserted_column.lower()
        if by and by.type_ in ("DAY", "HOUR") and (by.field or "").lower() == column:
            return table
        raise BadInput(
            f"{self.name} is not partitioned by day or hour on {self.inserted_column}, so each run"
            " would scan all of it. If another column holds the insertion time, name it under"
            " telemetry.columns.inserted_at. Otherwise load from a copy made with: create table"
            f" `{self.name}_by_day` partition by date({self.inserted_column})"
            f" as select * from `{self.name}`"
        )

    def _table(self) -> "Table":
        table = self.warehouse.session.find_table(*self.name.rsplit(".", 2))
        if not table:
            raise BadInput(f"The table {self.name} does not exist. Check {self.setting}.")
        return table


@dataclass(frozen=True)
class EventTable(TablePartitions):
    """A stream of events. Whichever column it is partitioned on stands for their arrival."""

    inserted_column: str = ""
    layout: Layout = field(kw_only=True)

    setting = "the property's `table`"

    def columns(self) -> set[str]:
        return {each.name for each in self._table().schema}

    def checked_table(self) -> "Table":
        table = self._table()
        if missing := self.layout.lacking([c.name for c in table.schema], only_required=True):
            raise BadInput(f"{self.name} {missing}")
        by = table.time_partitioning
        if by and by.field and by.type_ in ("DAY", "HOUR"):
            return table
        raise BadInput(
            f"{self.name} is not partitioned by the day or hour of a column, so each run would scan"
            f" all of it. Load from a copy made with: create table `{self.name}_by_day` partition"
            f" by date({self.layout.arrival_columns[0]}) as select * from `{self.name}`"
        )


def _what_is_left(table: "Table", day: date) -> str | None:
    """A partition expires a set time after its end, whether or not the metadata still lists it."""
    by = table.time_partitioning
    if not (by and by.expiration_ms):
        return "daily"
    kept_since = datetime.now(UTC) - timedelta(milliseconds=by.expiration_ms)
    midnight = datetime.combine(day, time(), UTC)
    if kept_since >= midnight + timedelta(days=1):
        return None
    # An hour before its first partition goes, which leaves a build that long to read it.
    return "partial" if by.type_ == "HOUR" and kept_since >= midnight else "daily"


def _is_undated(partition: str) -> bool:
    if partition.isdigit():
        return not is_plausible(date.fromisoformat(partition[:8]))
    return partition == "__NULL__"


def _stored(partitions: Sequence[Row]) -> Iterator[tuple[date, object, int]]:
    for row in partitions:
        # Google does not promise a time for a partition whose rows are still streaming in.
        name, modified = row["partition_id"], row["last_modified_time"]
        if name != "__NULL__":
            # Streamed rows wait in __UNPARTITIONED__ until BigQuery has enough of them to sort.
            unsorted_day = (modified or datetime.now(UTC)).date()
            day = date.fromisoformat(name[:8]) if name.isdigit() else unsorted_day
            facts = name, modified and modified.timestamp(), row["total_rows"]
            yield day, facts, row["total_logical_bytes"] or 0


def _buffered(table: "Table") -> Iterator[tuple[date, object, int]]:
    """Metadata does not say which days buffered rows have, so every day that they can is marked."""
    if (buffer := table.streaming_buffer) and buffer.oldest_entry_time:
        today = datetime.now(UTC).date()
        days = DateRange(min(buffer.oldest_entry_time.date(), today), today)
        for day in days:
            yield day, buffer.estimated_rows, (buffer.estimated_bytes or 0) // len(days)
