"""A dataset's metadata tables: `__TABLES__` and `INFORMATION_SCHEMA.PARTITIONS`."""

from collections import defaultdict
from datetime import UTC, datetime

from ..billing import logical_bytes
from ..catalog import Table
from .values import field


def metadata_table(table_id, catalog):
    """The metadata table with this id, or None if the id names an ordinary table."""
    for suffix, (columns, rows_of) in _TABLES.items():
        if table_id.endswith(suffix):
            dataset_id = table_id.removesuffix(suffix)
            catalog.require("bigquery.tables.list", dataset_id)
            rows = [
                dict(zip(columns, (*table.id.split("."), *row), strict=True))
                for table in catalog.tables(dataset_id)
                for row in rows_of(table)
            ]
            return Table(table_id, [field(*column) for column in columns.items()], rows)
    return None


def _summary(table):
    times = int(table.created * 1000), int(table.modified * 1000)
    size = logical_bytes(table.rows, table.fields)
    yield *times, len(table.rows), size, 2 if table.view_query else 1


def _partitions(table):
    partitions = defaultdict(list)
    for row in table.rows:
        partitions[table.partition_of(row)].append(row)
    for day, rows in partitions.items():
        undated = "__NULL__" if table.partition_column else None
        modified = table.partition_times.get(day, table.created)
        yield (
            f"{day:%Y%m%d}" if day else undated,
            len(rows),
            logical_bytes(rows, table.fields),
            datetime.fromtimestamp(modified, UTC),
        )


_TABLES = {
    ".__TABLES__": (
        {
            **dict.fromkeys(["project_id", "dataset_id", "table_id"], "STRING"),
            **dict.fromkeys(
                ["creation_time", "last_modified_time", "row_count", "size_bytes", "type"], "INT64"
            ),
        },
        _summary,
    ),
    ".INFORMATION_SCHEMA.PARTITIONS": (
        {
            **dict.fromkeys(["table_catalog", "table_schema", "table_name"], "STRING"),
            "partition_id": "STRING",
            "total_rows": "INT64",
            "total_logical_bytes": "INT64",
            "last_modified_time": "TIMESTAMP",
        },
        _partitions,
    ),
}
