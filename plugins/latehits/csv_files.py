"""Reads a CSV file as people, spreadsheets and web tools save it. No message quotes a cell."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from latehits.errors import BadInput

_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 50
_LINES_OF_A_HEADER = 10
_EXCELS_HINT = re.compile(r'\A"?sep=."?[,;\t ]*$', re.MULTILINE)
# How many of a row's cells are names of columns that the caller looks for.
CountsNames = Callable[[Sequence[str]], int]


class Limit(NamedTuple):
    most_bytes: int
    # What to do about a larger file.
    advice: str

    def check(self, name: str, content: bytes) -> None:
        if len(content) > self.most_bytes:
            raise BadInput(f"{name} is over {self.most_bytes // 10**6} MB. {self.advice}")


class Row(NamedTuple):
    # 0 for a row that comes from no file.
    line: int
    # Without the spaces around them. There may be fewer than the header has.
    cells: list[str]

    def cell(self, position: int) -> str:
        return self.cells[position] if position < len(self.cells) else ""


@dataclass(frozen=True)
class Csv:
    name: str
    # The lines above the header.
    titles: list[str]
    header: list[str]
    # Without empty ones, and without the header's repeats where files were joined.
    rows: list[Row]

    def fault(self, row: Row, message: str) -> BadInput:
        where = f"{self.name}, line {row.line}" if row.line else self.name
        return BadInput(f"{where}: {message}")


def read_csv(file: Path, limit: Limit, counts_names: CountsNames | None = None) -> Csv:
    """The header is the first line with the most known names. Without a count, the first line."""
    try:
        with file.open("rb") as opened:
            content = opened.read(limit.most_bytes + 1)
    except OSError as error:
        raise BadInput(f"Cannot read {file}: {error.strerror}. Check the path.") from None
    return parse_csv(str(file), content, limit, counts_names)


def parse_csv(
    name: str, content: bytes, limit: Limit, counts_names: CountsNames | None = None
) -> Csv:
    limit.check(name, content)
    lines = io.StringIO(_text_of(name, content), newline=None).readlines()
    if lines:
        lines[0] = _EXCELS_HINT.sub("", lines[0])
    start, delimiter = _find_header(name, lines, counts_names)
    header, *rows = _rows(name, lines, start, delimiter)
    table = Csv(name, [each.strip() for each in lines[:start]], header.cells, [])
    for row in rows:
        if any(row.cells[len(table.header) :]):
            raise table.fault(
                row,
                f"it has {len(row.cells)} cells and the header, on line {header.line},"
                f" {len(table.header)}. Put quotes around a value that holds"
                f" {delimiter!r}, and the names of the columns first.",
            )
        if row.cells != table.header:
            table.rows.append(row)
    return table


def _text_of(name: str, content: bytes) -> str:
    # It tries these in order, after a byte-order mark. Libraries that guess misread short files.
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(content or b"\n", user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    is_known = str(decoded.original_encoding).startswith(("utf", "windows-1252"))
    if "\0" in text or decoded.contains_replacement_characters or not is_known:
        raise BadInput(f"{name} is not text in a known encoding. Save it as 'CSV UTF-8'.")
    return text.replace("\ufeff", "")


def _find_header(
    name: str, lines: Sequence[str], counts_names: CountsNames | None
) -> tuple[int, str]:
    """Its position among the lines, and its delimiter."""
    filled = [n for n, line in enumerate(lines) if line.strip(f'{_DELIMITERS}" \n')]
    if not filled:
        raise BadInput(f"{name} is empty. Give it a line with the names of its columns.")

    def fitness(candidate: tuple[int, str]) -> tuple[int, int]:
        start, delimiter = candidate
        some = lines[start : start + _LINES_OF_A_HEADER]
        try:
            cells = next(csv.reader(some, delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            return 0, 0
        cells = [each.strip() for each in cells]
        return counts_names(cells) if counts_names else 0, sum(map(bool, cells))

    starts = filled[: _LINES_ABOVE_HEADER if counts_names else 1]
    return max(((start, each) for start in starts for each in _DELIMITERS), key=fitness)


def _rows(name: str, lines: Sequence[str], start: int, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for cells in reader:
            if any(tidy := [each.strip() for each in cells]):
                yield Row(line, tidy)
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise BadInput(f"{name}, line {line}: {error}. Check its quotes.") from None
