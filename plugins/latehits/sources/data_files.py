"""What the sources on disk share: which files hold data, in what format, and why one is unfit."""

import glob
import hashlib
import os
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from latehits.errors import BadInput

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# What a writer, a download or a file manager leaves beside the data.
_LITTER = re.compile(
    r"(?:\.|~\$).*|_(?:SUCCESS|temporary|(?:common_)?metadata|started_.*|committed_.*|delta_log)|__MACOSX"
    r"|Thumbs\.db|desktop\.ini|.*\.(?:tmp|gstmp|part|partial|crdownload|crc|md5|sha256)",
    re.IGNORECASE,
)
_MAGIC = {b"PAR1": "parquet", b"\x1f\x8b": "gzip", b"Obj\x01": "avro"}
_TAIL_BYTES = 4096
FILES_REMEMBERED = 100_000
# DuckDB's own limit for JSON.
LARGEST_RECORD_MB = 16
LONGEST_CAUSE = 200


class Unfit(Exception):
    """A file's rows cannot be loaded. The text names the file, the cause and the next step."""


def entries_of(folder: Path) -> list[Path]:
    return sorted(each for each in folder.iterdir() if not _LITTER.fullmatch(each.name))


def files_within(entry: Path) -> Iterator[Path]:
    """The file itself, or those of a folder at any depth."""
    if not entry.is_dir():
        yield entry
    elif not (entry.is_symlink() and entry.parent.resolve().is_relative_to(entry.resolve())):
        for each in entries_of(entry):
            yield from files_within(each)


def format_of(file: Path) -> str:
    """`parquet`, or JSON as `gzip` or `text`. By its content: `bq extract` takes any name."""
    if file.exists() and not file.is_file():
        raise Unfit(f"{file} is not a regular file. Move it out of the folder.")
    with file.open("rb") as stream:
        start = stream.read(4)
    found = next((name for magic, name in _MAGIC.items() if start.startswith(magic)), "text")
    if found == "avro":
        raise Unfit(
            f"{file} is Avro, which DuckDB reads only with a download. Replace it with Parquet:"
            " bq extract --destination_format=PARQUET DATASET.TABLE 'gs://BUCKET/TABLE-*.parquet'"
        )
    return "parquet" if found == "text" and file.suffix.lower() == ".parquet" else found


def tail_of(file: Path, more_bytes: int = 0) -> bytes:
    """Where a Parquet file has its footer, and a gzip its checksum."""
    with file.open("rb") as stream:
        stream.seek(max(file.stat().st_size - _TAIL_BYTES - more_bytes, 0))
        return stream.read()


def content_of(file: Path) -> tuple[int, str]:
    """Nearly always differs where the content does, and stays the same in a copy."""
    return file.stat().st_size, hashlib.sha256(tail_of(file)).hexdigest()


def damage_in(file: Path) -> str:
    """Of a Parquet file, whose footer may be sound where a column is not. Empty if it has none."""
    import pyarrow

    try:
        _read_through(file, file.stat().st_ctime_ns)
    except (pyarrow.ArrowException, OSError) as error:
        return str(unreadable(file, error))
    return ""


@lru_cache(maxsize=FILES_REMEMBERED)
def _read_through(file: Path, changed_at: int) -> None:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(file) as opened:
        opened.scan_contents()


def unlistable(error: OSError, advice: str = "Check the source's folder.") -> BadInput:
    return BadInput(f"Cannot read {error.filename}: {error.strerror}. {advice}")


def json_options(file_format: str) -> str:
    return f"compression = '{'gzip' if file_format == 'gzip' else 'uncompressed'}'"


def quoted(column: str) -> str:
    return '"' + column.replace('"', '""') + '"'


def query_file(sql: str, file: Path, *parameters: str) -> list[tuple[Any, ...]]:
    """`$1` in the query is the file."""
    with _connection().cursor() as cursor:
        return cursor.execute(sql, [glob.escape(str(file)), *parameters]).fetchall()


def unreadable(file: Path, error: Exception) -> Unfit:
    if isinstance(error, OSError) and error.errno:
        return Unfit(
            f"Cannot read {error.filename or file}: {os.strerror(error.errno)}."
            " Fix that, or move it out of the folder."
        )
    if is_too_long(error):
        return too_long(file)
    cause = str(error).partition("\n")[0].replace(str(file), file.name).strip()[:LONGEST_CAUSE]
    return Unfit(
        f"Cannot read {file} as Parquet or as JSON with one record a line ({cause})."
        " Extract it again, or remove it from the folder."
    )


def is_too_long(error: Exception) -> bool:
    return "maximum_object_size" in str(error) or "Maximum line size" in str(error)


def too_long(file: Path) -> Unfit:
    return Unfit(
        f"{file} has a line over the limit, which is {LARGEST_RECORD_MB} MB for JSON and 2 MB for"
        " CSV or TSV. Take that line out, or save the rows as Parquet."
    )


@cache
def _connection() -> "DuckDBPyConnection":
    import duckdb

    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.execute("set global TimeZone = 'UTC'")
    return connection
