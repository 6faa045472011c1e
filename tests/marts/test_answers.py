"""Each mart against numbers that were worked out by hand, and against the older marts."""

import re

import pytest

from latehits.resources import resource
from tests.marts import world
from tests.marts.conftest import modelled
from tests.models.building import on, values

MODELS = ("first", "last", "linear", "position", "time_decay")
ODD = 'it\'s "{{ odd }}" \\; --'


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return modelled(tmp_path_factory.mktemp("answers"))


@pytest.fixture(scope="module")
def otherwise(tmp_path_factory):
    return modelled(tmp_path_factory.mktemp("other"), **world.OTHERWISE)


def credits(site, transaction):
    credited = ", ".join(f"round({name}_revenue_base, 2)" for name in MODELS)
    return values(
        site,
        f"select a.channel, {credited} from fct_attribution as a join fct_transactions as t"
        f" using (event_key) where transaction_id = '{transaction}' order by touch_number",
    )


def test_five_models_share_out_a_purchase_and_pass_over_direct(site):
    assert credits(site, "worked") == [
        ("Paid Search", 100, 0, 33.33, 40, 16.74),
        ("Email", 0, 0, 33.33, 20, 33.49),
        ("Organic Search", 0, 100, 33.33, 40, 49.77),
    ]


def test_direct_can_earn_like_any_channel(otherwise):
    assert credits(otherwise, "worked") == [
        ("Paid Search", 100, 0, 25, 40, 10.03),
        ("Email", 0, 0, 25, 10, 20.06),
        ("Organic Search", 0, 0, 25, 10, 29.80),
        ("Direct", 0, 100, 25, 40, 40.11),
    ]
    assert [row[0] for row in credits(otherwise, "edge")] == ["Organic Search"]


@pytest.mark.parametrize(
    ("transaction", "path"),
    [
        ("stitched", [("Email", 30), ("Organic Search", 30)]),
        ("by server", [("Email", 4), ("Organic Search", 4)]),
        ("edge", [("Email", 5), ("Organic Search", 5)]),
        ("direct", [("Direct", 2), ("Direct", 2)]),
        ("nobody", [("(no session)", 2)]),
    ],
)
def test_a_path_is_the_stitched_users_sessions_within_the_lookback(site, transaction, path):
    assert [(row[0], row[4]) for row in credits(site, transaction)] == path


def test_every_conversion_has_weights_that_add_up_to_1_and_a_repeat_earns_nothing(site):
    sums = ", ".join(f"round(sum({name}_weight), 12)" for name in MODELS)
    each = "from fct_conversions left join fct_attribution using (event_key) group by event_key"
    assert set(values(site, f"select {sums} {each}")) == {(1, 1, 1, 1, 1)}
    repeats = "select distinct event_date, revenue_usd from fct_attribution where is_repeat"
    assert sorted(values(site, repeats)) == [(on(7), 0), (on(26), 0)]
    assert values(site, "select channel from fct_attribution where event_name = 'sign_up'") == [
        "Email"
    ]


@pytest.mark.parametrize(
    ("funnel", "day", "counts"),
    [
        ("abc", 20, [("A", 3), ("B", 1), ("C", 1)]),
        ("abc", 21, [("A", 3), ("B", 3), ("C", 3)]),
        ("it''s {{ A }} twice", 21, [("A", 3), ("A", 1)]),
        ("page", 20, [("on b", 1), ("C", 1)]),
    ],
)
def test_a_funnel_counts_the_sessions_that_did_its_steps_in_order(site, funnel, day, counts):
    assert counts == values(
        site,
        f"select step, sum(sessions) from fct_funnel_daily where funnel = '{funnel}'"
        f" and date_day = '{on(day)}' and not is_internal group by step_number, step"
        " order by step_number",
    )


def test_traffic_goes_by_the_last_channel_that_is_not_direct(site):
    assert values(
        site,
        "select last_non_direct_channel, landing_hostname, landing_page, device_category, country,"
        f" sessions, revenue_usd from fct_traffic_daily where date_day = '{on(15)}' order by 1",
    ) == [
        ("Email", "shop.example", "/", "desktop", "Norway", 1, 0),
        ("Organic Search", "shop.example", "/", "desktop", "Norway", 1, 100),
    ]


def active(site, period, columns="period_start, users, new_users", of="club"):
    return values(
        site,
        f"select {columns} from fct_active_users"
        f" where property_id = '{of}' and period = '{period}' order by period_start",
    )


def test_a_user_counts_once_in_each_period_that_a_session_of_theirs_touches(site, otherwise):
    assert active(site, "week") == [(on(3), 5, 4), (on(10), 3, 0), (on(17), 3, 1), (on(24), 1, 0)]
    assert active(site, "month") == [(on(1), 6, 5)]
    assert active(site, "day")[-2:] == [(on(23), 2, 1), (on(24), 1, 0)]
    assert active(otherwise, "week") == [
        (on(-3), 1, 1),
        (on(4), 5, 3),
        (on(11), 3, 0),
        (on(18), 2, 1),
    ]
    assert (on(21), 4, 3) in active(site, "day", "period_start, users, external_users", "shop")


