"""The data tests that page or warn: each fires on its fault, and on nothing short of it."""

import pytest

from tests.models.building import at, modelled, on, values
from tests.support.events import event, page_view, purchase

DENIED = {"privacy_info": {"analytics_storage": "No"}}


def traffic(day, sessions=60, **touch):
    """Two events for each session. A usual day has 120 events."""
    return [
        event(name, at(day), device=f"{day}-{number}-{touch}", url="/", **touch)
        for number in range(sessions)
        for name in ("session_start", "page_view")
    ]


def burst(day, count, name="scroll", **options):
    return [event(name, at(day), number=number, **options) for number in range(count)]


def started(day, device, *rows):
    return [{**row, "user_pseudo_id": device} for row in (event("session_start", at(day)), *rows)]


def unstarted(day, sessions):
    return [row for number in range(sessions) for row in burst(day, 4, device=f"{day}/{number}")]


def orders(day, count, usd=10.0, has_id=True, **options):
    ids = [f"{day}-{number}-{usd}" if has_id else None for number in range(count)]
    rows = [purchase(at(day), id, usd, number=n, **options) for n, id in enumerate(ids)]
    return started(day, f"buyer {day} {usd} {has_id}", *rows)


UNTIMED = {"columns": {"event_timestamp": None}}
ROWS = [
    *(row for day in range(1, 7) for row in traffic(day)),
    # A tenth is not yet a spike.
    *traffic(7, 48), *burst(7, 12, session=None), *burst(7, 12, device=None),
    *traffic(8, 29),
    *traffic(9, 30),
    *traffic(10, 121),
    *traffic(11, 52), *burst(11, 16, session=None),
    *traffic(12, 52), *burst(12, 16, device=None),
    *traffic(13, 89), *traffic(13, 11, source="mystery"),
    # Day 14 has no shard.
    *traffic(15),
    purchase(at(15), "lost", 1.0, session=None),
    purchase(at(15), "no consent", 1.0, device=None, session=None, columns=DENIED),
    purchase(at(15), "(not set)", 1.0, session=None),
    # Ten sessions with no start are not yet too many, and one of three events does not count.
    *unstarted(15, 10), *burst(15, 3, device="three events"),
    *started(15, "no url", page_view(at(15), url=None)),
    *started(16, "1,001 views", *burst(16, 1001, "page_view", url="/")),
    *started(16, "1,000 views", *burst(16, 1000, "page_view", url="/")),
    *traffic(17),
    *started(17, "over a day", event("scroll", at(18, "10:00:01"))),
    *started(17, "cut", event("scroll", at(18)), *burst(19, 4)),
    *traffic(18),
    *traffic(19),
    *traffic(20, 40), *unstarted(20, 11),
    *traffic(21, 50), *burst(21, 2, **UNTIMED),
    # Too far from the days above to have their history.
    *burst(61, 120, session=None), *burst(62, 99, session=None),
    *burst(93, 109, device=None), *started(93, "one", *burst(93, 10)),
    *orders(125, 10), *orders(126, 9), *orders(127, 10),
    # A week on: under a tenth, under a tenth of too few to judge by, and a tenth.
    *orders(132, 9, 1.0), *orders(133, 1, 1.0), *orders(134, 10, 1.0),
    *orders(170, 8), *orders(170, 3, has_id=False),
    *orders(171, 8), *orders(171, 3, None),
    *orders(172, 9), *orders(172, 3, None, has_id=False),
    purchase(at(173), "twice", 30.0), purchase(at(173, "11:00:00"), "twice", 55.0),
    purchase(at(173), "rate", 3.0, local=30.0), purchase(at(174), "rate", 3.1, local=30.0),
    *orders(180, 1, None, local=5.0, currency="EUR"),
    # Revenue that only lacks a rate has not collapsed.
    *orders(210, 10), *orders(217, 10, None, local=10.0, currency="EUR"),
]  # fmt: skip

# test: its level, and the days on which it fails
FIRES = {
    "daily_events_collapsed": ("page", [8]),
    "events_without_session_spike": ("page", [11]),
    "purchase_without_session": ("page", [15]),
    # Not day 16, whose baseline of 90 events is too small to judge by.
    "daily_events_outside_band": ("warn", [8, 9, 10]),
    "events_without_device_spike": ("warn", [12]),
    "unassigned_sessions_spike": ("warn", [13]),
    "session_without_start": ("warn", [20]),
    "events_set_aside": ("warn", [21]),
    "ga_session_id_missing": ("warn", [61]),
    "user_pseudo_id_missing": ("warn", [93]),
    "daily_revenue_collapsed": ("page", [132]),
    "purchases_without_id": ("warn", [170]),
    "purchases_without_amount": ("warn", [171]),
    "orders_without_rate": ("warn", [180, 217]),
    "repeat_with_other_amount": ("warn", [173]),
    "pageview_without_landing_page": ("warn", [15]),
    "session_with_too_many_pageviews": ("warn", [16]),
    "session_too_long": ("warn", [17, 19]),
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return modelled(tmp_path_factory.mktemp("alarms"), ROWS)


@pytest.mark.parametrize("test", FIRES)
def test_each_test_fires_on_its_own_days(site, test):
    times = 11 if test == "session_without_start" else 1
    days = sorted(row["failed_on"] for row in site.failures(test))
    assert days == [on(day) for day in FIRES[test][1]] * times


def test_no_test_is_left_without_a_fault(site):
    # tests/tracking/test_breaks.py has the faults of these two.
    tracking = {"conversion_tracking_broken": "page", "tracking_broken": "warn"}
    assert site.alarms() == tracking | {test: level for test, (level, _) in FIRES.items()}


def test_failing_rows_say_what_was_found(site):
    [collapsed] = site.failures("daily_events_collapsed")
    assert (collapsed["events"], collapsed["expected_events"]) == (58, 120)
    assert [row["transaction_id"] for row in site.failures("purchase_without_session")] == ["lost"]


def test_a_few_rows_with_no_timestamp_are_set_aside_and_counted(site):
    assert values(
        site,
        "select source_rows, excluded_rows, set_aside_rows, events from int_ga4__daily_counts"
        f" where event_date = '{on(21)}'",
    ) == [(102, 2, 2, 100)]
