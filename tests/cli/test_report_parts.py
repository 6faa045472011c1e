"""The calendar's layout, the arithmetic of late data, and the overview's days and numbers."""

from datetime import UTC, date, datetime, timedelta

import pytest

from latehits.dates import DateRange
from latehits.facts import Arrival, Check
from latehits.plan.state import DayState
from latehits.report import formats
from latehits.report.calendar import LOOKS, month_rows
from latehits.report.lateness import Delay, LateChange, delays, late_changes
from latehits.report.period import doubts, last_full_week, period_before
from latehits.run.status import PropertyStatus
from tests.flow.drawn import march, span, state, timeline

FIRST, SECOND = date(2024, 3, 1), date(2024, 3, 2)


def loads(day, *ages_and_rows):
    return [
        Arrival(
            property_id="default",
            day=day,
            fingerprint=str(n),
            shard_kind="daily",
            age_days=age,
            loaded_rows=rows,
            loaded_at=datetime(2024, 3, 1, tzinfo=UTC) + timedelta(days=age, minutes=n),
        )
        for n, (age, rows) in enumerate(ages_and_rows)
    ]


def test_every_state_has_a_mark_of_its_own():
    assert len({LOOKS[state].mark for state in DayState}) == len(DayState)


def test_years_in_one_state_fold_into_a_row_and_an_odd_day_stays_in_sight():
    states = dict.fromkeys(DateRange.parse("2021-01-30", "2024-03-02"), DayState.FINAL)
    states[date(2023, 12, 25)] = DayState.RESTATED
    rows = dict(month_rows(states))
    assert list(rows) == [
        "2021-01",
        "2021-02 to 2023-11",
        "2023-12",
        "2024-01",
        "2024-02",
        "2024-03",
    ]
    assert rows["2021-01"] == [None] * 29 + ["final"] * 2
    assert rows["2023-12"].index("restated") == 24
    assert rows["2024-02"] == ["final"] * 29 + [None] * 2


def test_a_change_is_as_late_as_the_lookback_that_takes_it_in():
    # Intraday versions and the morning after are on time. Two loads on one day are one change.
    seen = loads(FIRST, (0, 20), (1, 150), (2, 160), (2, 180), (3, 180), (4, 200))
    seen += loads(SECOND, (1, 50), (2, 40))
    changes = late_changes(reversed(seen))
    assert changes == [
        LateChange(FIRST, 1, 30, 0.15),
        LateChange(FIRST, 3, 20, 0.1),
        LateChange(SECOND, 1, -10, -0.2),
    ]
    assert delays(changes) == [Delay(1, 2, 40, 0.2), Delay(3, 1, 20, 0.1)]


def test_history_that_is_loaded_once_and_days_that_stay_empty_are_not_late():
    assert late_changes(loads(FIRST, (300, 1000)) + loads(SECOND, (1, 0), (2, 0))) == []


# 3 March is a Sunday.
@pytest.mark.parametrize(
    ("drawing", "starts_on", "week", "before"),
    [
        ("B" * 16, "sunday", span(10, 16), span(3, 9)),
        ("B" * 16, "monday", span(4, 10), None),
        ("B" * 17, "monday", span(11, 17), span(4, 10)),
        ("B" * 15 + "n" * 20, "sunday", span(3, 9), None),
        ("B" * 8, "sunday", span(2, 8), None),
        ("BB", "sunday", span(1, 2), None),
    ],
)
def test_the_default_is_the_last_full_week_that_is_loaded(drawing, starts_on, week, before):
    assert last_full_week(timeline(drawing), starts_on) == week
    assert period_before(week, timeline(drawing)) == before


def test_each_doubt_has_its_own_days():
    whole = state("B.SBBBBBB")
    [own] = whole.events
    status = PropertyStatus(own, {day: whole.day_state(own, day) for day in own.days})
    rest = {"level": "warn", "stored_in": None, "run_id": ""}
    checks = [
        Check(test=test, property_id=owner, day=march(day), failing_rows=rows, **rest)
        for test, owner, day, rows in [
            ("tracking_broken", "p0", 4, 1),
            ("conversion_tracking_broken", "p0", 5, 0),  # mended since
            ("conversion_tracking_broken", "other", 6, 1),
            ("session_too_long", "p0", 6, 1),
            ("orders_without_rate", "p0", 7, 1),
            ("tracking_broken", "p0", 9, 1),
        ]
    ]
    assert doubts(status, checks, span(1, 7)) == {
        "No data": {march(2)},
        "Out of date": {march(3)},
        "Broken tracking": {march(4)},
        "No exchange rate": {march(7)},
        "Provisional": {march(6), march(7)},
    }


def test_numbers_and_dates_read_as_people_write_them():
    assert formats.figure(1234.5, "order_value", "EUR") == "€1,234.50"
    assert formats.difference(-1234.6, "revenue", "CHF") == "\u2212CHF\u00a01,235"
    assert [formats.growth(now, before) for now, before in [(3, 2), (0, 2), (2, 0), (2, 2)]] == [
        *["+50%", "\u2212100%", "", "0%"]
    ]
    assert (
        formats.spans([*span(0, 2), *span(5, 6), march(9)])
        == "29 Feb to 2 Mar, 5\u20136 Mar, 9 Mar"
    )
    assert formats.span(span(-60, 1)) == "31 Dec 2023 to 1 Mar 2024"
