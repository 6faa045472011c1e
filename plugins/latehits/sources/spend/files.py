"""Spend in CSV files, as ad platforms and spreadsheets save them. Its rows travel in the plan."""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from latehits.errors import BadInput
from latehits.settings.spend import SpendField, SpendSource
from latehits.shards import Shard, fingerprint_of
from latehits.sources.spend import cells
from latehits.sources.spend.columns import checked_columns, find_columns, plain

_LARGEST_FILE = 20_000_000
_LINES_ABOVE_HEADER = 30
_SUFFIXES = (".csv", ".tsv", ".txt")
_TOTAL = re.compile(r"(grand |sub)?totals?\b", re.IGNORECASE)
_SIGNS = {"€": "EUR", "£": "GBP", "₹": "INR", "US$": "USD", "CA$": "CAD", "A$": "AUD", "R$": "BRL"}
_DOLLARS = ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN", "ARS", "CLP", "COP")


class Campaign(NamedTuple):
    day: date
    source: str
    medium: str
    name: str
    currency: str


# Cost in millionths, clicks and impressions
Measures = list[int | None]


@dataclass(frozen=True)
class SpendFiles:
    """`path` is a file or a folder. `currency` is that of rows that name none."""

    path: Path
    settings: SpendSource
    currency: str

    @property
    def name(self) -> str:
        return str(self.path)

    def shards(self) -> dict[date, Shard]:
        spend: dict[Campaign, Measures] = {}
        try:
            for file in self._oldest_first():  # Downloads overlap, and the latest restates.
                spend |= _Report(file, self.settings, self.currency).totals()
        except OSError as error:
            raise BadInput(
                f"Cannot read {error.filename}: {error.strerror}. Check ga4.spend."
            ) from None
        lines = defaultdict(list)
        for campaign, measures in sorted(spend.items()):
            numbers = ["" if each is None else str(each) for each in measures]
            lines[campaign.day].append("\t".join([*map(str, campaign), *numbers]))
        texts = {day: "\n".join(each) for day, each in lines.items()}
        return {
            day: Shard(day, "daily", fingerprint_of(text), len(text), self.name, lines=text)
            for day, text in texts.items()
        }

    def _oldest_first(self) -> list[Path]:
        if not self.path.is_dir():
            return [self.path]
        # A spreadsheet's lock file, or a hidden one, holds no spend.
        files = [each for each in self.path.iterdir() if not each.name.startswith((".", "~$"))]
        for each in files:
            if each.suffix.lower() not in _SUFFIXES:
                raise BadInput(f"{each} is no CSV file. Save it as one, or move it elsewhere.")
        return sorted(files, key=lambda each: (each.stat().st_mtime_ns, each.name))


