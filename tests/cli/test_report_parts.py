"""The calendar's layout and the arithmetic of late data."""

from datetime import UTC, date, datetime, timedelta

from latehits.dates import DateRange
from latehits.facts import Arrival
from latehits.plan.state import DayState
from latehits.report.calendar import LOOKS, month_rows
from latehits.report.lateness import Delay, LateChange, delays, late_changes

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
