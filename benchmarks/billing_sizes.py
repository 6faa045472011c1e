"""The logical size of each column of an export or a warehouse, as BigQuery counts it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

_BATCH_ROWS = 50_000
_OFFLINE: dict[str, str | bool | int | float | list[str]] = {"autoinstall_known_extensions": False}


def built_sizes(warehouse: Path, views: Iterable[str] = ()) -> dict[str, Counter[str]]:
    with duckdb.connect(warehouse, read_only=True, config=_OFFLINE) as connection:
        tables = connection.sql("select table_name from duckdb_tables() where schema_name = 'main'")
        names = [name for (name,) in tables.fetchall() if not name.startswith("ops_kept_")]
        return {
            name: column_bytes(connection.table(name).to_arrow_reader(_BATCH_ROWS))
            for name in [*names, *views]
        }


def per_day(sizes: Mapping[str, Counter[str]], days: int) -> dict[str, dict[str, float]]:
    return {
        table: {column: size / days for column, size in columns.items()}
        for table, columns in sizes.items()
    }


def column_bytes(batches: Iterable[pa.RecordBatch]) -> Counter[str]:
    """The logical size of each leaf column, named as `device.web_info.browser`."""
    sizes: Counter[str] = Counter()
    for batch in batches:
        for name, column in zip(batch.schema.names, batch.columns, strict=True):
            sizes.update(dict(_leaf_bytes(name, column)))
    return sizes


def _leaf_bytes(name: str, values: pa.Array) -> Iterator[tuple[str, int]]:
    present = len(values) - values.null_count
    if pa.types.is_list(values.type):
        yield from _leaf_bytes(name, values.flatten())
    elif pa.types.is_struct(values.type):
        for member, inner in zip(values.type, values.flatten(), strict=True):
            yield from _leaf_bytes(f"{name}.{member.name}", inner)
    elif pa.types.is_string(values.type):
        yield name, 2 * present + (pc.sum(pc.binary_length(values)).as_py() or 0)
    elif pa.types.is_decimal(values.type):
        yield name, 16 * present
    else:
        yield name, (1 if pa.types.is_boolean(values.type) else 8) * present
