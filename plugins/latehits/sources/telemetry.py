"""A folder of telemetry files, whose days are found in their rows and not in their names."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path

from latehits.sources.data_files import Unfit, format_of, json_options, query_file, quoted
from latehits.sources.dated_rows import Contents, DatedRows, Part

_DATA_NAME = re.compile(r".*\.(?:parquet|json|jsonl|ndjson|gz|avro)", re.IGNORECASE)
# In a file with no ending, such as a README, these tell data from notes.
_DATA_STARTS = (b"PAR1", b"\x1f\x8b", b"Obj\x01", b"{")


@dataclass(frozen=True)
class TelemetryFiles(DatedRows):
    """Parquet or newline-delimited JSON files of any names, each with any mix of days."""

    inserted_column: str = "inserted_at"

    setting = "telemetry.folder"

    def is_data(self, file: Path) -> bool:
        if _DATA_NAME.fullmatch(file.name):
            return True
        if file.suffix.strip(".0123456789") or not file.is_file():
            return False
        with file.open("rb") as stream:
            return stream.read(4).startswith(_DATA_STARTS)

    def read(self, file: Path, size_and_time: tuple[int, int]) -> Contents:
        form, column = format_of(file), self.inserted_column
        from_footer = _from_footer(file, column, size_and_time) if form == "parquet" else []
        return Contents(form, from_footer or _scan(file, form, column))


def _from_footer(file: Path, column: str, size_and_time: tuple[int, int]) -> list[Part]:
    """A Parquet file whose statistics show a single day need not be read."""
    from pyarrow.parquet import read_metadata

    footer = read_metadata(file)
    paths = [footer.schema.column(i).path.lower() for i in range(footer.num_columns)]
    if column.lower() not in paths:
        raise Unfit(
            f"{file} has no column {column}. Name the right one under"
            " telemetry.columns.inserted_at, or remove the file from the folder."
        )
    days = set()
    for group in map(footer.row_group, range(footer.num_row_groups)):
        known = group.column(paths.index(column.lower())).statistics
        if (
            not (known and known.has_min_max and isinstance(known.min, datetime))
            or known.null_count
        ):
            return []
        days |= {_utc_day(known.min), _utc_day(known.max)}
    return [Part(days.pop(), footer.num_rows, size_and_time)] if len(days) == 1 else []


def _utc_day(moment: datetime) -> date:
    return (moment.astimezone(UTC) if moment.tzinfo else moment).date()


def _scan(file: Path, form: str, column: str) -> list[Part]:
    """Hashes each day's rows, so that adding to a file leaves its other days unchanged."""
    if form == "parquet":
        reader, inserted = "read_parquet($1", quoted(column)
        parameters = []
    else:
        reader, inserted = f"read_ndjson_objects($1, {json_options(form)}", "json ->> $2"
        parameters = [f'$."{column}"']
    query = f"""
        select cast(try_cast({inserted} as timestamptz) as date), count(*), sum(hash(source_row))
        from {reader}, hive_partitioning = false) as source_row
        group by all
    """
    counted = query_file(query, file, *parameters)
    if counted and not any(isinstance(row[0], date) for row in counted):
        raise Unfit(
            f"No row of {file} has a timestamp in {column}. Name the right column under"
            " telemetry.columns.inserted_at, or remove the file from the folder."
        )
    return [Part(*row) for row in counted]
