"""How long a daily run waits."""

from datetime import date, datetime

import pytest

from latehits.settings import Freshness


@pytest.mark.parametrize(
    ("timezone", "started", "day", "given", "until"),
    [
        ("America/New_York", "01-10 06:00", 9, {}, "01-11 01:00"),
        ("America/Chicago", "01-10 06:00", 9, {}, "01-11 02:00"),
        ("UTC", "01-10 06:00", 9, {}, "01-10 20:00"),
        # There it is still the 9th, and the 8th should have landed hours ago.
        ("America/Los_Angeles", "01-10 06:00", 8, {}, "01-10 14:00"),
        ("America/Los_Angeles", "01-10 09:00", 9, {}, "01-11 04:00"),
        ("Asia/Tokyo", "01-10 06:00", 9, {}, "01-10 14:00"),
        ("America/New_York", "01-09 06:00", 9, {}, "01-10 05:00"),
        ("America/New_York", "01-10 06:00", 9, {"wait_hours": 8}, "01-10 14:00"),
        ("America/New_York", "01-10 06:00", 9, {"wait_hours": 0}, "01-10 06:00"),
    ],
)
def test_the_default_wait_ends_on_the_propertys_evening(timezone, started, day, given, until):
    started, until = (datetime.fromisoformat(f"2024-{each}Z") for each in (started, until))
    assert Freshness(**given).deadline(started, date(2024, 1, day), timezone) == until