def test_cohorts_leave_out_who_came_before_and_mark_unfinished_weeks(site):
    assert values(
        site,
        "select cohort_week, age_weeks, is_complete, cohort_users, users, buyers,"
        " cumulative_revenue_usd from fct_cohorts where property_id = 'club' order by 1, 2",
    ) == [
        (on(3), 0, True, 4, 4, 1, 10),
        (on(3), 1, True, 4, 2, 1, 17.5),
        (on(3), 2, True, 4, 2, 0, 17.5),
        (on(3), 3, False, 4, 0, 0, 17.5),
        (on(17), 0, True, 1, 1, 0, 0),
        (on(17), 1, False, 1, 1, 0, 0),
    ]


def test_items_are_net_of_repeats_on_the_key_that_is_chosen(site, otherwise):
    totals = [
        "views",
        "add_to_carts",
        "checkouts",
        "purchases",
        "quantity",
        "revenue_usd",
        "refund_usd",
    ]
    query = (
        f"select item_key, {', '.join(f'sum({each})' for each in totals)} from fct_item_daily"
        " where not is_internal group by 1 order by 1"
    )
    mug = ("Mug", 1, 0, 0, 0, 0, 0, 0)
    assert values(site, query) == [
        mug,
        ("hat-l", 1, 0, 0, 0, 0, 0, 0),
        ("hat-s", 2, 1, 1, 1, 3, 15, 5),
    ]
    assert values(otherwise, query) == [("Hat", 3, 1, 1, 1, 3, 15, 5), mug]


def test_campaigns_keep_currencies_apart_and_spend_without_sessions(site):
    assert values(
        site,
        "select date_day, source, campaign, currency, cost, clicks, sessions, transactions, revenue"
        f" from fct_campaign_daily where date_day in ('{on(28)}', '{on(40)}') order by all",
    ) == [
        (on(28), "google", "(not set)", "USD", None, None, 1, 0, 0),
        (on(28), "google", "spring", "EUR", 8, 3, 0, 1, 20),
        (on(28), "google", "spring", "USD", 10, 4, 2, 1, 30),
        (on(28), "google", "tents", "USD", 2, 2, 1, 1, 7),
        (on(28), "o'print", "flyers", "GBP", 0.3, None, 0, 0, 0),
        (on(28), "radio", ODD, "USD", 3.5, None, 0, 0, 0),
        (on(40), "google", "spring", "USD", 1.25, 1, 0, 0, 0),
    ]


def test_each_exported_user_has_their_latest_row(site):
    assert values(
        site,
        "select coalesce(e.user_id, e.user_pseudo_id), export_date, audiences, churn_score_7d,"
        " lifetime_sessions, u.user_type from dim_user_exports as e"
        " left join dim_users as u using (user_key) order by 1",
    ) == [
        ("ann", on(6), "All | Buyers", 0.25, None, "person"),
        ("bob", on(5), "", None, 2, None),
        ("direct", on(5), "All", None, None, "device"),
    ]


REVENUE = "sum(revenue_usd) from fct_channel_daily"
SESSIONS = "count(*) from fct_sessions"
NEW_USERS = "from dim_users where sessions > 0 and not predates_history"


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("sum(revenue_usd * time_decay_weight) from fct_attribution", REVENUE),
        ("sum(position_revenue_base) from fct_attribution", REVENUE),
        ("sum(revenue_usd) from fct_traffic_daily", REVENUE),
        ("sum(revenue_usd) from fct_campaign_daily", REVENUE),
        ("sum(sessions) from fct_traffic_daily", SESSIONS),
        ("sum(sessions) from fct_campaign_daily", SESSIONS),
        ("sum(sessions) from fct_active_users where period = 'month'", SESSIONS),
        ("sum(segment_sessions) from fct_funnel_daily where step = 'on b'", SESSIONS),
        ("sum(cohort_users) from fct_cohorts where age_weeks = 0", f"count(*) {NEW_USERS}"),
        ("sum(revenue_usd) from fct_cohorts", f"sum(revenue_usd) {NEW_USERS}"),
        (
            "sum(quantity) from fct_item_daily",
            "sum(quantity) from fct_transaction_items where transaction_type = 'purchase'",
        ),
    ],
)
def test_totals_equal_those_of_the_older_marts(site, ours, theirs):
    [(found, expected)] = values(site, f"select (select {ours}) as a, (select {theirs}) as b")
    assert expected > 0
    assert found == pytest.approx(expected)


def test_every_query_of_the_docs_page_runs_and_finds_rows(site):
    page = (resource("dbt").parent / "docs" / "marts.md").read_text()
    queries = re.findall(r"```sql\n(.*?)```", page, re.DOTALL)
    marts = {path.stem for path in resource("dbt").glob("models/marts/analyses/*.sql")}
    assert {re.search(r"from (\w+)", each)[1] for each in queries} == marts
    for query in queries:
        assert site.rows(query.replace("'checkout'", "'abc'")), query
