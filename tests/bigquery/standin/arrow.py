"""Putting an Arrow table into the stand-in."""

import pyarrow as pa

from .catalog import Table
from .sql.values import field

_TYPES = (
    (pa.types.is_string, "STRING"),
    (pa.types.is_integer, "INTEGER"),
    (pa.types.is_floating, "FLOAT"),
    (pa.types.is_boolean, "BOOLEAN"),
    (pa.types.is_date, "DATE"),
    (pa.types.is_timestamp, "TIMESTAMP"),
)


def table_from_arrow(table_id, arrow_table, partition_column=None):
    fields = [_field(column.name, column.type) for column in arrow_table.schema]
    partitioning = {"timePartitioning": {"type": "DAY", "field": partition_column}}
    return Table(
        table_id, fields, arrow_table.to_pylist(), partitioning if partition_column else {}
    )


def _field(name, kind):
    if pa.types.is_list(kind):
        return {**_field(name, kind.value_type), "mode": "REPEATED"}
    if pa.types.is_struct(kind):
        return field(name, "RECORD", fields=[_field(member.name, member.type) for member in kind])
    return field(name, next(type_name for matches, type_name in _TYPES if matches(kind)))
