"""One file of spend, as an ad platform or a spreadsheet saved it."""

import re
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

from latehits.csv_files import Limit, Row, read_csv
from latehits.errors import BadInput
from latehits.settings.spend import SpendField, SpendSource
from latehits.sources import cells
from latehits.sources.spend import names
from latehits.sources.spend.columns import (
    checked_columns,
    find_columns,
    means_currency,
    micros_per_unit,
    name_of,
)
from latehits.sources.spend.totals import Line, without_totals

_LIMIT = Limit(20_000_000, "Load it into a table, and name that in ga4.spend.")
_NAMING: tuple[SpendField, ...] = ("source", "medium", "campaign", "campaign_id", "account")
_SIGNS = {"€": "EUR", "£": "GBP", "₹": "INR", "US$": "USD", "CA$": "CAD", "A$": "AUD", "R$": "BRL"}
_DOLLARS = ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN", "ARS", "CLP", "COP")
_OTHER_SIGNS = re.compile(r"[^A-Za-z0-9%]{1,3}|kr|zł|Kč|Ft|lei|Fr|R|Rp|TL|\w{1,2}\$")
_HAS_A_DATE = re.compile(r"\d\D+\d|\d{5}")


class Spend(NamedTuple):
    day: date
    source: str
    medium: str
    campaign: str
    currency: str
    # Empty where the file has no such column.
    campaign_id: str
    account: str
    # Cost in millionths, clicks and impressions
    measures: tuple[int | None, ...]


