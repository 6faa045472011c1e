"""Exchange rates from a file or a table, as what each currency is worth in the reporting one."""

import zipfile
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

from latehits.csv_files import Csv, Limit, Row, parse_csv, read_csv
from latehits.dates import widened
from latehits.errors import BadInput
from latehits.settings.rates import RatesSource
from latehits.shards import Shard, fingerprint_of, part
from latehits.sources import cells
from latehits.sources.spend.columns import name_of
from latehits.sources.spend.names import DAYS, FIELDS
from latehits.sources.tables import NamedTable
from latehits.warehouses.base import Warehouse

_LIMIT = Limit(20_000_000, "Load it into a table, and name that in ga4.rates.")
_NAMES = {
    "date": ("rate date", *DAYS),
    "from_currency": ("from currency", "from", "base currency", "base", "source currency"),
    "to_currency": ("to currency", "to", "quote currency", "quote", "target currency", "target"),
    "currency": FIELDS["currency"],
    "rate": ("rate", "exchange rate", "fx rate", "conversion rate"),
}
_SIDES = ("from_currency", "to_currency")
# One unit of the first currency costs so many of the second.
Quotes = dict[tuple[str, str], Decimal]


@dataclass(frozen=True)
class Rates:
    """It lists only `days`, each with the rates in force on it, so a long history costs nothing."""

    settings: RatesSource
    currency: str
    warehouse: Warehouse
    # How many days before and after a day of the source its events may be dated.
    earlier: int = 0
    later: int = 0
    days: Collection[date] = ()

    @property
    def name(self) -> str:
        return str(self.settings.file or self.settings.table)

    def on(self, days: Collection[date]) -> "Rates":
        return replace(self, days=widened(days, self.earlier, self.later))

    def shards(self) -> dict[date, Shard]:
        ages = [timedelta(each) for each in range(self.settings.max_age_days, -1, -1)]
        days = sorted(self.days)
        quoted = self._quotes({day - age for day in days for age in ages}) if days else {}
        if quoted and not any(self.currency in pair for each in quoted.values() for pair in each):
            raise BadInput(
                f"{self.name} has no rate of {self.currency}, the reporting currency. Add its"
                " rates, or correct ga4.currency."
            )
        worth = {day: _worth(quotes, self.currency) for day, quotes in quoted.items()}
        in_force = {
            day: {code: rate for age in ages for code, rate in worth.get(day - age, {}).items()}
            for day in days
        }
        return {day: self._shard(day, rates) for day, rates in in_force.items() if rates}

    def _shard(self, day: date, rates: dict[str, float]) -> Shard:
        quotes = {code: f"{code}={rate:.12g}" for code, rate in sorted(rates.items())}
        text = " ".join([str(day), *quotes.values()])
        parts = dict(part(code, quote, 1) for code, quote in quotes.items())
        return Shard(
            day, "daily", fingerprint_of(text), len(text), self.name, parts=parts, lines=text
        )

    def _quotes(self, days: Collection[date]) -> dict[date, Quotes]:
        table = _file(self.settings.file) if self.settings.file else self._table(days)
        quoted: dict[date, Quotes] = defaultdict(dict)
        for row, day, pair, rate in _Sheet(table, self.settings).quotes(days):
            if quoted[day].setdefault(pair, rate) != rate:
                raise table.fault(row, f"{' to '.join(pair)} has two rates on {day}. Keep one.")
        return quoted

    def _table(self, days: Collection[date]) -> Csv:
        table = NamedTable(self.warehouse, self.name, "ga4.rates")
        header = table.columns()
        layout = _Sheet(Csv(self.name, [], header, []), self.settings)
        used = [header[each] for each in sorted({*layout.named.values(), *layout.currencies})]
        day = self.warehouse.identifier(header[layout.named["date"]])
        rows = table.query(
            f"select {', '.join(map(self.warehouse.identifier, used))} from {table.quoted}"
            f" where cast({day} as date) between date '{min(days)}' and date '{max(days)}'"
        )
        texts = ([str(each) if each is not None else "" for each in row.values()] for row in rows)
        return Csv(self.name, [], used, [Row(0, each) for each in texts])


