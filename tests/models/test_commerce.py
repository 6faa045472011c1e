"""Transactions, users and channels: the tables whose revenue must agree."""

import pytest

from tests.models.building import at, modelled, of_device, on, sessions, values
from tests.support.cases import on_devices
from tests.support.events import event, item, page_view, purchase, refund

EMAIL = {"source": "list", "medium": "email", "campaign": "may"}
AD = {"source": "google", "medium": "cpc"}
MUGS = [item("mug", 40.0, 2, item_name="Mug", price=400.0), item("cap", 15.0)]

# Each counted amount is a power of two, except ada's 100, so a wrong total names its cause.
CASES = {
    "laptop": [
        page_view(at(1), ga_session_number=1, **EMAIL),
        page_view(at(2), session=2, user="ada", **AD),
        purchase(
            at(2, "10:01:00"), "A", 100.0, local=1000.0, currency="NOK", session=2, items=MUGS
        ),
        purchase(
            at(2, "10:02:00"), "A", 100.0, local=1000.0, currency="NOK", session=2, items=MUGS
        ),
    ],
    "phone": [
        refund(at(3), "A", 15.0, local=150.0, user="ada", items=[item("cap", item_refund=150.0)]),
        refund(at(3, "10:01:00"), "A", 40.0, local=400.0, user="ada"),
    ],
    "day_90": [purchase(at(1), "B", 1.0), purchase(at(91), "B", 1.0, session=2)],
    "day_91": [purchase(at(1), "C", 2.0), purchase(at(92), "C", 4.0, session=2)],
    "borrowed_id": [purchase(at(2), "B2", 8.0)],
    "borrower": [purchase(at(3), "B2", 8.0)],
    "id_in_param": [
        event("purchase", at(1), ecommerce={"purchase_revenue_in_usd": 16.0}, transaction_id=7001),
        purchase(at(1, "10:01:00"), "7001", 16.0),
    ],
    "overnight": [page_view(at(1, "23:59:00"), **EMAIL), purchase(at(2, "00:01:00"), "D", 32.0)],
    "server": [purchase(at(2), "E", 64.0, session=None, user="ada")],
    "lead": [event("sign_up", at(3), value=2.5, url="/join", **AD), event("scroll", at(3))],
}
NO_DEVICE = [purchase(at(2), "F", 128.0, device=None, session=None)]
NET_REVENUE = 100 + 1 + 2 + 4 + 8 + 16 + 32 + 64 + 128


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return modelled(tmp_path_factory.mktemp("commerce"), on_devices(CASES) + NO_DEVICE)


def transactions(site, device, columns):
    return of_device(site, device, "fct_transactions", columns, "transaction_at")


def test_a_purchase_counts_once_in_both_currencies(site):
    assert transactions(
        site, "laptop", "transaction_id, transaction_at, currency, revenue, revenue_usd, channel"
    ) == [("A", at(2, "10:01:00"), "NOK", 1000, 100, "Paid Search")]


def test_refunds_are_never_repeats(site):
    assert transactions(site, "phone", "transaction_type, revenue_usd, refund, refund_usd") == [
        ("refund", 0, 150, 15),
        ("refund", 0, 400, 40),
    ]


def test_an_id_is_a_repeat_for_90_days_on_any_device(site):
    assert transactions(site, "day_90", "transaction_date") == [on(1)]
    assert transactions(site, "day_91", "transaction_date") == [on(1), on(92)]
    assert transactions(site, "borrowed_id", "transaction_id") == ["B2"]
    assert transactions(site, "borrower", "transaction_id") == []


def test_the_id_may_come_from_the_param(site):
    assert transactions(site, "id_in_param", "transaction_id, transaction_at") == [("7001", at(1))]