class Report:
    """`currency` is that of rows that name none."""

    def __init__(self, file: Path, settings: SpendSource, currency: str) -> None:
        self.file, self._settings, self._default_currency = file, settings, currency
        self._table = read_csv(file, _LIMIT, lambda row: len(find_columns(row, settings)))
        self._columns = checked_columns(self._table.header, settings, str(file))
        self._rows = [row for row in self._table.rows if not self._is_footnote(row)]
        self._end = self._end_column()
        if (found := self._unnamed_currency_column()) is not None:
            self._columns["currency"] = found
        self._unit = name_of(self._heading("cost")).unit or self._currency_in_titles()

        dates = [self._cell(row, "date") for row in self._rows]
        dates += [row.cell(self._end) for row in self._rows] if self._end is not None else []
        self._order = settings.date_order or cells.date_order_of(dates)
        costs = [self._cell(row, "cost") for row in self._rows]
        self._mark = (
            settings.decimal_mark or cells.decimal_mark_of(costs) or self._mark_by_whole_numbers()
        )
        self._texts, self._stand_in = self._text_columns()
        lines = without_totals(self._table, [self._line(row) for row in self._rows])
        self.spend = [self._spend(each) for each in lines]

    def heading_of(self, field: SpendField) -> str:
        """Empty if it has no such column."""
        return name_of(self._heading(field)).words

    def _is_footnote(self, row: Row) -> bool:
        return sum(map(bool, row.cells)) == 1 and not (
            self._cell(row, "date")[:1].isdigit() or self._cell(row, "cost")[:1].isdigit()
        )

    def _end_column(self) -> int | None:
        """Where the dates are those on which rows start, the column of their last days."""
        if self.heading_of("date") in names.DAYS:
            return None
        for position, cell in enumerate(self._table.header):
            if name_of(cell).words in names.ENDS:
                return position
        beside = self._columns["date"] + 1
        is_of_dates = all(
            re.fullmatch(r"\d+([-/.])\d+\1\d+", row.cell(beside)) for row in self._rows
        )
        return beside if is_of_dates and beside not in self._columns.values() else None

    def _unnamed_currency_column(self) -> int | None:
        """In any language, a column of currencies' codes is the currency."""
        if "currency" in self._columns or name_of(self._heading("cost")).unit:
            return None
        found = {
            position: tuple(row.cell(position) for row in self._rows)
            for position in set(range(len(self._table.header))) - set(self._columns.values())
            if (codes := {c for row in self._rows if not cells.is_blank(c := row.cell(position))})
            if all(map(means_currency, codes))
        }
        if len(set(found.values())) > 1:
            headings = " or ".join(self._table.header[each] for each in sorted(found))
            raise BadInput(
                f"{self.file} may have its currency in {headings}. Name the column under `columns`"
                " in its entry of ga4.spend."
            )
        return min(found, default=None)

    def _mark_by_whole_numbers(self) -> str | None:
        """Where every cost is like 1,234: counts are whole, and so are yen."""
        fields: list[SpendField] = ["clicks", "impressions"]
        usual = self._unit or self._settings.currency or self._default_currency
        if not any(
            map(cells.has_cents, {self._cell(row, "currency") or usual for row in self._rows})
        ):
            fields.append("cost")
        return cells.decimal_mark_beside(self._cell(row, f) for f in fields for row in self._rows)

    def _text_columns(self) -> tuple[list[int], int | None]:
        """With the most varied of the unknown ones, by which totals go if none is the campaign."""
        naming = {self._columns[field] for field in _NAMING if field in self._columns}
        unknown = set(range(len(self._table.header))) - {*self._columns.values(), self._end}
        texts = {
            position: own
            for position in sorted(unknown)
            if (own := [cell for row in self._rows if cells.is_text(cell := row.cell(position))])
        }
        filled = (
            []
            if "campaign" in self._columns
            else [n for n in texts if len(texts[n]) > len(self._rows) / 2]
        )
        return [*naming, *texts], max(filled, key=lambda n: len(set(texts[n])), default=None)

    def _currency_in_titles(self) -> str:
        for title in self._table.titles:
            match = re.fullmatch(r"\W*(.+?)\W+([A-Z]{3})\W*", title)
            if match and name_of(match[1]).words in names.FIELDS["currency"]:
                return match[2]
        return ""

    def _line(self, row: Row) -> Line:
        if len(row.cells) <= self._columns["cost"]:
            raise self._table.fault(
                row, f"it has {len(row.cells)} cells, too few to hold a cost. Check its quotes."
            )
        text = self._cell(row, "date")
        try:
            first = last = cells.read_date(text, self._order) if _HAS_A_DATE.search(text) else None
            if first and self._end is not None and not cells.is_blank(text := row.cell(self._end)):
                last = cells.read_date(text, self._order)
            measures: list[int | None] = [None]
            if text := self._cell(row, "cost"):
                cost, _ = cells.read_amount(text, self._mark)
                measures = [round(cost * micros_per_unit(self._heading("cost")))]
            for field in ("clicks", "impressions"):
                measures.append(
                    cells.read_count(text) if (text := self._cell(row, field)) else None
                )
        except cells.Unreadable as error:
            raise self._table.fault(row, f"{text[:60]!r} {error}") from None
        named = {
            field: self._cell(row, field).lower() for field in _NAMING if field in self._columns
        }
        texts = {n: cell for n in self._texts if not cells.is_blank(cell := row.cell(n))}
        if self._stand_in is not None:
            named["campaign"] = texts.get(self._stand_in, "").lower()
        return Line(row, first, last, named, texts, tuple(measures))

    def _spend(self, line: Line) -> Spend:
        dated = f"{self._cell(line.row, 'date')[:60]!r}"
        if not line.first:
            raise self._table.fault(line.row, f"{dated} is no date. Give each row its day.")
        if not line.is_one_day:
            raise self._table.fault(
                line.row, f"{dated} runs to {line.last}. Export one row per day."
            )
        source, medium, campaign, campaign_id, account = (
            self._cell(line.row, field).lower() for field in _NAMING
        )
        return Spend(
            line.first,
            (source or self._settings.source or "(not set)").lower(),
            (medium or self._settings.medium or "(not set)").lower(),
            campaign or "(not set)",
            self._currency(line.row),
            campaign_id,
            account,
            line.measures,
        )

    def _currency(self, row: Row) -> str:
        """What the row, the header and the amount's sign say. They must agree."""
        cost = self._cell(row, "cost")
        sign = cells.read_amount(cost, self._mark)[1] if cost else ""
        said = [each for each in (self._cell(row, "currency"), self._unit, sign) if each]
        codes = list(_codes_among(said))
        stated = next(iter(codes), self._settings.currency)
        currency = stated or self._default_currency
        if sign and not (any(_codes_among([sign])) or sign == "$" or _OTHER_SIGNS.fullmatch(sign)):
            raise self._table.fault(row, f"{cost[:60]!r} is no amount. Correct it.")
        if set(codes) - {currency} or ("$" in said and currency not in _DOLLARS):
            raise self._table.fault(
                row, f"{cost[:60]!r} is not in {currency}. Correct it, or set its `currency`."
            )
        unclear = [each for each in said if each != "$"]
        is_likely = currency != "USD" and all(map(_OTHER_SIGNS.fullmatch, unclear))
        if unclear and not stated and not is_likely:
            raise self._table.fault(
                row,
                f"{unclear[0][:60]!r} does not say which currency it is in. Use a code such as"
                " USD, or set `currency`.",
            )
        return currency

    def _heading(self, field: SpendField) -> str:
        return self._table.header[self._columns[field]] if field in self._columns else ""

    def _cell(self, row: Row, field: SpendField) -> str:
        cell = row.cell(self._columns[field]) if field in self._columns else ""
        return "" if cells.is_blank(cell) else " ".join(cell.split())


def _codes_among(words: list[str]) -> Iterator[str]:
    for each in words:
        if cells.is_currency(code := _SIGNS.get(each, each.upper())):
            yield code
