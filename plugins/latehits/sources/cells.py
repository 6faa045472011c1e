"""Dates and amounts as programs write them. A whole column decides how to read each cell."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from functools import cache, lru_cache
from itertools import product

_TIME = re.compile(
    r"[T ,]+\d{1,2}:\d\d[\d:.]*\s?(?:[AP]M)?\s?(?:[A-Z]{1,4})?\s?(?:[-+][\d:]+)?$", re.IGNORECASE
)
_YEAR_FIRST = re.compile(r"(\d{4})[-./\s年년]+(\d\d?)[-./\s月월]+(\d\d?)[.日일]?")
_YEAR_LAST = re.compile(r"(?<!\d)(\d\d?)([./-]) ?(\d\d?)[./-] ?(\d{4}|\d\d)")
_WORD = re.compile(r"[^\W\d_年月日년월일]+")
_BETWEEN_WORDS = {"st", "nd", "rd", "th", "er", "de", "del", "r", "\u0433", "\u0440"}
# Where two languages give a word different months, the earlier one wins.
_LANGUAGES = "en en_GB de de_AT fr es it pt nl pl cs sk sv da nb fi tr ru uk ro hu el id ja zh ko"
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
    return not cell.strip("-\u2013\u2014 ") or cell.casefold() in ("n/a", "#n/a", "null", "nan")


def is_text(cell: str) -> bool:
    return not is_blank(cell) and any(map(str.isalpha, cell))


@cache
def is_currency(code: str) -> bool:
    from babel.numbers import is_currency as is_known

    return is_known(code)


def date_order_of(cells: Collection[str]) -> str | None:
    """None unless some date rules the other order out."""
    for match in filter(None, map(_YEAR_LAST.search, cells)):
        if int(match[1]) > 12 or match[2] == ".":
            return "day_first"
        if int(match[3]) > 12:
            return "month_first"
    return None


@lru_cache(maxsize=4096)
def read_date(cell: str, order: str | None) -> date:
    text = _TIME.sub("", unicodedata.normalize("NFKC", cell))
    if serial := re.fullmatch(r"([345]\d{4})(?:[.,]\d+)?", text):
        return _SPREADSHEET_EPOCH + timedelta(days=int(serial[1]))
    if parts := _year_month_day(text, order):
        year, month, day = map(int, parts)
        with suppress(ValueError):
            if 1970 < (found := date(year + 2000 * (year < 100), month, day)).year < 2100:
                return found
    raise Unreadable("is no date. Export one row per day, with dates such as 2024-01-31.")


def _year_month_day(text: str, order: str | None) -> Sequence[str] | None:
    words = _WORD.findall(text.casefold())
    months, weekdays = _calendar_words() if words else ({}, set())
    if not all(each in months or each in weekdays or each in _BETWEEN_WORDS for each in words):
        return None
    numbers = re.findall(r"\d+", text)
    # In some languages `mar` is also Tuesday, which comes first.
    if len(numbers) == 2 and (named := [months[each] for each in words if each in months]):
        year, day = numbers if len(numbers[0]) == 4 else numbers[::-1]
        is_whole = len(year) == 4 or re.fullmatch(r"\d+\W+\w+\W+\d\d", text)
        return (year, named[-1], day) if is_whole else None
    if not all(each in weekdays or each in _BETWEEN_WORDS for each in words):
        return None
    digits = _WORD.sub("", text).lstrip(" ,.").rstrip(" ,().月日월일")
    if match := re.fullmatch(r"(\d{4})(\d\d)(\d\d)(?:\.0)?", digits) or _YEAR_FIRST.fullmatch(
        digits
    ):
        return match.groups()
    if not (match := _YEAR_LAST.fullmatch(digits)):
        return None
    first, _, second, year = match.groups()
    if order is None and int(first) != int(second):
        raise Unreadable("may have its day or its month first. Set date_order.")
    return (year, second, first) if order == "day_first" else (year, first, second)


@cache
def _calendar_words() -> tuple[dict[str, str], set[str]]:
    """The number of each month's names, and the names of the weekdays."""
    from babel import Locale

    months: dict[str, str] = {}
    weekdays: set[str] = set()
    for locale in map(Locale.parse, _LANGUAGES.split()):
        for context, width in product(("format", "stand-alone"), ("wide", "abbreviated")):
            for number, name in locale.months[context][width].items():
                months.setdefault(name.casefold().rstrip("."), str(number))
            weekdays.update(
                _WORD.findall(" ".join(locale.days[context][width].values()).casefold())
            )
    return months, weekdays


def decimal_mark_of(cells: Collection[str]) -> str | None:
    """None unless some amount rules the other mark out."""
    for match in filter(None, (_AMOUNT.fullmatch(_unspaced(each)) for each in cells)):
        marks = [mark for mark, pattern in _NUMBERS.items() if pattern.fullmatch(match["number"])]
        if len(marks) == 1:
            return marks[0]
    return None


def decimal_mark_beside(whole_numbers: Iterable[str]) -> str | None:
    """The one that does not part their thousands."""
    grouped = filter(None, (re.search(r"\d([.,])\d{3}(?!\d)", each) for each in whole_numbers))
    return next(("." if match[1] == "," else "," for match in grouped), None)


def has_cents(currency: str) -> bool:
    from babel.numbers import get_currency_precision

    return get_currency_precision(currency) > 0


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
