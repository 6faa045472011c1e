"""Sessions, their events, page views and identity under the default settings."""

import pytest

from tests.models.building import at, modelled, of_device, on, sessions, values
from tests.support.cases import on_devices
from tests.support.events import APP, SITE, event, item, page_view, purchase

START, SOON = at(1), at(1, "10:00:10")


def in_batch(page, index):
    return {"batch_page_id": page, "batch_ordering_id": 1, "batch_event_index": index}


def browser(name):
    return {"device": {"web_info": {"browser": name}}}


def visits(*days_and_users):
    return [
        page_view(at(day), session=number, user=user)
        for number, (day, user) in enumerate(days_and_users)
    ]


ENGAGEMENT = {
    "bounce": ([page_view(START, session_engaged="0"), event("scroll", at(1, "10:01:00"))], False),
    "almost_ten_seconds": ([page_view(START, engagement_time_msec=9999)], False),
    "ten_seconds": (
        [
            page_view(START, engagement_time_msec=9999),
            event("scroll", SOON, engagement_time_msec=1),
        ],
        True,
    ),
    "two_pages": ([page_view(START), page_view(SOON)], True),
    "converted": ([event("generate_lead", START)], True),
}

# device: its visits as (day, user), and the user each is stitched to
IDENTITY = {
    "back_90": (visits((1, "a"), (91, None)), [("a", "own"), ("a", "look_back")]),
    "back_91": (
        visits((1, "b"), (91, None), (92, None)),
        [("b", "own"), ("b", "look_back"), (None, None)],
    ),
    "ahead_10": (visits((1, None), (11, "c")), [("c", "look_ahead"), ("c", "own")]),
    "ahead_11": (
        visits((1, None), (2, None), (12, "d")),
        [(None, None), ("d", "look_ahead"), ("d", "own")],
    ),
    "back_beats_ahead": (
        visits((1, "e"), (2, "f"), (11, None), (12, "g")),
        [("e", "own"), ("f", "own"), ("f", "look_back"), ("g", "own")],
    ),
    "first_ahead": (
        visits((1, None), (2, "h"), (3, "i")),
        [("h", "look_ahead"), ("h", "own"), ("i", "own")],
    ),
    "switch_in_session": (
        [
            page_view(at(1)),
            page_view(at(2), session=2, user="j"),
            page_view(at(2, "10:01:00"), session=2, user="k"),
            page_view(at(3), session=3),
        ],
        [("j", "look_ahead"), ("k", "own"), ("k", "look_back")],
    ),
    "another_device": (visits((2, None)), [(None, None)]),
    "placeholder_user": (visits((1, "(not set)"), (2, "")), [(None, None), (None, None)]),
}

