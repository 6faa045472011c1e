"""Dates and amounts as programs write them. A whole column decides how to read each cell."""

import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal

_TIME = re.compile(r"[T ]+\d{1,2}:\d\d.*$")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ", re.IGNORECASE)
_NUMERIC_DATE = re.compile(r"(\d{1,2})([./-]) ?(\d{1,2})[./-] ?(\d{4}|\d\d)")
_DATE_FORMATS = ("%Y %m %d", "%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%d %b %y")
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_AMOUNT = re.compile(r"(?P<before>[^\d.,]*)(?P<number>[\d.,]*\d)(?P<after>[^\d]*)")
_NUMBERS = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}(\{other}\d{{2,3}})*\{other}\d{{3}})(\{mark}\d+)?")
    for mark, other in [(".", ","), (",", ".")]
}
_LARGEST = 10**12


class Unreadable(ValueError):
    """The message follows the cell's text."""


def is_blank(cell: str) -> bool:
    return not cell.strip("-\u2013\u2014 ") or cell.casefold() in ("n/a", "null", "nan")


def date_order_of(cells: Collection[str]) -> str | None:
    """None unless some date rules the other order out."""
    for match in filter(None, (_NUMERIC_DATE.fullmatch(_TIME.sub("", each)) for each in cells)):
        if int(match[1]) > 12 or match[2] == ".":
            return "day_first"
        if int(match[3]) > 12:
            return "month_first"
    return None


def read_date(cell: str, order: str | None) -> date:
    text = _WEEKDAY.sub("", _TIME.sub("", cell))
    with suppress(ValueError):
        if re.fullmatch(r"[45]\d{4}", text):
            return _SPREADSHEET_EPOCH + timedelta(days=int(text))
        if re.fullmatch(r"20\d{6}", text):
            return date.fromisoformat(text)
    if match := _NUMERIC_DATE.fullmatch(text):
        first, second, year = int(match[1]), int(match[3]), 2000 + int(match[4]) % 2000
        if order is None and first != second:
            raise Unreadable("may have its day or its month first. Set date_order.")
        text = f"{year} {second} {first}" if order == "day_first" else f"{year} {first} {second}"
    words = " ".join(re.findall(r"\d+|[A-Za-z]{3,}", text))
    for each in _DATE_FORMATS:
        with suppress(ValueError):
            if 2000 <= (day := datetime.strptime(words, each).date()).year < 2100:
                return day
    raise Unreadable("is no date. Export one row per day, with dates such as 2024-01-31.")


def decimal_mark_of(cells: Collection[str]) -> str | None:
    """None unless some amount rules the other mark out."""
    for match in filter(None, (_AMOUNT.fullmatch(_unspaced(each)) for each in cells)):
        marks = [mark for mark, pattern in _NUMBERS.items() if pattern.fullmatch(match["number"])]
        if len(marks) == 1:
            return marks[0]
    return None


def read_amount(cell: str, mark: str | None) -> tuple[Decimal, str]:
    """The number, and the sign or code of its currency, if any."""
    if re.fullmatch(r"-?\d([.,]\d+)?[eE][-+]?\d\d?", cell):
        cell, mark = f"{Decimal(cell.replace(',', '.')):f}", "."
    match = _AMOUNT.fullmatch(_unspaced(cell))
    readings = {
        Decimal(re.sub(rf"[^\d{each}]", "", match["number"]).replace(each, "."))
        for each in mark or _NUMBERS
        if match and _NUMBERS[each].fullmatch(match["number"])
    }
    if not match or not readings:
        raise Unreadable("is no number, or not written like the others. Correct it.")
    if len(readings) > 1:
        raise Unreadable("may have a decimal mark or a thousands separator. Set decimal_mark.")
    if (number := readings.pop()) >= _LARGEST:
        raise Unreadable("is a trillion or more. Correct it.")
    around = match["before"] + match["after"]
    is_negative = re.search(r"[-\u2212(]", around)
    return -number if is_negative else number, re.sub(r"[-+\u2212().]", "", around)


def read_count(cell: str) -> int:
    digits = re.sub(r"[.,]0{1,2}$", "", _unspaced(cell))
    if not re.fullmatch(r"\d{1,12}|\d{1,3}([.,]\d{2,3}){0,2}[.,]\d{3}", digits):
        raise Unreadable("is no whole number. Correct it.")
    return int(re.sub(r"\D", "", digits))


def _unspaced(cell: str) -> str:
    return re.sub(r"[\s'\u2019]", "", unicodedata.normalize("NFKC", cell))
