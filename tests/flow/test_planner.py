from datetime import UTC, date, datetime, timedelta

import pytest

from latehits.dates import DateRange
from latehits.errors import BadInput
from latehits.ledger import BatchRecord
from latehits.plan.planner import Reprocess, plan_daily, plan_intraday, plan_reprocess
from tests.flow.timelines import march, span, timeline
from tests.support.site import Site


def healing(*drawings, most_days=90):
    timelines = [timeline(each) for each in drawings]
    plan = plan_daily(timelines, most_days)
    return plan_reprocess(plan.healing, timelines) if plan.healing else []


def test_the_window_is_the_lookback_even_if_nothing_changed():
    plan = plan_daily([timeline("BBBBBBBB")], 90)
    assert (plan.window, plan.healing, plan.backlog) == (span(5, 8), None, [])


def test_the_window_covers_the_longest_lookback_but_no_day_before_the_start():
    app = timeline("BBBBBBBB", lookback=6, start_date=march(3))
    assert plan_daily([timeline("BBBBBBBB"), app], 90).window == span(3, 8)
    assert plan_daily([timeline("....", start_date=march(9))], 90).window is None


@pytest.mark.parametrize(
    ("drawing", "batches"),
    [
        ("BBnnnnnnn", [(3, 5)]),  # an outage
        ("BRBBUBBBBB", [(2, 2), (5, 5)]),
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
    plan = plan_daily([timeline("nnnnBRBBBB")], most_days=4)
    assert plan.healing.dates == span(6, 6)
    assert plan.backlog == list(span(1, 4))
    assert plan_daily([timeline("nnnnBRBBBB")], most_days=5).backlog == []
    assert healing("RRRBBBB", most_days=2) == []


def test_intraday_builds_only_what_changed():
    assert plan_intraday([timeline("RBBBBB")]).window is None
    assert plan_intraday([timeline("RBBBRi")]).window == span(5, 6)


def test_states_and_checkpoint():
    days = timeline("B.XRUnB.B.", lookback=2)
    assert [days.state(day).value for day in days.days] == [
        "final", "empty", "final", "restated", "unfinished", "new", "final",
        "missing", "provisional", "missing",
    ]  # fmt: skip
    assert days.checkpoint() == march(3)
    assert days.state(march(1), {"m": "other"}) == "stale"


def test_a_day_with_no_shard_closes_only_once_a_later_daily_shard_exists():
    assert timeline("B......").checkpoint() == march(1)
    assert timeline("B.....i").checkpoint() == march(1)
    assert timeline("B.....n").checkpoint() == march(3)


def test_a_los_angeles_property_counts_in_local_days(tmp_path):
    site = Site(tmp_path, ga4={"properties": [{"timezone": "America/Los_Angeles"}]})
    [days] = site.pipeline().timelines(as_of=datetime(2024, 3, 10, 2, tzinfo=UTC))
    assert days.lookback == span(5, 8)
    # The clocks went forward on the 10th, so that day ended at 07:00 UTC.
    assert days.age(march(10)) == days.now - datetime(2024, 3, 11, 7, tzinfo=UTC)


def test_a_range_is_split_from_its_start():
    days = [timeline("B" * 70)]
    assert plan_reprocess(Reprocess(span(1, 65)), days) == [span(1, 30), span(31, 60), span(61, 65)]
    assert plan_reprocess(Reprocess(span(1, 5)), days * 2, most_shards=7) == [
        span(1, 3),
        span(4, 5),
    ]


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
        plan_reprocess(Reprocess(DateRange(start, end), batch_days), [timeline("BBBB")])


def test_resume_goes_on_from_the_last_attempt_only():
    request = Reprocess(span(1, 8), 2, resume=True)
    history = []

    def attempt(run, first, status, *, resumed=False, name=request.name):
        at = datetime(2024, 4, 1, tzinfo=UTC) + timedelta(minutes=len(history))
        history.append(
            BatchRecord(
                batch_id=str(at), run_id=run, operation="", actor="", reason="", request=name,
                is_resume=resumed, start_date=march(first), end_date=march(first + 1), models="all",
                status=status, started_at=at,
            )
        )  # fmt: skip
        return plan_reprocess(request, [timeline("B" * 8)], history)

    for first in (1, 3, 5):
        attempt("long ago", first, "succeeded")
    assert attempt("long ago", 7, "succeeded") == []
    attempt("again", 1, "succeeded")
    assert attempt("again", 3, "failed") == [span(3, 4), span(5, 6), span(7, 8)]
    attempt("resumed", 3, "succeeded", resumed=True)
    attempt("another request", 7, "succeeded", name="other")
    assert attempt("resumed", 5, "running", resumed=True) == [span(5, 6), span(7, 8)]
