"""The GA4 export as a folder. Whatever is named after a day is its shard, or its fault."""

import hashlib
import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, lru_cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

from latehits.dates import parse_day
from latehits.errors import BadInput
from latehits.shards import Shard, best_per_day, fingerprint_of, part
from latehits.sources.data_files import (
    FILES_REMEMBERED,
    Unfit,
    damage_in,
    entries_of,
    files_within,
    format_of,
    json_options,
    query_file,
    tail_of,
    unlistable,
    unreadable,
)

log = logging.getLogger("latehits")

_DAY = r"(?P<day>[0-9]{8}|[0-9]{4}-[0-9]{2}-[0-9]{2})"
_NUMBER = r"[-_.]?[0-9]{12}|[-_.](?:part[-_]?)?[0-9]{1,6}"
_ENDING = r"\.(?:parquet|parq|pq|json|jsonl|ndjson|avro|gz|gzip|snappy|zstd|lz4|brotli)"
# A file, or a folder of parts.
_SHARD = re.compile(
    rf"(?:events_(?:(?P<kind>fresh|intraday)_)?|event_date=){_DAY}"
    rf"(?:{_ENDING})*(?:{_NUMBER})?(?:{_ENDING})*",
    re.IGNORECASE,
)
# A name that may be meant for a shard, or for a copy of one.
_LOOKALIKE = re.compile(rf"(?:.*?(?:event|ga4).*?|\w+=|){_DAY}.*", re.IGNORECASE)
_PART = re.compile(rf"(?P<number>[0-9]{{12}}|(?<![0-9])[0-9]{{1,5}})(?:{_ENDING})*$", re.IGNORECASE)
# `bq extract` numbers its parts from 0 in twelve digits, and Hadoop's kin in five.
_WIDTHS_FROM_ZERO = (12, 5)
_REQUIRED_COLUMNS = ("event_name", "event_timestamp")


class _Look(NamedTuple):
    format: str
    # A hash of the file's end.
    ending: str
    # Of Parquet.
    rows: int


@dataclass(frozen=True)
class ExportFolder:
    """docs/files.md says which names and formats it takes."""

    folder: Path

    @property
    def name(self) -> str:
        return str(self.folder)

    def shards(self) -> dict[date, Shard]:
        try:
            entries = entries_of(self.folder)
        except OSError as error:
            raise unlistable(error) from None
        named, misnamed = defaultdict(list), []
        for entry in entries:
            if match := _SHARD.fullmatch(entry.name):
                if day := _day_of(entry, match["day"]):
                    named[day, (match["kind"] or "daily").lower()].append(entry)
            elif (match := _LOOKALIKE.fullmatch(entry.name)) and (
                day := _day_of(entry, match["day"])
            ):
                misnamed.append(_misnamed(day, entry))
        return best_per_day([*misnamed, *(self._shard(*key, own) for key, own in named.items())])

    def inspected(self, shard: Shard) -> Shard:
        """Damage, and rows of other days, show only when a file is read through."""
        faults = (_fault_in_rows(Path(f), form, shard.fingerprint) for f, form in shard.formats)
        return replace(shard, fault=next(filter(None, faults), shard.fault))

    def _shard(self, day: date, kind: str, entries: Sequence[Path]) -> Shard:
        shard = Shard(day, kind, "", 0, entries[0].name)
        try:
            files = [file for entry in entries for file in files_within(entry)]
            if not files:
                raise Unfit(f"{entries[0]} holds no data file. Fill that folder, or remove it.")
            stats = {file: file.stat() for file in files}
            looks = {file: _look_into(file, stat.st_ctime_ns) for file, stat in stats.items()}
        except Unfit as fault:
            return replace(shard, fault=str(fault))
        except OSError as error:
            return replace(shard, fault=str(unreadable(entries[0], error)))
        names = {file: str(file.relative_to(self.folder)) for file in files}
        facts = [(names[file], stat.st_size, stat.st_mtime_ns) for file, stat in stats.items()]
        is_counted = all(each.format == "parquet" for each in looks.values())
        return replace(
            shard,
            fingerprint=fingerprint_of(facts, [each.ending for each in looks.values()]),
            parts=dict(part(names[f], (stats[f].st_size, looks[f].ending)) for f in files),
            rows=sum(each.rows for each in looks.values()) if is_counted else None,
            fault=_gap_in(files),
            former_fingerprints=(fingerprint_of(facts),),
            size_bytes=sum(stat.st_size for stat in stats.values()),
            files=tuple(map(str, files)),
            formats=tuple((str(file), each.format) for file, each in looks.items()),
            doubt=next((_emptied(file) for file, stat in stats.items() if not stat.st_size), ""),
        )


@cache  # So that a process warns once.
def _day_of(entry: Path, digits: str) -> date | None:
    try:
        return parse_day(digits)
    except BadInput as error:
        if _SHARD.fullmatch(entry.name):
            log.warning("%s is not loaded. %s", entry, error)
        return None