CASES = {
    "journey": [
        purchase(at(1, "10:02:00"), "J", 26.0, items=[item("a", 10.0, 2), item("b", 5.0)]),
        page_view(at(1, "10:01:30.5"), "/cart?step=2#pay"),
        event("begin_checkout", at(1, "10:01:40"), url="/pay", engagement_time_msec=700),
        event("add_to_cart", at(1, "10:00:40"), items=[item("a")], engagement_time_msec=300),
        page_view(at(1, "10:00:30"), "/mug"),
        page_view(START, "/?ref=x&fbclid=1"),
        event("session_start", START, url="/elsewhere"),
        event("first_visit", START),
    ],
    "one_batch": [
        page_view(START, "/third", columns=in_batch(2, 1)),
        page_view(START, "/second", columns=in_batch(1, 2)),
        page_view(START, "/first", columns=in_batch(1, 1)),
    ],
    "returning": [
        page_view(at(1), ga_session_number=1),
        page_view(at(2), session=2, ga_session_number=2),
    ],
    "two_streams": [page_view(START), event("screen_view", SOON, stream=APP)],
    "class_only": [event("screen_view", START, stream=APP, firebase_screen_class="MainActivity")],
    "four_days": [page_view(at(day)) for day in (1, 2, 3, 4)],
    "id_reused": [page_view(at(day)) for day in (1, 3, 4)],
    "bot": [page_view(START), page_view(SOON, columns=browser("HeadlessChrome"))],
    "staff": [page_view(START), page_view(SOON, traffic_type="Internal")],
    "not_staff": [page_view(START, traffic_type="internal_test")],
    "sessionless_bot": [page_view(START, session=None, columns=browser("Googlebot"))],
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    tabled = {device: rows for device, (rows, _) in (ENGAGEMENT | IDENTITY).items()}
    return modelled(tmp_path_factory.mktemp("sessions"), on_devices(CASES | tabled))


def test_a_sessions_columns(site):
    [session] = site.rows("select * from fct_sessions where user_pseudo_id = 'journey'")
    expected = {
        "session_started_at": START,
        "duration_seconds": 120,
        "engagement_time_msec": 1000,
        "events": 8,
        "pageviews": 3,
        "landing_page": "/",
        "landing_page_url": f"{SITE}/?ref=x",
        "exit_page": "/cart",
        "exit_page_url": f"{SITE}/cart?step=2#pay",
        "is_new_user": True,
        "has_session_start": True,
        "has_add_to_cart": True,
        "has_begin_checkout": True,
        "has_purchase": True,
        "has_sign_up": False,
        "has_generate_lead": False,
        "conversions": 1,
        "revenue_usd": 26,
        "platform": "WEB",
        "operating_system": "Windows",
        "city": "Oslo",
    }
    assert {column: session[column] for column in expected} == expected


def test_events_know_their_place_and_their_items(site):
    assert of_device(
        site,
        "journey",
        "int_ga4__events_sessionized",
        "event_sequence_number, event_name, is_first_event, is_last_event,"
        " seconds_since_previous_event, item_count, item_revenue_usd",
        "event_sequence_number",
    ) == [
        (1, "first_visit", True, False, None, 0, 0),
        (2, "session_start", False, False, 0, 0, 0),
        (3, "page_view", False, False, 0, 0, 0),
        (4, "page_view", False, False, 30, 0, 0),
        (5, "add_to_cart", False, False, 10, 1, 0),
        (6, "page_view", False, False, 50.5, 0, 0),
        (7, "begin_checkout", False, False, 9.5, 0, 0),
        (8, "purchase", False, True, 20, 2, 25),
    ]


def test_page_views_have_entrance_exit_and_time_on_page(site):
    columns = "page_path, is_entrance, is_exit, time_on_page_seconds"
    assert of_device(site, "journey", "fct_pageviews", columns) == [
        ("/", True, False, 30),
        ("/mug", False, False, 60.5),
        ("/cart", False, True, None),
    ]
    assert of_device(site, "bounce", "fct_pageviews", columns) == [("/", True, True, None)]
    assert of_device(site, "sessionless_bot", "fct_pageviews", columns) == [("/", None, None, None)]


def test_batch_fields_order_events_that_share_a_timestamp(site):
    assert of_device(site, "one_batch", "fct_pageviews", "page_path", "view_number") == [
        "/first",
        "/second",
        "/third",
    ]


@pytest.mark.parametrize("device", ENGAGEMENT)
def test_engagement(site, device):
    assert sessions(site, device, "is_engaged") == [ENGAGEMENT[device][1]]


def test_only_the_first_session_is_new(site):
    assert sessions(site, "returning", "is_new_user") == [True, False]


def test_each_stream_has_its_own_sessions(site):
    assert sessions(site, "two_streams", "platform, events") == [("WEB", 1), ("ANDROID", 1)]


def test_a_screen_without_a_name_goes_by_its_class(site):
    assert sessions(site, "class_only", "landing_screen") == ["MainActivity"]


def test_an_id_that_outlives_one_midnight_is_cut_into_days(site):
    columns = "session_date, events, is_cut"
    assert sessions(site, "four_days", columns) == [
        (on(1), 2, False),
        (on(3), 1, True),
        (on(4), 1, True),
    ]
    assert sessions(site, "id_reused", columns) == [(on(1), 1, False), (on(3), 2, False)]


def test_one_event_flags_its_whole_session_and_nothing_is_dropped(site):
    assert values(
        site,
        "select user_pseudo_id, is_bot, is_internal, count(*) from fct_pageviews"
        " where is_bot or is_internal group by all order by 1",
    ) == [("bot", True, False, 2), ("sessionless_bot", True, False, 1), ("staff", False, True, 2)]
    assert values(
        site, "select sum(bot_sessions), sum(internal_sessions) from fct_channel_daily"
    ) == [(1, 1)]
    assert values(
        site, "select user_pseudo_id, is_bot from dim_users where is_bot or is_internal order by 1"
    ) == [("bot", True), ("staff", False)]


@pytest.mark.parametrize("device", IDENTITY)
def test_identity(site, device):
    assert sessions(site, device, "stitched_user_id, stitched_by") == IDENTITY[device][1]
