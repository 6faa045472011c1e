from datetime import UTC, date, datetime

import pytest

from latehits.dates import DateRange, parse_day, ranges_of
from latehits.errors import BadInput

DAY = date(2024, 1, 31)


@pytest.mark.parametrize(
    "typed",
    [
        *["2024-01-31", "20240131", " 2024-01-31\r\n", "2024/1/31", "2024.01.31"],
        *["2024-01-31T00:00:00Z", "2024-01-31 00:00:00.000"],
        *[20240131, DAY, datetime(2024, 1, 31, tzinfo=UTC)],
    ],
)
def test_a_day_that_starts_with_its_year_is_read(typed):
    assert parse_day(typed) == DAY


@pytest.mark.parametrize(
    "typed",
    [
        *["01/02/2024", "31.01.2024", "24-01-31", "01022024", "2024131", "31 Jan 2024", "45322"],
        *["2023-02-29", "2024-31-01", "2024-01-31T23:00:00", "2024-01-31T00:00:00-08:00"],
        *["", None, "yesterday"],
    ],
)
def test_anything_else_is_refused_with_the_accepted_forms(typed):
    with pytest.raises(BadInput, match="2024-01-31 or 20240131"):
        parse_day(typed)


def test_a_slip_in_the_year_and_a_reversed_range_are_refused():
    with pytest.raises(BadInput, match="Check the year"):
        parse_day("0224-01-31")
    with pytest.raises(BadInput, match="Swap them"):
        DateRange.parse("20240201", "2024-01-31")


def test_a_range_includes_both_ends_and_the_leap_day():
    dates = DateRange.parse("2024-02-28", "20240301")
    assert list(dates) == [date(2024, 2, 28), date(2024, 2, 29), date(2024, 3, 1)]
    assert dates.end in dates
    assert date(2024, 3, 2) not in dates
    assert str(dates.widened(28, 1)) == "2024-01-31 to 2024-03-02"


def test_days_group_into_unbroken_ranges_of_limited_length():
    days = [date(2024, 3, n) for n in (7, 1, 2, 3, 3, 4, 5)]
    assert [(r.start.day, r.end.day) for r in ranges_of(days)] == [(1, 5), (7, 7)]
    assert [(r.start.day, r.end.day) for r in ranges_of(days, 3)] == [(1, 3), (4, 5), (7, 7)]