def _misnamed(day: date, entry: Path) -> Shard:
    """Of the lowest rank, so that a copy beside the shard, or beside loaded rows, is no fault."""
    fault = (
        f"{entry} is not named as a shard, and {day} has no other. Name it events_{day:%Y%m%d}"
        " with the ending .parquet, .json or .json.gz, or move it out of the folder."
    )
    return Shard(day, "partial", "", 0, entry.name, fault=fault)


def _emptied(file: Path) -> str:
    return (
        f"{file} has zero bytes, as a failed copy does, so the day's loaded rows stay. Copy it"
        " again. If it is meant to be empty, put one blank line in it."
    )


def _gap_in(files: Sequence[Path]) -> str:
    series = defaultdict(set)
    for file in files:
        # The day is taken out first, since the number may follow it with nothing between.
        start = day.end("day") if (day := _SHARD.fullmatch(file.name)) else 0
        if numbered := _PART.search(file.name[start:]):
            first, last = (start + each for each in numbered.span("number"))
            series[file.parent, file.name[:first], file.name[last:]].add(numbered["number"])
    for (folder, before, after), written in series.items():
        numbers, width = set(map(int, written)), min(map(len, written))
        first = 0 if width in _WIDTHS_FROM_ZERO else 1 if len(numbers) > 1 else min(numbers)
        missing = next(each for each in count(first) if each not in numbers)
        if missing < max(numbers):
            return (
                f"{folder / f'{before}{missing:0{width}}{after}'} is missing, though later parts"
                " are there, so only some of the day would load. Copy that part too."
            )
    return ""


@lru_cache(maxsize=FILES_REMEMBERED)
def _look_into(file: Path, changed_at: int) -> _Look:
    file_format = format_of(file)
    footer_bytes, rows = _checked_footer(file) if file_format == "parquet" else (0, 0)
    tail = tail_of(file, footer_bytes)
    ending = hashlib.sha256(tail).hexdigest()
    looks_cut = file_format == "text" and tail.rstrip()[-1:] not in b"}]"
    if looks_cut and (fault := _fault_in_rows(file, file_format, ending)):
        raise Unfit(fault)
    return _Look(file_format, ending, rows)


def _checked_footer(file: Path) -> tuple[int, int]:
    """Its bytes, and the file's rows."""
    import pyarrow
    from pyarrow.parquet import read_metadata

    if not file.stat().st_size:
        raise Unfit(
            f"{file} has zero bytes, as a failed copy does. Copy it again. To empty the day on"
            " purpose, replace its files with a .json file that holds one blank line."
        )
    try:
        footer = read_metadata(file)
    except (pyarrow.ArrowException, OSError) as error:
        raise unreadable(file, error) from None
    columns = footer.schema.to_arrow_schema()
    if lacking := [name for name in _REQUIRED_COLUMNS if name not in columns.names]:
        raise Unfit(
            f"{file} has no column {lacking[0]}, so it holds no GA4 events."
            " Extract the shard again with all its columns, or remove the file."
        )
    if pyarrow.types.is_temporal(kind := columns.field("event_timestamp").type):
        raise Unfit(
            f"In {file}, event_timestamp is a {kind}. Google exports integer microseconds."
            " Extract the shard as it is, or convert the column back with unix_micros()."
        )
    return footer.serialized_size, footer.num_rows


@lru_cache(maxsize=FILES_REMEMBERED)
def _fault_in_rows(file: Path, file_format: str, fingerprint: str) -> str:
    import duckdb

    if file.exists() and not file.stat().st_size:  # As `bq extract` writes an empty table.
        log.warning("%s has zero bytes, and gives no rows.", file)
    if file_format == "parquet" and (damage := damage_in(file)):
        return damage
    try:
        strangers, dates = _strangers_and_dates(file, file_format)
    except duckdb.Error as error:
        return str(unreadable(file, error))
    if strangers:
        return (
            f"{file} holds {strangers:,} rows that are not GA4 events."
            " Extract the shard again, or remove the file."
        )
    if len(dates) > 1:
        return (
            f"{file} holds {len(dates):,} event dates, from {min(dates)} to {max(dates)}."
            " A day is known by its file, so save a file per day."
        )
    return ""


def _strangers_and_dates(file: Path, file_format: str) -> tuple[int, list[str]]:
    if file_format == "parquet":
        # A folder that is partitioned by event_date leaves the column out of its files.
        rows = """select false as is_stranger, event_date from (
            from read_parquet($1, hive_partitioning = false)
            union all by name select null as event_date)"""
    else:
        rows = f"""select event_name is null and event_timestamp is null as is_stranger, event_date
            from read_json($1, format = 'auto', {json_options(file_format)},
                hive_partitioning = false,
                columns = {{event_name: varchar, event_timestamp: bigint, event_date: varchar}})"""
    [(strangers, dates)] = query_file(
        f"select count_if(is_stranger), list(distinct event_date::varchar) from ({rows})", file
    )
    return strangers or 0, list(filter(None, dates or ()))
