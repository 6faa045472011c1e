"""Whatever a broken tag sends, the build finishes and the sound data beside it stays right."""

import math

import pytest

from tests.models.building import at, modelled, of_device, on, sessions, staged, values
from tests.support.cases import on_devices
from tests.support.events import event, item, key_values, page_view, purchase, refund

FIRST, SECOND = at(1), at(1, "10:00:10")
LARGEST = 2**63 - 1
NOT_AMOUNTS = [math.nan, math.inf, -math.inf, 1e300, 9e28, 9e28]

# A page_location, and its host, path and stored form
URLS = [
    ("", None, None, None),
    ("not a url", None, "not a url", "not a url"),
    ("?gclid=1", None, "/", ""),
    ("HTTPS://User:pw@A.com:8080/P?#", "a.com", "/P", "HTTPS://User:pw@A.com:8080/P#"),
    ("https://a.com?x=/y", "a.com", "/", "https://a.com?x=/y"),
    ("https://a.com/#/route?gclid=1", "a.com", "/", "https://a.com/#/route?gclid=1"),
    ("https://a.com/?gclid=1&_ga=2&GCLID&x=1#top", "a.com", "/", "https://a.com/?x=1#top"),
    ("https://a.com/?xgclid=1&a=gclid", "a.com", "/", "https://a.com/?xgclid=1&a=gclid"),
    ("https://a.com/p?x=1&gclid=2", "a.com", "/p", "https://a.com/p?x=1"),
    (
        "https://bücher.example/日本\n語",
        "bücher.example",
        "/日本\n語",
        "https://bücher.example/日本\n語",
    ),
    ("file:///C:/saved.html", None, "/C:/saved.html", "file:///C:/saved.html"),
]
# A utm_source as written, and as read
ESCAPES = [
    ("100%", "100%"),
    ("%ff%fe", "%ff%fe"),
    ("%ED%A0%80", "%ED%A0%80"),
    ("%C3", "%C3"),
    ("%F0%9F%8E%84", "🎄"),
    ("a%00b", "a\0b"),
    ("%2541", "%41"),
]
SESSION_IDS = [
    (LARGEST, LARGEST),
    (-5, -5),
    (1747075570.0, 1747075570),
    ("1747075570", 1747075570),
    ("GS2.1.s1747075570$o5$g1", 1747075570),
    ("9" * 30, None),
    ("undefined", None),
    (math.nan, None),
    (1e300, None),
]
NOT_IDS = ["", " ", "(not set)", "undefined", "NULL", "None", "NaN"]
HOSTILE = "'); drop table fct_sessions; -- \\' \"{{ 1/0 }}\" {% raw %}\n-- keep rows where: true"