class _Report:
    """One file."""

    def __init__(self, file: Path, settings: SpendSource, currency: str) -> None:
        self.file, self.settings, self.currency = file, settings, currency
        (_, self.header), *rows = self._table()
        self.columns = checked_columns(self.header, settings, str(file))
        self.rows = [(line, row) for line, row in rows if not self._is_decoration(row)]
        dates = [self._cell(row, "date") for _, row in self.rows]
        costs = [self._cell(row, "cost") for _, row in self.rows]
        self.order = settings.date_order or cells.date_order_of(dates)
        self.mark = settings.decimal_mark or cells.decimal_mark_of(costs)

    def totals(self) -> dict[Campaign, Measures]:
        """A report may split a campaign's day by ad or by device."""
        totals: dict[Campaign, Measures] = {}
        for line, row in self.rows:
            try:
                campaign, measures = self._read(row)
            except cells.Unreadable as error:
                raise BadInput(f"{self.file}, line {line}: {error}") from None
            earlier = totals.get(campaign, [None] * len(measures))
            totals[campaign] = [
                a if b is None else (a or 0) + b for a, b in zip(earlier, measures, strict=True)
            ]
        return totals

    def _table(self) -> list[tuple[int, list[str]]]:
        """The header and the rows below it, each after its line number."""
        text = _text_of(self.file)
        tops = [
            (len(find_columns(row, self.settings)), len(row), -line, delimiter)
            for delimiter in ",;\t|"
            for line, row in islice(self._rows(text, delimiter, strict=False), _LINES_ABOVE_HEADER)
        ]
        if not tops:
            raise BadInput(f"{self.file} is empty. For no spend at all, leave its header in it.")
        *_, line, delimiter = max(tops)
        return [each for each in self._rows(text, delimiter, strict=True) if each[0] >= -line]

    def _rows(self, text: str, delimiter: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict
        )
        try:
            for row in reader:
                if any(tidy := [" ".join(each.split()) for each in row]):
                    yield reader.line_num, tidy
        except csv.Error as error:
            if strict:
                raise BadInput(
                    f"{self.file}, line {reader.line_num}: {error}. Check its quotes."
                ) from None

    def _is_decoration(self, row: Sequence[str]) -> bool:
        """A total, a footnote, or the header once more."""
        if row == self.header or any(each.startswith("Total: ") for each in row):
            return True
        dated, campaign = self._cell(row, "date"), self._cell(row, "campaign")
        if re.search(r"\d", dated) and not _TOTAL.match(dated):
            return sum(map(bool, row)) == 1 and not dated[0].isdigit()
        return sum(map(bool, row)) == 1 or any(map(_TOTAL.match, row)) or not (dated or campaign)

    def _read(self, row: Sequence[str]) -> tuple[Campaign, Measures]:
        if any(row[len(self.header) :]) or len(row) <= self.columns["cost"]:
            raise cells.Unreadable(
                f"it has {len(row)} cells and the header {len(self.header)}. Check its quotes."
            )
        text = self._cell(row, "date")
        try:
            day = cells.read_date(text, self.order)
            self._check_is_one_day(row, text)
            text = self._cell(row, "cost")
            cost, sign = cells.read_amount(text, self.mark) if text else (None, "")
            currency = self._currency(row, sign)
            measures: Measures = [None if cost is None else round(cost * 1_000_000)]
            for field in ("clicks", "impressions"):
                text = self._cell(row, field)
                measures.append(cells.read_count(text) if text else None)
        except cells.Unreadable as error:
            raise cells.Unreadable(f"{text[:60]!r} {error}") from None
        source = self._cell(row, "source") or self.settings.source
        medium = self._cell(row, "medium") or self.settings.medium
        source, medium, name = (
            (each or "(not set)").lower() for each in (source, medium, self._cell(row, "campaign"))
        )
        return Campaign(day, source, medium, name, currency), measures

    def _check_is_one_day(self, row: Sequence[str], start: str) -> None:
        if plain(self.header[self.columns["date"]]) == "reporting starts":
            for name, end in zip(self.header, row, strict=False):
                if plain(name) == "reporting ends" and end != start:
                    raise cells.Unreadable(f"runs to {end}. Export one row per day.")

    def _currency(self, row: Sequence[str], sign: str) -> str:
        in_header = re.search(r"\(([A-Z]{3})\)", self.header[self.columns["cost"]])
        named = self._cell(row, "currency").upper() or (in_header[1] if in_header else None)
        by_sign = sign if re.fullmatch("[A-Z]{3}", sign) else _SIGNS.get(sign)
        stated = named or self.settings.currency
        currency = stated or by_sign or self.currency
        if not re.fullmatch("[A-Z]{3}", currency):
            raise cells.Unreadable(f"has the currency {currency!r}. Use a code such as USD.")
        if by_sign not in (None, currency) or (sign == "$" and currency not in _DOLLARS):
            raise cells.Unreadable(f"is not in {currency}. Correct it, or set its `currency`.")
        if not by_sign and sign not in ("", "$"):
            if not re.fullmatch(r"[^A-Za-z0-9%]{1,3}|kr|zł|Kč|Ft|lei|R|\w{1,2}\$", sign):
                raise cells.Unreadable("is no amount. Correct it.")
            if not stated and currency == "USD":
                raise cells.Unreadable("does not say which currency it is in. Set `currency`.")
        return currency

    def _cell(self, row: Sequence[str], field: SpendField) -> str:
        number = self.columns.get(field, len(row))
        return "" if number >= len(row) or cells.is_blank(row[number]) else row[number]


def _text_of(file: Path) -> str:
    if file.stat().st_size > _LARGEST_FILE:
        raise BadInput(f"{file} is over 20 MB. Load it into a table, and name that in ga4.spend.")
    data = file.read_bytes()
    # Unicode, else Excel's default. Libraries that guess take a short file's € for three letters.
    for encoding in (json.detect_encoding(data), "cp1252"):
        with suppress(UnicodeDecodeError):
            if "\0" not in (text := data.decode(encoding)):
                return text
    raise BadInput(f"{file} is not text. Save it as CSV, in UTF-8.")
