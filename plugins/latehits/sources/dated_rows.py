"""A folder of files whose days are found in their rows, and not in their names."""

import logging
from abc import ABC, abstractmethod
from collections import defaultdict, namedtuple
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from latehits.dates import ONE_DAY
from latehits.errors import BadInput
from latehits.shards import Listing, Shard, fingerprint_of, part
from latehits.sources.data_files import (
    FILES_REMEMBERED,
    Unfit,
    content_of,
    damage_in,
    entries_of,
    files_within,
    format_of,
    unlistable,
    unreadable,
)

log = logging.getLogger(__name__)

# A clock that was never set starts before this, in year 1, 1970, 2000 or 2001.
_EARLIEST_ARRIVAL = date(2005, 1, 1)


class Part(NamedTuple):
    """One day's rows in one file."""

    # Anything else than a date for rows with no readable time.
    day: Any
    rows: int
    content: object


# A fingerprint takes in the class's name, and a ledger of format 1 has this one's.
_Part = namedtuple("_Part", ["day", "rows", "content"])


class Contents(NamedTuple):
    format: str = ""
    parts: Sequence[Part] = ()
    columns: Sequence[str] = ()


@dataclass(frozen=True)
class DatedRows(ABC):
    folder: Path

    # What names the folder, for messages.
    setting: ClassVar[str]

    @abstractmethod
    def is_data(self, file: Path) -> bool: ...

    @abstractmethod
    def read(self, file: Path, size_and_time: tuple[int, int]) -> Contents:
        """Of a file that is not empty. Raises `Unfit`."""

    @property
    def name(self) -> str:
        return str(self.folder)

    def shards(self) -> dict[date, Shard]:
        days: dict[date, list[Shard]] = defaultdict(list)
        faults, doubts, aside = [], [], []
        for file in self._files():
            try:
                pieces, undated = self._pieces(file)
            except Unfit as fault:
                faults.append(str(fault))
                continue
            if not file.stat().st_size:
                doubts.append(_emptied(file))
            if undated:
                aside.append(set_aside(undated, file))
            for piece in pieces:
                days[piece.day].append(piece)
        if faults and not days:
            raise BadInput(faults[0])
        # Any day may have had rows in a file that can no longer be read.
        doubt = next(iter([*faults, *doubts]), "")
        shards = {day: replace(_joined(days[day]), doubt=doubt) for day in sorted(days)}
        return Listing(shards, faults, aside)

    def inspected(self, shard: Shard) -> Shard:
        """Listing a Parquet file of one day reads no more than its times."""
        faults = (damage_in(Path(file)) for file, form in shard.formats if form == "parquet")
        return replace(shard, fault=next(filter(None, faults), ""))

    def contents(self, file: Path) -> Contents:
        stat = file.stat()
        return _contents(self, file, (stat.st_size, stat.st_mtime_ns))

    def _files(self) -> list[Path]:
        try:
            found = [file for entry in entries_of(self.folder) for file in files_within(entry)]
            return [file for file in found if self.is_data(file)]
        except OSError as error:
            raise unlistable(error, f"Check {self.setting}.") from None

    def _pieces(self, file: Path) -> tuple[list[Shard], int]:
        """One for each of its days, and the number of its rows that belong to none."""
        import duckdb
        import pyarrow

        try:
            form, parts, _ = self.contents(file)
            size, _ = whole = content_of(file)
        except (duckdb.Error, pyarrow.ArrowException, OSError) as error:
            raise unreadable(file, error) from None
        rows = sum(each.rows for each in parts)
        dated = [each for each in parts if is_plausible(each.day)]
        name = str(file.relative_to(self.folder))
        pieces = []
        for each in dated:
            # A file of one day has its size and time as its content, and a copy has another time.
            content = whole if isinstance(each.content, tuple) else each.content
            pieces.append(
                Shard(
                    each.day,
                    "daily",
                    fingerprint_of(each),
                    size * each.rows // rows,
                    file.name,
                    parts=dict([part(name, content, each.rows)]),
                    can_be_trimmed=len(dated) > 1,
                    formats=((str(file), form),),
                    rows=each.rows,
                    former_fingerprints=(fingerprint_of(_Part(*each)),),
                )
            )
        return pieces, rows - sum(each.rows for each in dated)


@lru_cache(maxsize=FILES_REMEMBERED)
def _contents(source: DatedRows, file: Path, size_and_time: tuple[int, int]) -> Contents:
    if size_and_time[0]:
        return source.read(file, size_and_time)
    form = format_of(file)  # Refuses a pipe, which has no size either.
    log.warning("%s", _emptied(file))
    return Contents(form)


def is_plausible(day: object) -> bool:
    return isinstance(day, date) and _EARLIEST_ARRIVAL <= day <= datetime.now(UTC).date() + ONE_DAY


def set_aside(rows: int, where: object, dated_by: str = "time of arrival") -> str:
    return (
        f"{rows:,} row(s) of {where} are set aside, and no run loads them: their {dated_by}"
        f" is missing, before {_EARLIEST_ARRIVAL.year} or in the future."
    )


def _emptied(file: Path) -> str:
    return (
        f"{file} has zero bytes, as a failed copy does, so rows that were loaded from it stay."
        " Copy it again, or remove it."
    )


def _joined(pieces: list[Shard]) -> Shard:
    formats = tuple(each for piece in pieces for each in piece.formats)
    return replace(
        pieces[0],
        fingerprint=fingerprint_of(sorted(piece.fingerprint for piece in pieces)),
        former_fingerprints=(
            fingerprint_of(sorted(f for p in pieces for f in p.former_fingerprints)),
        ),
        size_bytes=sum(piece.size_bytes for piece in pieces),
        files=tuple(file for file, _ in formats),
        formats=formats,
        parts={name: each for piece in pieces for name, each in piece.parts.items()},
        can_be_trimmed=any(piece.can_be_trimmed for piece in pieces),
        rows=sum(piece.rows or 0 for piece in pieces),
    )