def test_items_are_those_of_counted_transactions_as_exported(site):
    assert values(
        site,
        "select transaction_type, item_number, item_id, item_name, quantity, price, price_usd,"
        " item_revenue_usd, item_refund from fct_transaction_items order by 1, 2",
    ) == [
        ("purchase", 1, "mug", "Mug", 2, 400, 40, 80, None),
        ("purchase", 2, "cap", None, 1, None, 15, 15, None),
        ("refund", 1, "cap", None, 1, None, None, None, 150),
    ]
    assert values(site, "select count(*) from stg_ga4__event_items") == [5]


def test_a_purchase_after_midnight_goes_to_its_sessions_date(site):
    assert transactions(site, "overnight", "transaction_date, session_date") == [(on(2), on(1))]
    assert sessions(site, "overnight", "session_date, revenue_usd") == [(on(1), 32)]


def test_conversions_are_the_configured_events_repeats_included(site):
    columns = "event_name, event_value, page_path, channel"
    assert of_device(site, "lead", "fct_conversions", columns) == [
        ("sign_up", 2.5, "/join", "Paid Search")
    ]
    assert of_device(site, "laptop", "fct_conversions", "event_name") == ["purchase"] * 2


@pytest.mark.parametrize("table", ["fct_transactions", "dim_users", "fct_channel_daily"])
def test_net_revenue_agrees(site, table):
    totals = f"select sum(revenue_usd), sum(refund_usd) from {table}"
    assert values(site, totals) == [(NET_REVENUE, 55)]


def test_sessions_hold_all_revenue_but_that_shown_as_having_none(site):
    assert values(site, "select sum(revenue_usd), sum(refund_usd) from fct_sessions") == [
        (NET_REVENUE - 64 - 128, 55)
    ]


def test_channels_by_day(site):
    assert values(
        site,
        "select date_day, channel, sessions, engaged_sessions, new_user_sessions, users, pageviews,"
        " conversions, transactions, revenue_usd from fct_channel_daily"
        f" where date_day <= '{on(2)}' order by 1, 2",
    ) == [
        (on(1), "Direct", 3, 3, 0, 3, 0, 4, 3, 1 + 2 + 16),
        (on(1), "Email", 2, 1, 1, 2, 2, 1, 1, 32),
        (on(2), "(no session)", 0, 0, 0, 0, 0, 0, 2, 64 + 128),
        (on(2), "Direct", 1, 1, 0, 1, 0, 1, 1, 8),
        (on(2), "Paid Search", 1, 1, 0, 1, 1, 2, 1, 100),
    ]


def test_a_person_gathers_devices_and_stitched_sessions(site):
    [ada] = site.rows(
        "select * exclude (user_key, property_id) from dim_users where user_id = 'ada'"
    )
    assert ada == {
        "user_type": "person",
        "user_id": "ada",
        "user_pseudo_id": None,
        "devices": 3,
        "first_seen_date": on(1),
        "last_seen_date": on(3),
        "first_seen_at": at(1),
        "first_source": "list",
        "first_medium": "email",
        "first_campaign": "may",
        "first_channel": "Email",
        "user_first_touch_at": None,
        "first_user_source": None,
        "first_user_medium": None,
        "first_user_campaign": None,
        "predates_history": False,
        "sessions": 3,
        "engaged_sessions": 1,
        "pageviews": 2,
        "conversions": 2,
        "transactions": 2,
        "revenue_usd": 164,
        "refund_usd": 55,
        "revenue_base": 164,
        "refund_base": 55,
        "bot_revenue_base": 0,
        "internal_revenue_base": 0,
        "bot_revenue_usd": 0,
        "internal_revenue_usd": 0,
        "is_bot": False,
        "is_internal": False,
    }


def test_everyone_else_is_a_device_or_unknown_and_every_session_has_its_user(site):
    assert values(
        site, "select user_type, count(*), sum(revenue_usd) from dim_users group by 1 order by 1"
    ) == [("device", 7, 1 + 2 + 4 + 8 + 16 + 32), ("person", 1, 164), ("unknown", 1, 128)]
    assert not site.rows("select * from fct_sessions anti join dim_users using (user_key)")