class _Sheet:
    """A row for each rate, or a row for each day with a column for each currency."""

    def __init__(self, table: Csv, settings: RatesSource) -> None:
        self._table, self._settings = table, settings
        self.named = _named_columns(table.header)
        self.currencies = {} if "rate" in self.named else _currency_columns(table.header)
        sides = {*self.named, *(side for side in _SIDES if getattr(settings, side))} & {*_SIDES}
        if "date" not in self.named or not (self.currencies or "rate" in self.named):
            raise BadInput(
                f"{table.name} needs the columns date, from_currency, to_currency and rate, or a"
                f" date and a column for each currency. It has: {', '.join(table.header)[:300]}."
            )
        if not self.currencies and len(sides) + ("currency" in self.named and bool(sides)) < 2:
            raise BadInput(
                f"{table.name} does not say which way its rates go. In ga4.rates, set to_currency:"
                " EUR if a rate is the euros that one unit of its currency costs, or"
                " from_currency: EUR if it is the units that one euro costs."
            )

    def quotes(
        self, days: Collection[date]
    ) -> Iterator[tuple[Row, date, tuple[str, str], Decimal]]:
        rows = [row for row in self._table.rows if sum(map(bool, row.cells)) > 1]
        positions = self.currencies or {self.named["rate"]: ""}
        dates = [row.cell(self.named["date"]) for row in rows]
        order = self._settings.date_order or cells.date_order_of(dates)
        amounts = [row.cell(each) for row in rows for each in positions]
        # Among rates that have no comma, 1.085 is no thousand.
        mark = cells.decimal_mark_of(amounts) if any("," in each for each in amounts) else "."
        mark = self._settings.decimal_mark or mark
        for row, text in zip(rows, dates, strict=True):
            try:
                day = cells.read_date(text, order)
                for position, code in positions.items() if day in days else ():
                    if not cells.is_blank(text := row.cell(position)):
                        rate, sign = cells.read_amount(text, mark)
                        if rate <= 0 or sign.isalnum() or sign == "%":
                            raise cells.Unreadable("is no rate. Correct it, or leave it empty.")
                        yield row, day, self._pair(row, code), rate
            except cells.Unreadable as error:
                raise self._table.fault(row, f"{text[:60]!r} {error}") from None

    def _pair(self, row: Row, code: str) -> tuple[str, str]:
        own = {field: row.cell(position).upper() for field, position in self.named.items()}
        start, end = (own.get(side) or getattr(self._settings, side) for side in _SIDES)
        if code:  # The European Central Bank gives what one euro costs.
            pair = (code, end) if end else (start or "EUR", code)
        else:
            pair = (start or own.get("currency", ""), end or own.get("currency", ""))
        for each in pair:
            if not (each.isalpha() and each.isascii() and len(each) == 3):
                raise self._table.fault(
                    row, f"{each[:60]!r} is no currency. Use a code such as USD."
                )
        return pair


def _worth(quotes: Quotes, currency: str) -> dict[str, float]:
    """Of one unit of each currency: by its own quote, else through a currency that has one."""
    both_ways = {(end, start): 1 / rate for (start, end), rate in quotes.items()} | quotes
    direct = {start: rate for (start, end), rate in both_ways.items() if end == currency}
    crossed = {
        start: rate * direct[end]
        for (start, end), rate in sorted(both_ways.items())
        if end in direct
    }
    return {code: float(rate) for code, rate in (crossed | direct).items() if code != currency}


def _file(file: Path) -> Csv:
    def counts_names(header: Sequence[str]) -> int:
        named = _named_columns(header)
        return len(named) + ("date" in named and len(_currency_columns(header)))

    if file.suffix.lower() != ".zip":
        return read_csv(file, _LIMIT, counts_names)
    try:
        with zipfile.ZipFile(file) as archive:
            [name] = archive.namelist()
            with archive.open(name) as member:
                content = member.read(_LIMIT.most_bytes + 1)
    except (OSError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error):
        raise BadInput(f"{file} is no ZIP of one CSV file. Check the path, or unpack it.") from None
    return parse_csv(str(file), content, _LIMIT, counts_names)


def _named_columns(header: Sequence[str]) -> dict[str, int]:
    words = [name.words if not name.unit else "" for name in map(name_of, header)]
    return {
        field: words.index(name)
        for field, usual in _NAMES.items()
        if (name := next((each for each in usual if each in words), None))
    }


def _currency_columns(header: Sequence[str]) -> dict[int, str]:
    return {n: cell.upper() for n, cell in enumerate(header) if cells.is_currency(cell.upper())}
