"""Every rule that latehits.yml can change, changed at once."""

from datetime import date

import pytest

from tests.models.building import at, modelled, of_device, on, sessions, staged, values
from tests.support.cases import on_devices
from tests.support.events import SITE, event, item, page_view, purchase, screen_view

HOSTILE = "O'Neil \\' \"{{ 1/0 }}\" {% if %}; /* %s ? --"
FIRST, SECOND = at(1), at(1, "10:00:10")
OLD_DAY = -20

# type: a param as sent, the value read from it, and a param that cannot be read
TYPES = {
    "string": (7, "7", ""),
    "int": ("42", 42, "4.5"),
    "float": ("2.5", 2.5, "NaN"),
    "boolean": ("TRUE", True, "maybe"),
    "date": ("2024-02-29", date(2024, 2, 29), "2023-02-29"),
}
SCOPES = ("event", "session", "user", "item", "url")

SETTINGS = {
    "session_max_midnights": 2,
    "engaged_seconds": 3,
    "conversion_events": ["subscribe", HOSTILE],
    "last_non_direct_days": 2,
    "look_back_days": 2,
    "look_ahead_days": 0,
    "repeat_days": 2,
    "own_domains": ["sister.example"],
    "payment_providers": ["pay.example"],
    "click_ids": [{"param": "ttclid", "source": "tiktok", "medium": "cpc"}],
    "channel_rules": [
        {"channel": "Brand", "when": {"source": "google", "campaign": r"brand_\d+"}},
        {"channel": HOSTILE, "when": {"medium": r"it's \{\{ x \}\}"}},
    ],
    "bot_rules": [{"country": "norway", "page_path": "/trap.*"}],
    "internal_rules": [
        {"page_hostname": r"preview\..*"},
        {"user_id": "staff-.*"},
        {"param.debug_mode": "1|true"},
        {"user_property.role": "tester", "rowid": "7"},
    ],
    "strip_url_params": ["token", "a.b", "ü [x-y]"],
    "exclude_events": ["heartbeat", "it's"],
    "exclude_hostnames": ["localhost"],
    "custom_columns": [
        *[
            {"scope": scope, "name": f"p_{kind}", "type": kind, "column": f"my_{scope}_{kind}"}
            for scope in SCOPES
            for kind in TYPES
        ],
        {"scope": "url", "name": "id", "type": "int", "column": "url_id"},
        {"scope": "event", "name": HOSTILE, "type": "string", "column": "order"},
        # Names that the engines or the macros use too.
        {"scope": "event", "name": "rowid", "type": "int", "column": "rowid"},
        *[
            {"scope": scope, "name": name, "type": "string", "column": name}
            for scope, name in [("event", "param"), ("item", "item"), ("user", "numbered")]
        ],
    ],
}

VIDEO_PLAYS = """
{% set window = date_window('event_date') %}
select
    event_key,
    event_date,
    user_pseudo_id,
    {{ get_param_int('percent') }} as percent_played,
    {{ get_param_float('speed') }} as speed,
    {{ get_param_date_from_string('aired', '%d/%m/%Y') }} as aired
from {{ ref('stg_ga4__events') }}
where event_date {{ window.reads }} and event_name = 'video_play'
"""
VIDEO_PLAYS_TESTS = """
models:
  - name: fct_video_plays
    columns:
      - name: percent_played
        data_tests: [{not_null: {config: {severity: warn}}}]
"""


def with_params(position):
    """A visit that carries the params of TYPES in every scope."""
    params = {f"p_{kind}": sent[position] for kind, sent in TYPES.items()}
    url = "/?" + "&".join(f"{name}={value}" for name, value in params.items())
    return [
        page_view(FIRST, url, user_properties=params, **params),
        event("subscribe", SECOND, url=url, **params),
        screen_view(SECOND, "Home", **params),
        purchase(SECOND, f"P{position}", 1.0, items=[item("x", params=params)], **params),
    ]


def touched(source, medium="referral", **options):
    return [page_view(FIRST, source=source, medium=medium, **options)]


