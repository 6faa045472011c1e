"""A stream of events as a folder of files: Parquet, JSON, CSV, or tab-separated with no header.

dbt/macros/dialect/arrivals_duckdb.sql reads them with the same options, and dates them alike.
"""

import gzip
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from latehits.settings.layout import Layout, located
from latehits.sources.data_files import (
    LARGEST_RECORD_MB,
    LONGEST_CAUSE,
    Unfit,
    format_of,
    is_too_long,
    query_file,
    quoted,
    too_long,
)
from latehits.sources.dated_rows import Contents, DatedRows, Part

_DATA_NAME = re.compile(
    r".*\.(?:parquet|json|jsonl|ndjson|csv|tsv|txt|gz|avro)|part-[^.]*|[0-9]+", re.IGNORECASE
)
_QUOTES = """quote = '"', escape = '"'"""
_TABS = r"delim = '\t', quote = '', escape = ''"
_LONGEST_LINE = LARGEST_RECORD_MB * 2**20


@dataclass(frozen=True)
class EventFiles(DatedRows):
    layout: Layout

    setting = "the property's `export`, or --export"

    def is_data(self, file: Path) -> bool:
        return bool(_DATA_NAME.fullmatch(file.name)) and file.stem.lower() != "readme"

    def read(self, file: Path, size_and_time: tuple[int, int]) -> Contents:
        import duckdb

        try:
            form = _form(file, self.layout)
            if form.startswith(("csv", "headerless")):
                _refuse_long_lines(file, form)
            if not (form and (columns := _columns(file, form, self.layout))):
                return Contents()
            if missing := self.layout.lacking(columns, only_required=True):
                raise Unfit(f"{file} {missing} Or move the file out of the folder.")
            return Contents(form, _days(file, form, columns, self.layout, size_and_time), columns)
        except (duckdb.Error, EOFError, gzip.BadGzipFile, zlib.error) as error:
            if is_too_long(error):
                raise too_long(file) from None
            said = " ".join(line for line in str(error).splitlines()[:3] if "Original" not in line)
            raise Unfit(
                f"Cannot read {file} ({said[:LONGEST_CAUSE].strip()}). Export it again, as Parquet"
                " or as text in UTF-8, or move it out of the folder."
            ) from None

    def columns(self) -> set[str]:
        """Those that any file has."""
        files = {Path(file) for shard in self.shards().values() for file in shard.files}
        return {name for file in files for name in self.contents(file).columns}


def _form(file: Path, layout: Layout) -> str:
    """By its content, since streams are stored under any name. Empty if it holds no line."""
    packing = format_of(file)
    if packing == "parquet":
        return packing
    with gzip.open(file) if packing == "gzip" else file.open("rb") as stream:
        lines = iter(lambda: stream.readline(_LONGEST_LINE), b"")
        line = next((each for each in lines if each.strip() or len(each) == _LONGEST_LINE), b"")
    if len(line) == _LONGEST_LINE and not line.startswith(b"[{"):  # Unless it is a list of records.
        raise too_long(file)
    if not line:
        return ""
    if line.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise Unfit(f"{file} is in UTF-16. Save it as UTF-8.")
    start = line.decode("utf-8-sig", "replace")
    fields = start.lower().rstrip("\r\n").split("\t")
    if start.lstrip().startswith(("{", "[")):
        kind = "json"
    elif not layout.headerless_fields or len(fields) < len(layout.headerless_fields) / 2:
        kind = "csv"
    else:
        has_header = {each.strip('" ') for each in fields} & set(layout.arrival_columns)
        kind = "csv" if has_header else "headerless"
    return f"{kind} gzip" if packing == "gzip" else kind


def _refuse_long_lines(file: Path, form: str) -> None:
    """DuckDB drops a delimited line in silence if it is many times longer than its limit."""
    with gzip.open(file) if form.endswith("gzip") else file.open("rb") as stream:
        while piece := stream.read(_LONGEST_LINE):
            if len(piece) == _LONGEST_LINE and b"\n" not in piece and b"\r" not in piece:
                raise too_long(file)


def _reader(form: str, columns: Sequence[str] = ()) -> str:
    kind, _, packing = form.partition(" ")
    if kind == "parquet":
        return "read_parquet($1, hive_partitioning = false)"
    given = f"$1, hive_partitioning = false, compression = '{packing or 'uncompressed'}'"
    typed = ", ".join(f"{quoted(name)}: 'varchar'" for name in columns)
    if kind == "csv":
        return f"read_csv({given}, header = true, all_varchar = true, {_QUOTES})"
    if kind == "headerless":
        return f"read_csv({given}, auto_detect = false, {_TABS}, columns = {{{typed}}})"
    if not columns:
        return f"read_json_objects({given}, format = 'auto')"
    return f"read_json({given}, format = 'auto', records = true, columns = {{{typed}}})"


def _columns(file: Path, form: str, layout: Layout) -> Sequence[str]:
    if form.startswith("headerless"):
        return layout.headerless_fields
    if form.startswith("json"):
        query = f"select distinct unnest(json_keys(json)) from {_reader(form)} order by 1"
        return list({key.lower(): key for (key,) in query_file(query, file) if key}.values())
    return [row[0] for row in query_file(f"describe select * from {_reader(form)}", file)]


def _days(
    file: Path, form: str, columns: Sequence[str], layout: Layout, size_and_time: tuple[int, int]
) -> list[Part]:
    times = {name: at for name in layout.arrival_columns if (at := located(name, columns))}
    day = f"cast(coalesce({', '.join(_moment(*each) for each in times.values())}) as date)"
    rows = f"from {_reader(form, columns)} as source_row group by all"
    counted = query_file(f"select {day}, count(*), '' {rows}", file)
    if len(counted) == 1:
        counted = [(*counted[0][:2], size_and_time)]
    else:  # So that adding to a file leaves its other days unchanged.
        is_json = form.startswith("json")  # There, a key that one row adds is null in the others.
        content = "json_merge_patch('{}', to_json(source_row))" if is_json else "source_row"
        counted = query_file(f"select {day}, count(*), sum(hash({content})) {rows}", file)
    if counted and not any(isinstance(row[0], date) for row in counted):
        raise Unfit(
            f"No row of {file} has a time in {' or '.join(times)}. Write times as 2024-01-31"
            " 23:59:59 or as a count since 1970, or move the file out of the folder."
        )
    return [Part(*row) for row in counted]


def _moment(column: str, keys: Sequence[str]) -> str:
    path = "".join(f'."{key}"' for key in keys)  # The settings allow no quote in a key.
    value = f"try(cast({quoted(column)} as json) ->> '${path}')" if keys else quoted(column)
    value = f"trim(cast({value} as varchar))"
    count = rf"nullif(regexp_extract({value}, '^(?:[0-9]{{3}}){{3,6}}[0-9](?:\.[0-9]*)?$'), '')"
    micros = f"cast(substr(replace({count}, '.', '') || '000000', 1, 16) as bigint)"
    return f"cast(try_cast({value} as timestamptz) as timestamp), make_timestamp({micros})"
