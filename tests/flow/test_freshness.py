import pytest

from latehits.alerts.notices import missing_days
from latehits.settings import Freshness
from tests.flow.drawn import march, span, timeline


def found(drawing, freshness=None, **options):
    notices = missing_days(timeline(drawing, **options), freshness or Freshness())
    return [(each.level, each.dates) for each in notices]


@pytest.mark.parametrize(
    ("drawing", "hours", "expected"),
    [
        ("BBB.", 23.9, []),
        ("BBB..", 0, [("warn", span(4, 4))]),
        ("BBB..", 23.9, [("warn", span(4, 4))]),
        ("BBB...", 0, [("page", span(4, 5))]),
        ("BBB.BB", 6, [("page", span(4, 4))]),
        ("B.BBBBB", 6, [("warn", span(2, 2))]),  # an old hole
        ("XXXBBB", 6, []),  # expired, not missing
        ("BBBiii", 6, [("page", span(4, 5))]),  # the daily export has stopped
        ("iiiiii", 6, []),  # the property only streams
        ("....", 6, [("page", span(1, 3))]),  # nothing ever came
    ],
)
def test_a_missing_day_warns_at_24_hours_and_pages_at_48(drawing, hours, expected):
    assert found(drawing, hours=hours) == expected


def test_hours_count_from_the_local_end_of_the_day():
    # 4 March ended at 08:00 UTC in Los Angeles.
    assert found("BBB..", hours=7.9, timezone="America/Los_Angeles") == []
    assert found("BBB..", hours=8, timezone="America/Los_Angeles") == [("warn", span(4, 4))]


def test_paging_can_be_turned_off():
    assert found("B.....", Freshness(page_after_hours=None)) == [("warn", span(2, 5))]


def test_a_growing_gap_stays_one_cause():
    causes = [n.cause for d in ("BB..", "BB.....") for n in missing_days(timeline(d), Freshness())]
    assert causes == ["missing/default/2024-03-03"] * 2


@pytest.mark.parametrize(
    ("drawing", "day", "is_awaited"),
    [
        ("BBB.", 4, True),
        ("BBBi", 4, True),
        ("BBBn", 4, False),
        ("BB.n", 3, False),
        ("B.....", 2, False),
    ],
)
def test_only_a_day_that_is_due_is_waited_for(drawing, day, is_awaited):
    assert timeline(drawing).is_awaited(march(day)) is is_awaited