CASES = {
    "old": [page_view(at(OLD_DAY), p_int=1)],
    "readable": with_params(0),
    "unreadable": with_params(2),
    "upgraded": [
        page_view(FIRST, user_properties={"p_string": "free"}),
        page_view(SECOND, user_properties={"p_string": "trial"}),
        page_view(at(2), session=2, user_properties={"p_string": "paid"}),
        page_view(at(3), session=3),
    ],
    "in_a_test": [
        page_view(FIRST, p_string="a"),
        page_view(SECOND, p_string="b"),
        event("scroll", at(1, "10:05:00")),
        page_view(at(2), session=2),
        event("scroll", at(3), session=None, p_string="c"),
    ],
    "url_id": [page_view(FIRST, "/p?gclid=A&id=7&token=t&a.b=1&ü [x-y]=1&axb=2")],
    "hostile": [event(HOSTILE, FIRST, source="s", medium="it's {{ x }}", **{HOSTILE: HOSTILE})],
    "excluded": [
        event("heartbeat", at(5)),
        event("it's", at(5)),
        page_view(at(5), "http://LocalHost:3000/"),
        page_view(at(5), "/kept"),
    ],
    "four_days": [page_view(at(day)) for day in (1, 2, 3, 4)],
    "three_seconds": [page_view(FIRST, engagement_time_msec=3000)],
    "windows": [
        page_view(at(1), session=0),
        purchase(at(2), "W", 1.0, user="ada", source="list", medium="email"),
        purchase(at(4), "W", 1.0, session=2),
        page_view(at(5), session=3),
        purchase(at(7), "W", 1.0, session=4),
    ],
    "brand": touched("Google", "cpc", campaign="brand_12"),
    "generic": touched("google", "cpc", campaign="brand_x"),
    "sister": touched("blog.sister.example"),
    "own_payment": touched("pay.example"),
    "paypal": touched("paypal.com"),
    "ttclid": [page_view(FIRST, "/?ttclid=1")],
    "added_category": touched("forum.example"),
    "moved_category": touched("yelp"),
    "kept_category": touched("bing"),
    "trapped": [page_view(FIRST, "/trap/1")],
    "preview": [page_view(FIRST, "https://preview.shop.example/")],
    "employee": [page_view(FIRST, user="staff-7")],
    "debugging": [page_view(FIRST, debug_mode=1)],
    "tester": [page_view(FIRST, rowid=7, param="p", user_properties={"role": "tester"})] * 2,
    "same_rowid": [page_view(FIRST, rowid=7)],
    "all_excluded": [event("heartbeat", at(6), number=number) for number in range(3)],
    "viewer": [
        event("video_play", FIRST, percent="75", speed=2, aired="31/12/2023"),
        event("video_play", SECOND, percent="most", speed="fast", aired="2023-12-31"),
    ],
}


def with_own_files(folder):
    """The blocks of latehits.yml, with a model and source categories that are saved in `folder`."""
    models = folder / "my_models"
    models.mkdir(exist_ok=True)
    (models / "fct_video_plays.sql").write_text(VIDEO_PLAYS)
    (models / "fct_video_plays.yml").write_text(VIDEO_PLAYS_TESTS)
    categories = folder / "categories.csv"
    categories.write_text("source,category\nforum.example,social\nyelp,search\n")
    return {"ga4": {**SETTINGS, "source_categories": {"file": categories}}, "custom_models": models}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("configured")
    return modelled(folder, on_devices(CASES), **with_own_files(folder))


