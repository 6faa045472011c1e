"""The real MetricFlow, against values worked out from the events. Day 3 is a Sunday."""

import pytest

from latehits.dates import DateRange
from latehits.project.metricflow import MetricFlow
from latehits.report.metrics import metrics
from tests.cli.calling import latehits
from tests.marts.world import EMAIL, PAID, hat, order, visit
from tests.models.building import at, modelled, on
from tests.support.events import WEB, event, refund
from tests.support.small import Small

ROBOT = WEB | {"device": {"category": "desktop", "web_info": {"browser": "HeadlessChrome"}}}
EVENTS = [
    # One person, with three sessions on two devices. The third orders after midnight, twice over.
    visit(4, "phone", PAID, user="ann", ga_session_number=1),
    visit(4, "laptop", EMAIL, "11:00:00", user="ann"),
    visit(4, "laptop", "/hats", "11:01:00", user="ann"),
    event("view_item", at(4, "11:01:00"), device="laptop", session=4, items=[hat()]),
    visit(11, "laptop", EMAIL, "23:59:00", user="ann"),
    order(12, "laptop", "A", 90.0, "00:01:00", session=11, user="ann", items=[hat(2)]),
    order(12, "laptop", "A", 90.0, "00:02:00", session=11, user="ann", items=[hat(2)]),
    # Two orders in one session, of which one has no amount, and a refund.
    visit(5, "bob", PAID),
    order(5, "bob", "B", 30.0, "10:01:00"),
    order(5, "bob", "C", None, "10:02:00"),
    refund(at(5, "10:03:00"), "B", 4.0, device="bob", session=5),
    order(6, None, "by server", 6.0, session=None),
    visit(6, "staff", PAID, traffic_type="internal"),
    order(6, "staff", "test", 1000.0, "10:01:00", items=[hat(7)]),
    visit(6, "robot", PAID, stream=ROBOT),
    order(6, "robot", "fake", 500.0, "10:01:00", stream=ROBOT),
]
SPEND = f"""date,source,medium,campaign,cost,clicks,impressions
{on(4)},google,cpc,spring,2,3,40
{on(5)},google,cpc,spring,10,1,60
"""
TOTALS = {
    **{"sessions": 4, "users": 2, "new_users": 1, "pageviews": 5},
    **{"engaged_sessions": 3, "engagement_rate": 3 / 4},
    **{"buying_sessions": 2, "conversion_rate": 2 / 4, "conversions": 5},
    **{"orders": 4, "revenue": 126, "order_value": 126 / 3, "refunds": 4},
    **{"cost": 12, "clicks": 4, "impressions": 100, "roas": 126 / 12},
    **{"campaign_sessions": 4, "campaign_orders": 4, "campaign_revenue": 126},
    **{"item_views": 1, "item_add_to_carts": 0, "items_sold": 2, "item_revenue": 10},
}
# Ann's 90 came after an ad 7 days and 14 hours before, and after emails an hour and a week later.
_RECENCY = [2 ** (-minutes / (7 * 1440)) for minutes in (7 * 1440 + 841, 7 * 1440 + 781, 2)]
SHARE_OF_THE_AD = {
    "first_touch_revenue": 1,
    "last_touch_revenue": 0,
    "linear_revenue": 1 / 3,
    "position_based_revenue": 0.4,
    "time_decay_revenue": _RECENCY[0] / sum(_RECENCY),
}


@pytest.fixture(scope="module")
def flow(site):
    return MetricFlow(site.pipeline().project.compiled, "duckdb")


@pytest.fixture(scope="module")
def ask(flow, tmp_path_factory):
    folder = tmp_path_factory.mktemp("metrics")
    (folder / "spend.csv").write_text(SPEND)
    models = modelled(folder, EVENTS, ga4={"spend": "spend.csv"})

    def ask(names, by=None, **options):
        sql = flow.sql(names, [by] if by else [], **options)
        rows = models.rows(sql.replace('"w"."main".', ""))
        return {row.get(by): pytest.approx([row[name] for name in names]) for row in rows}

    return ask


def test_every_metric_leaves_out_bots_and_staff(ask, flow):
    expected = TOTALS | dict.fromkeys(SHARE_OF_THE_AD, 126)
    assert expected.keys() == flow.descriptions.keys() == metrics().keys()
    assert ask(list(expected)) == {None: list(expected.values())}


def test_distinct_counts_and_ratios_are_right_at_each_grain(ask):
    names = ["users", "sessions", "conversion_rate", "revenue", "roas"]

    def by(grain):
        return {when.day: row for when, row in ask(names, f"metric_time__{grain}").items()}

    assert by("day") == {
        4: [1, 2, 0, None, 0],
        5: [1, 1, 1, 30, 3],
        6: [0, 0, None, 6, None],
        11: [1, 1, 1, 90, None],
    }
    assert by("week") == {4: [2, 3, 1 / 3, 36, 3], 11: [1, 1, 1, 90, None]}
    assert by("month") == {1: [2, 4, 1 / 2, 126, 10.5]}


def test_metrics_of_four_tables_line_up_by_channel(ask):
    assert ask(["users", "conversions", "orders", "order_value", "cost", "roas"], "channel") == {
        "Paid Search": [2, 2, 2, 30, 12, 2.5],
        "Email": [1, 2, 1, 90, None, None],
        "(no session)": [0, 1, 1, 6, None, None],
    }


def test_each_model_shares_out_the_same_revenue(ask):
    shares = SHARE_OF_THE_AD.values()
    assert ask(list(SHARE_OF_THE_AD), "channel") == {
        "Paid Search": [30 + 90 * each for each in shares],
        "Email": [90 - 90 * each for each in shares],
        "(no session)": [6] * 5,
    }


def test_an_order_has_the_dimensions_and_the_date_of_its_session(ask):
    by_email = "{{ Dimension('session__medium') }} = 'email'"
    found = ask(["sessions", "revenue"], where=by_email, period=DateRange(on(4), on(11)))
    assert found == {None: [2, 90]}


def test_the_command_prints_csv_or_names_what_is_wrong(site):
    def called(*arguments):
        return latehits("metrics", *arguments, "--config", site.config)

    days = ["--start", on(15), "--end", on(15)]
    assert called("Revenue, orders", "--by", "metric_time,property", *days).out.splitlines() == [
        "metric_time__day,property,revenue,orders",
        f"{on(15)},shop,100.0,1",
    ]
    assert "The share of sessions with an order." in called().out
    for arguments, cause in [(["revenu"], "revenue"), (["cost", "--by", "nothing"], "nothing")]:
        status, _, err = called(*arguments)
        assert (status, cause in err) == (2, True)


def test_the_calendar_has_every_day(site):
    [row] = site.rows("select count(*) as days, max(date_day)::text as last from dim_dates")
    assert row == {"days": 40 * 365 + 10, "last": "2044-12-31"}


def test_a_first_daily_run_makes_a_view_that_reads_no_model_as_the_calendar_is(tmp_path):
    site = Small(tmp_path, custom={"days.sql": "{{ config(materialized='view') }} select 1 as n"})
    site.write(9, "d,s,u,page")
    site.run()
    assert site.values("from days") == [1]
    assert site.status().is_up_to_date
