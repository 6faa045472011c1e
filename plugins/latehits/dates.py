"""Days and ranges of days, as plain values."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from latehits.errors import BadInput

ONE_DAY = timedelta(days=1)
# Long before any export, and far enough from year 1 that no reach can overflow.
EARLIEST_DAY = date(1990, 1, 1)
_LONGEST_PAUSE_DAYS = 3
_YEAR_FIRST = re.compile(
    r"(\d{4})(\d\d)(\d\d)|(\d{4})[-/.](\d\d?)[-/.](\d\d?)"
    # Spreadsheets and Airflow write a day as its midnight.
    r"(?:[T ]00:00(?::00(?:\.0+)?)?(?:Z|\+00:00)?)?",
    re.ASCII,
)


def parse_day(value: object) -> date:
    """Only forms that start with the year: 01/02/2024 means different days in different places."""
    text = str(value).strip()
    match = _YEAR_FIRST.fullmatch(text)
    if not match:
        raise BadInput(
            f"{text[:40]!r} is not a date that can be read one way only."
            " Write the year first, as 2024-01-31 or 20240131."
        )
    try:
        day = date(*(int(part) for part in match.groups() if part))
    except ValueError as error:
        raise BadInput(
            f"{text!r} is not a date: {error}. Write it as 2024-01-31 or 20240131."
        ) from None
    if day < EARLIEST_DAY:
        raise BadInput(f"{day} is before {EARLIEST_DAY}. Check the year.")
    return day


@dataclass(frozen=True, order=True)
class DateRange:
    """Both ends are included."""

    start: date
    end: date

    def __post_init__(self) -> None:
        if self.start > self.end:
            raise BadInput(f"The start, {self.start}, is after the end, {self.end}. Swap them.")

    @classmethod
    def parse(cls, start: object, end: object) -> "DateRange":
        return cls(parse_day(start), parse_day(end))

    @classmethod
    def spanning(cls, days: Iterable[date]) -> "DateRange":
        ordered = sorted(days)
        return cls(ordered[0], ordered[-1])

    def widened(self, earlier: int, later: int) -> "DateRange":
        return DateRange(self.start - earlier * ONE_DAY, self.end + later * ONE_DAY)

    def __iter__(self) -> Iterator[date]:
        return map(date.fromordinal, range(self.start.toordinal(), self.end.toordinal() + 1))

    def __len__(self) -> int:
        return (self.end - self.start).days + 1

    def __contains__(self, day: date) -> bool:
        return self.start <= day <= self.end

    def __str__(self) -> str:
        return str(self.start) if self.start == self.end else f"{self.start} to {self.end}"


def parse_period(start: str | None, end: str | None) -> DateRange | None:
    if (start is None) != (end is None):
        raise BadInput("Give both --start and --end, or neither.")
    return None if start is None else DateRange.parse(start, end)


def ranges_of(days: Iterable[date], longest: int | None = None) -> list[DateRange]:
    """Group days into unbroken ranges, oldest first, each of at most `longest` days."""
    ends: list[list[date]] = []
    for day in sorted(set(days)):
        if ends and ends[-1][1] + ONE_DAY == day and (day - ends[-1][0]).days != longest:
            ends[-1][1] = day
        else:
            ends.append([day, day])
    return [DateRange(start, end) for start, end in ends]


def widened(days: Iterable[date], earlier: int, later: int) -> set[date]:
    """The days, each with the `earlier` days before it and the `later` days after it."""
    if not earlier and not later:
        return set(days)
    return {day for each in ranges_of(days) for day in each.widened(earlier, later)}


def as_ranges(days: Iterable[date]) -> list[list[str]]:
    """As JSON holds them."""
    return [[str(each.start), str(each.end)] for each in ranges_of(days)]


def days_in(ranges: Iterable[Iterable[str]]) -> set[date]:
    return {day for ends in ranges for day in DateRange(*map(date.fromisoformat, ends))}


def in_words(days: Iterable[date]) -> str:
    """A few ranges, or else a count and the span."""
    ranges = ranges_of(days)
    if len(ranges) < 4:
        return ", ".join(map(str, ranges)) or "no date"
    return f"{sum(map(len, ranges)):,} days from {ranges[0].start} to {ranges[-1].end}"


def first_of_spell(day: date, days: Collection[date]) -> date:
    """Goes back from `day` through `days`, over short pauses."""
    for each in sorted(days, reverse=True):
        if 0 < (day - each).days <= _LONGEST_PAUSE_DAYS + 1:
            day = each
    return day
