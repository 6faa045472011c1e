"""The rows of tests/support/wild.py, by default and with each disputed rule set the other way."""

from datetime import datetime

import pytest

from tests.models.building import modelled, of_device, on, sessions, staged, values
from tests.support.cases import on_devices
from tests.support.wild import AMOUNTS, CASES, CLOCK_ID, DIRECT, T0, TOUCHES

TOUCH = "source, medium, campaign, channel"
OTHER_WAY = {
    "click_ids_beat_utms": False,
    "source_from_referrer": False,
    "tags_in_fragment": False,
    "routes_in_fragment": True,
    "session_id_from_user_property": True,
    "repeats_within": "stream",
    "purchase_events": ["purchase"],
    "background_events": [],
    "sign_in_providers": {"remove": ["accounts.google.*"]},
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return modelled(tmp_path_factory.mktemp("wild"), on_devices(CASES))


@pytest.fixture(scope="module")
def other_way(tmp_path_factory):
    return modelled(tmp_path_factory.mktemp("other_way"), on_devices(CASES), ga4=OTHER_WAY)


def transactions(site, device, columns):
    return of_device(site, device, "fct_transactions", columns, "transaction_at")


@pytest.mark.parametrize("device", TOUCHES)
def test_touch(site, device):
    assert sessions(site, device, TOUCH) == [TOUCHES[device][1]]


@pytest.mark.parametrize(
    ("device", "touch"),
    [
        ("unpaid_tags", ("google", "pmax", "boots", "Organic Search")),
        ("ad_on_partner", TOUCHES["ad_on_partner"][1]),
        ("referrer", DIRECT),
        ("fragment", DIRECT),
        ("click_in_fragment", DIRECT),
        ("signed_in", ("accounts.google.com", "referral", "(referral)", "Referral")),
    ],
)
def test_touch_the_other_way(other_way, device, touch):
    assert sessions(other_way, device, TOUCH) == [touch]


def test_the_record_of_an_install_names_its_first_session_only(site):
    assert sessions(site, "installed", "campaign, channel, last_non_direct_channel") == [
        ("installs", "Paid Search", "Paid Search"),
        ("(direct)", "Direct", "Paid Search"),
    ]


@pytest.mark.parametrize("device", AMOUNTS)
def test_amount(site, device):
    assert transactions(site, device, "revenue, revenue_usd, refund_usd") == [AMOUNTS[device][1]]


def test_a_store_purchase_is_a_purchase_in_whole_units(site, other_way):
    assert staged(site, "store", "event_value") == [4.99]
    columns = "has_purchase, transactions, revenue_usd, gross_revenue_usd"
    assert sessions(site, "store", columns) == [(True, 1, 4.99, 4.99)]
    assert sessions(other_way, "store", columns) == [(False, 0, 0, 0)]


def test_of_one_dates_copies_the_one_with_a_session_counts_and_nobody_is_paged(site):
    assert transactions(site, "server_first", "revenue_usd, channel") == [(40, "Email")]
    assert site.failures("purchase_without_session") == []


def test_one_order_id_in_two_streams(site, other_way):
    revenue = "select sum(revenue_usd) from fct_transactions where transaction_id = '1001'"
    assert (values(site, revenue), values(other_way, revenue)) == ([30], [85])
    assert [row["transaction_id"] for row in site.failures("repeat_with_other_amount")] == ["1001"]


def test_a_servers_event_days_later_is_kept_with_no_session(site):
    assert sessions(site, "shipped", "channel, events, duration_seconds") == [("Email", 1, 0)]
    assert of_device(site, "shipped", "int_ga4__events_sessionized", "session_date") == [
        on(1),
        None,
        None,
    ]
    assert sessions(site, "old_tab", "session_date") == [on(1), on(5)]


def test_background_events_neither_start_nor_lengthen_a_session(site, other_way):
    columns = "session_started_at, duration_seconds"
    assert sessions(site, "notified", columns) == [(T0, 120)]
    assert sessions(other_way, "notified", "duration_seconds") == [10 * 3600, 0]


def test_the_older_cookie_is_read_as_its_session_id(site):
    assert sessions(site, "old_cookie", "ga_session_id, events") == [(CLOCK_ID, 2)]


def test_a_session_id_in_a_user_property_counts_only_when_asked(site, other_way):
    assert [sessions(each, "id_in_property", "events") for each in (site, other_way)] == [[1], [2]]


def test_the_order_of_items_does_not_make_another_event(site):
    assert staged(site, "items_reordered", "source_copies") == [2]
    assert staged(site, "items_differ", "source_copies") == [1, 1]


def test_a_placeholder_is_no_item_id(site):
    assert values(site, "select item_id from fct_transaction_items") == [None]
    bought = "select item_id from stg_ga4__event_items where event_name = 'purchase'"
    assert values(site, bought) == [None]


def test_routes_are_part_of_the_path_only_when_asked(site, other_way):
    assert staged(site, "routes", "page_path") == ["/", "/app", "/faq"]
    assert staged(other_way, "routes", "page_path") == ["/#/cart", "/app#!/pay", "/faq"]


def test_events_are_numbered_and_timed_across_midnight(site):
    columns = "view_number, is_exit, time_on_page_seconds, page_hostname"
    assert of_device(site, "overnight_views", "fct_pageviews", columns) == [
        (1, False, 3000, "shop.example"),
        (2, False, 1200, "shop.example"),
        (3, True, None, "shop.example"),
    ]
    columns = "event_sequence_number, seconds_since_previous_event"
    assert of_device(site, "overnight_views", "int_ga4__events_sessionized", columns) == [
        (1, None),
        (2, 3000),
        (3, 900),
        (4, 300),
    ]


def test_internal_revenue_agrees_and_can_be_taken_out(site):
    for total in (
        "sum(revenue_usd) from fct_sessions where is_internal",
        "sum(internal_revenue_usd) from dim_users",
        "sum(internal_revenue_usd) from fct_channel_daily",
        "sum(flagged_revenue_usd) from fct_channel_daily",
    ):
        assert values(site, f"select {total}") == [8], total


def test_a_transaction_has_its_sessions_user_and_last_non_direct_touch(site):
    assert values(
        site,
        "select transaction_id, dim_users.user_id, last_non_direct_channel from fct_transactions"
        " join dim_users using (user_key) where transaction_id in ('S2', 'A-7') order by 1",
    ) == [("A-7", None, "Email"), ("S2", "sam", "Direct")]


def test_a_user_seen_before_the_history_is_marked(site):
    assert values(
        site,
        "select user_pseudo_id, user_first_touch_at, first_user_source, first_user_campaign"
        " from dim_users where predates_history",
    ) == [("veteran", datetime(1970, 1, 2), "google", "installs")]