@pytest.mark.parametrize(
    ("scope", "table", "which"),
    [
        ("event", "fct_pageviews", "true"),
        ("event", "fct_conversions", "true"),
        ("event", "fct_screen_views", "true"),
        ("event", "fct_transactions", "true"),
        ("url", "fct_pageviews", "true"),
        ("url", "fct_conversions", "true"),
        ("session", "fct_sessions", "platform = 'WEB'"),
        ("user", "fct_sessions", "platform = 'WEB'"),
        ("user", "dim_users", "true"),
        ("item", "stg_ga4__event_items join stg_ga4__events using (event_key)", "true"),
        ("item", "fct_transaction_items join fct_transactions using (event_key)", "true"),
    ],
)
def test_custom_columns_are_typed_or_null(site, scope, table, which):
    columns = ", ".join(f"my_{scope}_{kind}" for kind in TYPES)
    query = f"select {columns} from {table} where {which} and user_pseudo_id = "
    assert values(site, query + "'readable'") == [tuple(read for _, read, _ in TYPES.values())]
    assert values(site, query + "'unreadable'") == [(None,) * len(TYPES)]


def test_a_user_property_is_the_latest_one_set(site):
    assert sessions(site, "upgraded", "my_user_string") == ["trial", "paid", None]
    assert of_device(site, "upgraded", "dim_users", "my_user_string", "1") == ["paid"]


def test_a_sessions_param_is_its_latest_one_and_is_on_all_its_events_and_on_no_other(site):
    assert sessions(site, "in_a_test", "my_session_string") == ["b", None]
    found = of_device(site, "in_a_test", "int_ga4__events_sessionized", "my_session_string")
    assert found == ["b", "b", "b", None, "c"]


def test_url_params_are_read_and_stripped_by_their_exact_name(site):
    assert staged(site, "url_id", "url_id, page_location") == [(7, f"{SITE}/p?gclid=A&id=7&axb=2")]


def test_text_in_settings_stays_text(site):
    assert of_device(site, "hostile", "fct_conversions", 'event_name, channel, "order"') == [
        (HOSTILE,) * 3
    ]


def test_excluded_events_and_hostnames_are_dropped_and_counted(site):
    assert staged(site, "excluded", "page_path") == ["/kept"]
    assert values(
        site,
        "select source_rows, excluded_rows, events from int_ga4__daily_counts"
        f" where event_date in ('{on(5)}', '{on(6)}') order by event_date",
    ) == [(5, 3, 2), (3, 3, 0)]


def test_a_session_may_cross_two_midnights(site):
    assert sessions(site, "four_days", "session_date, events, is_cut") == [
        (on(1), 3, False),
        (on(4), 1, True),
    ]


def test_the_engagement_limit(site):
    assert sessions(site, "three_seconds", "is_engaged") == [True]


def test_shorter_windows_and_no_look_ahead(site):
    assert sessions(site, "windows", "stitched_user_id, last_non_direct_channel, transactions") == [
        (None, "Direct", 0),
        ("ada", "Email", 1),
        ("ada", "Email", 0),
        (None, "Direct", 0),
        (None, "Direct", 1),
    ]


@pytest.mark.parametrize(
    ("device", "channel"),
    [
        ("brand", "Brand"),
        ("generic", "Paid Search"),
        ("sister", "Direct"),
        ("own_payment", "Direct"),
        ("paypal", "Referral"),
        ("ttclid", "Paid Social"),
        ("url_id", "Direct"),
        ("added_category", "Organic Social"),
        ("moved_category", "Organic Search"),
        ("kept_category", "Organic Search"),
    ],
)
def test_channel(site, device, channel):
    assert sessions(site, device, "channel") == [channel]


def test_bot_and_internal_rules(site):
    assert values(
        site,
        "select user_pseudo_id, is_bot, is_internal from fct_sessions"
        " where is_bot or is_internal order by 1",
    ) == [
        *[(device, False, True) for device in ("debugging", "employee", "preview", "tester")],
        ("trapped", True, False),
    ]


def test_a_column_may_share_its_name_with_what_the_sql_uses(site):
    assert staged(site, "tester", "rowid, param, source_copies") == [(7, "p", 2)]
    assert staged(site, "same_rowid", "rowid") == [7]


def test_a_model_from_the_custom_folder_is_built(site):
    assert of_device(site, "viewer", "fct_video_plays", "percent_played, speed, aired", "1") == [
        (75, 2, date(2023, 12, 31)),
        (None, None, None),
    ]