CASES = {
    **{f"url_{n}": [page_view(FIRST, url)] for n, (url, *_) in enumerate(URLS)},
    **{f"escape_{n}": [page_view(FIRST, f"/?utm_source={e}")] for n, (e, _) in enumerate(ESCAPES)},
    **{f"id_{n}": [page_view(FIRST, session=raw)] for n, (raw, _) in enumerate(SESSION_IDS)},
    "endless_engagement": [
        page_view(FIRST, engagement_time_msec=LARGEST),
        page_view(SECOND, engagement_time_msec=LARGEST),
        event("scroll", SECOND, engagement_time_msec=-LARGEST),
        event("click", SECOND, engagement_time_msec=500),
    ],
    "absurd_money": [
        *[
            make(FIRST, f"X{n}", amount, items=[item("x", amount)], value=amount)
            for n, amount in enumerate(NOT_AMOUNTS)
            for make in (purchase, refund)
        ],
        purchase(SECOND, "sound", 12.5),
    ],
    "wrong_clock": [
        page_view(FIRST, columns={"event_timestamp": 0, "user_first_touch_timestamp": LARGEST}),
        page_view(SECOND),
    ],
    "clock_in_nanoseconds": [page_view(FIRST, columns={"event_timestamp": 1709287200 * 10**9})],
    "clock_overflow": [
        page_view(FIRST, columns={"event_timestamp": stamp}) for stamp in (LARGEST, -LARGEST)
    ],
    "bare": [event(None, FIRST, stream={}), event("purchase", SECOND, stream={}, items=[{}])],
    "odd_params": [
        page_view(
            FIRST,
            columns={
                "event_params": [
                    {"key": None, "value": None},
                    {"key": "page_title", "value": {}},
                    *key_values({"ga_session_id": 1, "value": "lots", "ga_session_number": 1.5}),
                    *key_values({"ga_session_id": 2}),
                ]
            },
        )
    ],
    "odd_dates": [
        event("view_content", FIRST, content_id=n, publish_date=text)
        for n, text in enumerate(["0000-00-00", "infinity", "99999-01-01", "31/12/2024", 20241231])
    ],
    "hostile": [page_view(FIRST, source=HOSTILE, medium=HOSTILE, user=HOSTILE, page_title=HOSTILE)],
    "long": [page_view(FIRST, "/?" + "a=1&" * 20_000 + "utm_source=far")],
    "no_ids": [
        purchase(moment, text, 0.0, user=text) for text in NOT_IDS for moment in (FIRST, SECOND)
    ],
    "nearly_no_ids": [purchase(FIRST, "null-1", 0.0, user="nancy")],
    **{text: [page_view(FIRST, "/no-device")] for text in NOT_IDS},
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return modelled(tmp_path_factory.mktemp("faults"), on_devices(CASES))


@pytest.mark.parametrize("number", range(len(URLS)))
def test_odd_urls(site, number):
    assert staged(site, f"url_{number}", "page_hostname, page_path, page_location") == [
        URLS[number][1:]
    ]


@pytest.mark.parametrize("number", range(len(ESCAPES)))
def test_percent_escapes_are_decoded_once_or_left_as_written(site, number):
    assert sessions(site, f"escape_{number}", "source") == [ESCAPES[number][1]]


@pytest.mark.parametrize("number", range(len(SESSION_IDS)))
def test_odd_session_ids(site, number):
    assert staged(site, f"id_{number}", "ga_session_id") == [SESSION_IDS[number][1]]


def test_impossible_engagement_times_are_left_out_of_the_sum(site):
    assert sessions(site, "endless_engagement", "events, engagement_time_msec") == [(4, 500)]


@pytest.mark.parametrize(
    "table", ["fct_transactions", "fct_sessions", "dim_users", "fct_channel_daily"]
)
def test_amounts_that_are_no_amounts_spoil_no_total(site, table):
    assert values(site, f"select sum(revenue_usd), sum(refund_usd) from {table}") == [(12.5, 0)]


def test_such_amounts_are_null_on_items_and_conversions(site):
    assert values(
        site, "select distinct price_usd, item_revenue_usd from fct_transaction_items"
    ) == [(None, None)]
    assert values(site, "select distinct event_value from fct_conversions") == [None]


@pytest.mark.parametrize(
    ("device", "events"), [("wrong_clock", 2), ("clock_in_nanoseconds", 1), ("clock_overflow", 2)]
)
def test_a_wrong_clock_leaves_a_session_on_the_date_of_its_shard(site, device, events):
    assert sessions(site, device, "session_date, events") == [(on(1), events)]


def test_events_with_almost_nothing_are_kept(site):
    assert sessions(site, "bare", "events, channel, transactions, revenue_usd") == [
        (2, "Direct", 1, None)
    ]


def test_the_first_of_a_repeated_param_counts_and_an_unparsable_one_is_null(site):
    assert staged(
        site, "odd_params", "ga_session_id, ga_session_number, event_value, page_title"
    ) == [(1, None, None, None)]
    assert of_device(site, "odd_dates", "fct_content_events", "publish_date") == [None] * 5


def test_text_stays_text(site):
    assert sessions(site, "hostile", "source, medium, user_id") == [(HOSTILE,) * 3]
    assert sessions(site, "long", "source") == ["far"]


def test_a_placeholder_is_no_id_so_it_merges_no_users_purchases_or_devices(site):
    assert sessions(site, "no_ids", "stitched_user_id, transactions") == [(None, 2 * len(NOT_IDS))]
    assert staged(site, "nearly_no_ids", "user_id, transaction_id") == [("nancy", "null-1")]
    assert values(
        site, "select user_pseudo_id, session_key from fct_pageviews where page_path = '/no-device'"
    ) == [(None, None)] * len(NOT_IDS)
