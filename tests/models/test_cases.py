"""The rows of tests/support/cases.py, built with the default settings."""

from datetime import date

import pytest

from tests.models.building import at, contents, modelled, of_device, on, sessions, staged, values
from tests.support.cases import ROWS
from tests.support.events import SITE, write_days
from tests.support.models import Models

JSON = {"format": "json.gz", "files": 3}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return modelled(tmp_path_factory.mktemp("cases"), ROWS)


def test_copies_are_one_event_and_are_counted(site):
    assert staged(site, "three_copies", "source_copies") == [3]
    assert staged(site, "params_reordered", "source_copies") == [2]
    assert staged(site, "copies_differ", "source_copies, city") == [(3, "Bern")]
    # Two each of three_copies and copies_differ, one of params_reordered, one of the app's screens.
    assert values(
        site,
        "select sum(source_rows), sum(duplicate_rows), sum(events) from int_ga4__daily_counts",
    ) == [(len(ROWS), 6, len(ROWS) - 6)]


def test_json_in_another_order_gives_the_same_tables(site, tmp_path):
    other = Models(tmp_path)
    other.load(*write_days(other.export, ROWS[::-1], **JSON))
    assert contents(other, site.names()) == contents(site, site.names())


@pytest.mark.parametrize("day", [on(1), on(2), on(60)])
def test_each_date_follows_from_the_dates_within_its_models_reach(site, day):
    assert site.beyond_reach(day) == []


def test_clicks_that_differ_in_one_param_are_two_events(site):
    assert len(set(staged(site, "two_clicks", "event_key"))) == 2


def test_an_event_without_device_or_session_id_has_a_key_and_no_session(site):
    assert values(
        site,
        "select event_name, user_pseudo_id, length(event_key) from int_ga4__events_sessionized"
        " where session_key is null order by event_name",
    ) == [("offline_lead", "no_session_id", 32), ("page_view", None, 32), ("purchase", None, 32)]


def test_two_devices_with_one_session_id_are_two_sessions(site):
    assert values(
        site, "select user_pseudo_id, events from fct_sessions where ga_session_id = 777 order by 1"
    ) == [("same_id_a", 1), ("same_id_b", 1)]


@pytest.mark.parametrize(("device", "events"), [("two_starts", 3), ("start_alone", 1)])
def test_any_number_of_session_starts_is_one_session_with_device_and_geo(site, device, events):
    assert sessions(site, device, "events, device_category, browser, country") == [
        (events, "desktop", "Chrome", "Norway")
    ]


def test_a_login_in_mid_session_names_the_whole_session(site):
    assert sessions(site, "login", "events, user_id, stitched_user_id") == [(3, "ada", "ada")]


def test_a_session_across_midnight_belongs_to_its_first_date(site):
    assert sessions(
        site, "midnight", "session_date, events, user_id, duration_seconds, landing_page, exit_page"
    ) == [(on(1), 2, "bo", 120, "/late", "/early")]


def test_a_cookie_value_is_read_as_its_session_id(site):
    assert sessions(site, "cookie_id", "ga_session_id, events") == [(1747075570, 2)]


@pytest.mark.parametrize("device", ["as_text", "as_number"])
def test_a_param_is_read_alike_in_any_value_field(site, device):
    assert staged(site, device, "session_engaged, event_value") == [(True, 5.0)]
    assert sessions(site, device, "is_engaged") == [True]


@pytest.mark.parametrize(
    ("device", "touch"),
    [
        ("gclid", ("google", "cpc", "(not set)", "Paid Search")),
        ("placeholder", ("google", "cpc", "sale", "Paid Search")),
        ("never_mixed", ("partner", "(not set)", "(not set)", "Unassigned")),
        ("gmail", ("newsletter", "email", "café week", "Email")),
        ("collected", ("m.facebook.com", "(not set)", "(not set)", "Organic Social")),
        ("bad_escape", ("%E9t%zz", "o'k\\", "(not set)", "Unassigned")),
        ("app", ("firebase", "push", "hi", "Mobile Push Notifications")),
    ],
)
def test_first_touch(site, device, touch):
    assert sessions(site, device, "source, medium, campaign, channel") == [touch]


def test_a_visit_with_no_source_is_direct_but_remembers_the_one_before(site):
    assert sessions(site, "then_direct", "channel, last_non_direct_channel") == [
        ("Organic Search", "Organic Search"),
        ("Direct", "Organic Search"),
    ]


def test_googles_last_click_stands_beside_the_computed_touch(site):
    columns = "source, channel, last_click_source, last_click_campaign, last_click_channel"
    assert sessions(site, "last_click", columns) == [
        ("newsletter", "Email", "bing", "brand", "Paid Search")
    ]
    assert sessions(site, "gmail", columns) == [("newsletter", "Email", None, None, None)]


def test_a_transaction_id_seen_again_on_day_60_counts_once_on_day_1(site):
    assert of_device(
        site,
        "repeat",
        "fct_transactions",
        "transaction_date, transaction_type, revenue_usd, refund_usd",
        "transaction_at",
    ) == [(on(1), "purchase", 30.1, 0), (on(2), "refund", 0, 10.1)]
    assert sessions(
        site, "repeat", "session_date, transactions, revenue_usd, gross_revenue_usd"
    ) == [
        (on(1), 1, 30.1, 30.1),
        (on(2), 0, 0, 0),
        (on(60), 0, 0, 30.1),
    ]


def test_purchases_with_the_id_not_set_are_not_repeats(site):
    assert sessions(site, "not_set", "transactions, revenue_usd") == [(2, 12)]


def test_a_click_id_is_stripped_from_location_and_referrer(site):
    assert staged(site, "strip", "page_location, page_referrer") == [(f"{SITE}/p?x=2",) * 2]


def test_a_bare_host_has_the_root_path(site):
    assert staged(site, "no_path", "page_hostname, page_path") == [("a.com", "/")]


def test_an_app_session_has_screens_and_a_version(site):
    assert sessions(
        site,
        "app",
        "landing_screen, exit_screen, screen_views, pageviews, landing_page, platform,"
        " app_version, is_new_user, is_engaged",
    ) == [("Home", "Story", 2, 0, None, "ANDROID", "3.1.0", True, True)]


def test_screen_views(site):
    assert of_device(
        site,
        "app",
        "fct_screen_views",
        "screen_name, is_entrance, is_exit, time_on_screen_seconds, app_version",
    ) == [("Home", True, False, 15, "3.1.0"), ("Story", False, True, None, "3.1.0")]


def test_content_events_read_params_and_give_null_for_an_impossible_date(site):
    assert of_device(
        site,
        "app",
        "fct_content_events",
        "event_at, content_id, publish_date, content_source, screen_name, user_id",
    ) == [
        (at(1, "10:00:20"), "42", date(2024, 2, 29), "wire", "Story", "cy"),
        (at(1, "10:00:50"), "x-1", None, None, None, None),
    ]
