"""Settings that switch a built-in rule off: empty lists, zeros and replaced source categories."""

import pytest

from tests.models.building import at, modelled, on, sessions, staged, values
from tests.support.cases import on_devices
from tests.support.events import SITE, page_view, purchase

EMPTY = (
    "conversion_events",
    "payment_providers",
    "click_ids",
    "bot_rules",
    "internal_rules",
    "strip_url_params",
)
ZERO = ("session_max_midnights", "last_non_direct_days", "look_back_days", "repeat_days")
CATEGORIES = """Source,Source Category
Forum.example,SOURCE_CATEGORY_VIDEO
360,SOURCE_CATEGORY_SEARCH
o'{{ x }},SOURCE_CATEGORY_SHOPPING
"""
CHANNELS = {
    "forum.example": "Organic Video",
    "360": "Organic Search",
    "o'{{ x }}": "Organic Shopping",
    "bing": "Referral",
    "paypal.com": "Referral",
}
HEADLESS = {"device": {"web_info": {"browser": "HeadlessChrome"}}}
CASES = {
    **{source: [page_view(at(1), source=source, medium="referral")] for source in CHANNELS},
    "untouched": [page_view(at(1), "/?gclid=1", traffic_type="internal", columns=HEADLESS)],
    "two_days": [
        purchase(at(1), "T", 1.0, user="ada", source="list", medium="email"),
        purchase(at(1, "11:00:00"), "T", 1.0),
        purchase(at(2), "T", 1.0),
    ],
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("defaults_off")
    (folder / "categories.csv").write_text(CATEGORIES)
    settings = {name: [] for name in EMPTY} | dict.fromkeys(ZERO, 0)
    settings["source_categories"] = {"file": "categories.csv", "replace": True}
    return modelled(folder, on_devices(CASES), ga4=settings)


def test_only_the_replacing_categories_count(site):
    referrals = "select source, channel from fct_sessions where medium = 'referral'"
    assert dict(values(site, referrals)) == CHANNELS


def test_empty_lists_match_nothing(site):
    assert sessions(site, "untouched", "channel, is_bot, is_internal") == [("Direct", False, False)]
    assert staged(site, "untouched", "page_location") == [f"{SITE}/?gclid=1"]
    assert site.rows("select * from fct_conversions") == []


def test_with_zero_windows_each_day_stands_alone(site):
    assert sessions(
        site, "two_days", "session_date, stitched_user_id, last_non_direct_channel, transactions"
    ) == [(on(1), "ada", "Email", 1), (on(2), None, "Direct", 1)]
