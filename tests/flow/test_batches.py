"""Which days a run takes up, and in what batches."""

from datetime import UTC, date, datetime

import pytest

from latehits.dates import DateRange
from latehits.errors import BadInput
from latehits.plan.batches import batches_of, healing_of, recent_batch, window_of
from latehits.plan.request import Request
from latehits.run.status import PropertyStatus
from tests.flow.drawn import attempt, drawn, march, span, state
from tests.support.site import Site

DAILY = Request(kind="daily")


def ranges(request, of, **options):
    return [each.dates for each in batches_of(request, of, **options)]


def healing(*drawings, most_days=90):
    of = state(*drawings)
    request, _ = healing_of(of, most_days, tried=window_of(DAILY, of))
    return ranges(request, of) if request else []


def days_of(drawing, **options):
    of = state(drawn(drawing, **options))
    [days] = of.events
    return PropertyStatus(days, {day: of.day_state(days, day) for day in days.days})


def test_a_daily_run_takes_up_only_what_has_changed_in_the_lookback():
    assert recent_batch(DAILY, state("RBBBBBBB")) is None
    assert recent_batch(DAILY, state("RBBBRSBn")).days == [march(5), march(8)]


@pytest.mark.parametrize(
    ("drawing", "days"), [("BBB1", [1, 2, 3, 4]), ("BB1n", [1, 2, 4]), ("B2BB", [2])]
)
def test_rebuilding_a_model_again_takes_in_the_day_that_has_failed(drawing, days):
    assert recent_batch(DAILY, state(drawing), ["staging"]).days == [*map(march, days)]


def test_the_window_covers_the_longest_lookback_but_no_day_before_the_start():
    app = drawn("BBBBBBBB", lookback=6, start_date=march(3))
    assert window_of(DAILY, state("BBBBBBBB", app)) == span(3, 8)
    assert window_of(DAILY, state(drawn("....", start_date=march(9)))) is None


@pytest.mark.parametrize(
    ("drawing", "batches"),
    [
        ("BBnnnnnnn", [(3, 5)]),  # an outage
        ("BRBBUBBBBB", [(2, 2), (5, 5)]),
        ("SSBBBBBB", []),  # nobody has asked to pay for these
        ("XXLBBBBB", []),  # a shard that is gone, or lesser, erases nothing
        ("n..nBBBB", [(1, 4)]),  # days with no traffic split no batch
        ("n11nBBBB", [(1, 1), (4, 4), (2, 3)]),  # failed days go last
        ("n3222BBBB", [(1, 1), (3, 3), (4, 4), (5, 5), (2, 2)]),  # and then alone
        ("n" * 69, [(1, 30), (31, 60), (61, 65)]),
    ],
)
def test_days_before_the_window_are_healed(drawing, batches):
    assert healing(drawing) == [span(*each) for each in batches]


def test_one_property_makes_a_day_outstanding():
    assert healing("BBBBBBB", "BRBBBBB") == [span(2, 2)]


def test_a_long_backlog_is_reported_and_does_not_hold_up_a_restated_day():
    request, backlog = healing_of(state("nnnnBRBBBB"), 4, ())
    assert (request.dates, backlog) == (span(6, 6), list(span(1, 4)))
    assert healing_of(state("nnnnBRBBBB"), 5, ())[1] == []
    assert healing("RRRBBBB", most_days=2) == []


def test_only_outstanding_takes_in_stale_days_and_skips_those_that_are_up_to_date():
    request = Request(span(1, 8), only_outstanding=True)
    assert ranges(request, state("BSSBBRBB")) == [span(2, 3), span(6, 6)]


def test_intraday_builds_only_what_changed():
    intraday = Request(kind="intraday")
    assert recent_batch(intraday, state("RBBBBB")) is None
    assert recent_batch(intraday, state("RBBBRi")).dates == span(5, 6)


def test_states_and_checkpoint():
    days = days_of("B.XRUnS.B.", lookback=2)
    assert list(days.states.values()) == [
        "final", "empty", "final", "restated", "unfinished", "new", "stale",
        "missing", "provisional", "missing",
    ]  # fmt: skip
    assert days.checkpoint == march(3)


def test_a_day_with_no_shard_closes_only_once_a_later_daily_shard_exists():
    assert days_of("B......").checkpoint == march(1)
    assert days_of("B.....i").checkpoint == march(1)
    assert days_of("B.....n").checkpoint == march(3)


def test_a_los_angeles_property_counts_in_local_days(tmp_path):
    site = Site(tmp_path, ga4={"properties": [{"timezone": "America/Los_Angeles"}]})
    [days] = site.pipeline().list_events(as_of=datetime(2024, 3, 10, 2, tzinfo=UTC))
    assert days.lookback == span(5, 8)
    # The clocks went forward on the 10th, so that day ended at 07:00 UTC.
    assert days.age(march(10)) == days.now - datetime(2024, 3, 11, 7, tzinfo=UTC)


def test_a_range_is_split_from_its_start():
    days = "B" * 70
    assert ranges(Request(span(1, 65)), state(days)) == [span(1, 30), span(31, 60), span(61, 65)]
    of_two = ranges(Request(span(1, 5)), state(days, days), most_shards=7)
    assert of_two == [span(1, 3), span(4, 5)]


@pytest.mark.parametrize(
    ("start", "end", "batch_days", "cause"),
    [
        (date(2014, 1, 1), date(2024, 3, 1), 30, "over ten years"),
        (date(2021, 6, 5), date(2024, 3, 1), 1, "1,001 batches"),
        (date(2024, 3, 1), date(2024, 3, 2), 0, "1 or more"),
        (date(2024, 3, 2), date(2024, 3, 1), 30, "Swap them"),
    ],
)
def test_a_bad_range_is_refused(start, end, batch_days, cause):
    with pytest.raises(BadInput, match=cause):
        Request(DateRange(start, end), batch_days)


def test_resume_goes_on_from_the_last_attempt_only():
    request = Request(span(1, 8), 2, resume=True)
    history = []

    def left_after(run, first, status, *, resumed=False, name=request.name):
        own = {"status": status, "is_resume": resumed, "request": name}
        history.append(attempt(run, span(first, first + 1), len(history), **own))
        return ranges(request, state("B" * 8).after(history))

    for first in (1, 3, 5):
        left_after("long ago", first, "succeeded")
    assert left_after("long ago", 7, "succeeded") == []
    left_after("again", 1, "succeeded")
    assert left_after("again", 3, "failed") == [span(3, 4), span(5, 6), span(7, 8)]
    left_after("resumed", 3, "succeeded", resumed=True)
    left_after("another request", 7, "succeeded", name="other")
    assert left_after("resumed", 5, "running", resumed=True) == [span(5, 6), span(7, 8)]
