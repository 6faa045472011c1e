"""A folder of files whose days are found in their rows, and not in their names."""

from abc import ABC, abstractmethod
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import ClassVar, NamedTuple

from latehits.errors import BadInput
from latehits.shards import Listing, Shard, fingerprint_of
from latehits.sources.data_files import Unfit, entries_of, files_within, unreadable

FILES_REMEMBERED = 100_000


class Part(NamedTuple):
    """One day's rows in one file."""

    day: date
    rows: int
    content: object


@dataclass(frozen=True)
class DatedRows(ABC):
    folder: Path

    # What names the folder, for messages.
    setting: ClassVar[str]

    @abstractmethod
    def is_data(self, file: Path) -> bool: ...

    @abstractmethod
    def parts(self, file: Path, size_and_time: tuple[int, int]) -> tuple[str, list[Part]]:
        """With the file's format. Raises `Unfit`."""

    @property
    def name(self) -> str:
        return str(self.folder)

    def shards(self) -> dict[date, Shard]:
        days: dict[date, list[Shard]] = defaultdict(list)
        faults, doubts = [], []
        for file in self.files():
            try:
                pieces = self._pieces(file)
            except Unfit as fault:
                faults.append(str(fault))
                continue
            if not file.stat().st_size:
                doubts.append(emptied(file))
            for piece in pieces:
                days[piece.day].append(piece)
        if faults and not days:
            raise BadInput(faults[0])
        # Any day may have had rows in a file that can no longer be read.
        doubt = next(iter([*faults, *doubts]), "")
        return Listing({d: replace(_joined(days[d]), doubt=doubt) for d in sorted(days)}, faults)

    def files(self) -> list[Path]:
        try:
            found = [file for entry in entries_of(self.folder) for file in files_within(entry)]
            return [file for file in found if self.is_data(file)]
        except OSError as error:
            raise BadInput(
                f"Cannot read {error.filename}: {error.strerror}. Check {self.setting}."
            ) from None

    def _pieces(self, file: Path) -> list[Shard]:
        import duckdb
        import pyarrow

        try:
            stat = file.stat()
            form, parts = self.parts(file, (stat.st_size, stat.st_mtime_ns))
        except (duckdb.Error, pyarrow.ArrowException, OSError) as error:
            raise unreadable(file, error) from None
        rows = sum(part.rows for part in parts)
        return [
            Shard(
                part.day,
                "daily",
                fingerprint_of(part),
                stat.st_size * part.rows // rows,
                file.name,
                formats=((str(file), form),),
                rows=part.rows,
            )
            for part in parts
        ]


def emptied(file: Path) -> str:
    return (
        f"{file} has zero bytes, as a failed copy does, so rows that were loaded from it stay."
        " Copy it again, or remove it."
    )


def _joined(pieces: list[Shard]) -> Shard:
    formats = tuple(each for piece in pieces for each in piece.formats)
    return replace(
        pieces[0],
        fingerprint=fingerprint_of(sorted(piece.fingerprint for piece in pieces)),
        size_bytes=sum(piece.size_bytes for piece in pieces),
        files=tuple(file for file, _ in formats),
        formats=formats,
        rows=sum(piece.rows or 0 for piece in pieces),
    )
