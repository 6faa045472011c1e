"""Touches and channels under the default settings."""

import pytest

from tests.models.building import at, modelled, sessions, values
from tests.support.cases import on_devices
from tests.support.events import event, page_view

# source, medium, campaign, and the channel that Google's rules give them
CHANNELS = [
    (None, None, None, "Direct"),
    (None, None, "spring", "Direct"),
    ("(direct)", "(none)", None, "Direct"),
    ("(direct)", "(not set)", None, "Direct"),
    ("(direct)", "email", None, "Email"),
    ("google", "cpc", "EU Cross-Network 1", "Cross-network"),
    ("amazon.de", "cpc", None, "Paid Shopping"),
    ("google", "cpc", "shopping feed", "Paid Shopping"),
    ("google", "ppc", "eshop", "Paid Shopping"),
    ("google", "cpc", "workshop", "Paid Search"),
    ("GOOGLE", "CPC", None, "Paid Search"),
    ("bing", "paidsearch", None, "Paid Search"),
    ("google", "cpm", None, "Paid Search"),
    ("facebook", "paid_social", None, "Paid Social"),
    ("ig", "retargeting", None, "Paid Social"),
    ("youtube.com", "cpv", None, "Paid Video"),
    *[
        ("adnet", medium, None, "Display")
        for medium in ("display", "banner", "expandable", "interstitial", "cpm")
    ],
    ("adnet", "ecpc", None, "Paid Other"),
    ("chatgpt.com", "cpc", None, "Paid Other"),
    ("adnet", "unpaid", None, "Unassigned"),
    ("www.ebay.co.uk", "referral", None, "Organic Shopping"),
    ("shopping.google.com", "referral", None, "Organic Shopping"),
    ("news", "email", "my shop", "Organic Shopping"),
    *[
        (source, "referral", None, "Organic Social")
        for source in (
            "m.facebook.com",
            "lm.facebook.com",
            "business.facebook.com",
            "l.instagram.com",
            "out.reddit.com",
            "t.co",
            "someone.blogspot.com",
        )
    ],
    *[
        ("forum", medium, None, "Organic Social")
        for medium in (
            "social",
            "social-network",
            "social-media",
            "sm",
            "social network",
            "Social Media",
        )
    ],
    ("m.youtube.com", "referral", None, "Organic Video"),
    ("music.youtube.com", "referral", None, "Organic Video"),
    ("blog", "promo_video_1", None, "Organic Video"),
    *[
        (source, "referral", None, "Organic Search")
        for source in ("google.co.uk", "www.google.com.br", "r.search.yahoo.com", "yandex.ru")
    ],
    ("tinyengine", "organic", None, "Organic Search"),
    ("chatgpt.com", "referral", None, "AI Assistant"),
    ("gemini.google.com", "referral", None, "AI Assistant"),
    ("www.perplexity.ai", None, None, "AI Assistant"),
    ("chat.deepseek.com", "referral", None, "AI Assistant"),
    ("com.openai.chatgpt", "referral", None, "AI Assistant"),
    ("gemini", None, None, "AI Assistant"),
    ("copilot", None, None, "AI Assistant"),
    ("com.zhiliaoapp.musically", "referral", None, "Organic Social"),
    ("com.amazon.mShop.android.shopping", "referral", None, "Organic Shopping"),
    ("helper", "ai-assistant", None, "AI Assistant"),
    ("play.google.com", "referral", None, "Organic Search"),
    *[
        (source, "referral", None, "Organic Social")
        for source in ("groups.google.com", "m.blog.naver.com", "unix.stackexchange.com")
    ],
    # Names that only look like a listed one.
    *[
        (source, "referral", None, "Referral")
        for source in (
            "mail.google.com",
            "notgoogle.com",
            "google.example.com",
            "chat.co",
            "box.com",
            "gemini.com",
        )
    ],
    ("partner", "app", None, "Referral"),
    ("partner", "link", None, "Referral"),
    *[("list", word, None, "Email") for word in ("email", "e-mail", "e_mail", "E Mail")],
    ("e-mail", "blast", None, "Email"),
    ("list", "emails", None, "Unassigned"),
    ("partner", "affiliate", None, "Affiliates"),
    ("podcast", "audio", None, "Audio"),
    ("sms", "blast", None, "SMS"),
    ("carrier", "sms", None, "SMS"),
    ("vendor", "web_push", None, "Mobile Push Notifications"),
    ("vendor", "in-mobile-app", None, "Mobile Push Notifications"),
    ("vendor", "notifications", None, "Mobile Push Notifications"),
    ("firebase", "blast", None, "Mobile Push Notifications"),
    ("vendor", "pushed", None, "Unassigned"),
    ("<Other>", "<Other>", None, "Unassigned"),
]

FIRST, LATER = at(1), at(1, "10:05:00")
UTMS = "/?utm_source=url&utm_medium=m3&utm_campaign=c3"
PARAMS = {"source": "params", "medium": "m2", "campaign": "c2"}
ORGANIC = {"source": "google", "medium": "organic", "campaign": "(organic)"}
DIRECT = ("(direct)", "(none)", "(direct)")
GOOGLE_AD = ("google", "cpc", "(not set)")


def collected(**fields):
    return {"collected_traffic_source": fields}


def referral(moment, source):
    return page_view(moment, source=source, medium="referral", campaign="(referral)")


# device: its events, and its session's source, medium and campaign
TOUCHES = {
    "collected_first": (
        [
            page_view(
                FIRST, UTMS, columns=collected(manual_source="c", manual_medium="m1"), **PARAMS
            )
        ],
        ("c", "m1", "(not set)"),
    ),
    "params_second": ([page_view(FIRST, UTMS, **PARAMS)], ("params", "m2", "c2")),
    "url_last": ([page_view(FIRST, UTMS)], ("url", "m3", "c3")),
    "placeholders_are_no_touch": (
        [page_view(FIRST, UTMS, source="(not set)", columns=collected(manual_source=""))],
        ("url", "m3", "c3"),
    ),
    "utm_in_fragment": ([page_view(FIRST, "/#x?utm_source=a")], ("a", "(not set)", "(not set)")),
    "utm_lookalike": ([page_view(FIRST, "/?xutm_source=no")], DIRECT),
    "start_only": (
        [event("session_start", FIRST, **PARAMS), page_view(FIRST)],
        ("params", "m2", "c2"),
    ),
    "start_beats_later_page": (
        [event("session_start", FIRST, **PARAMS), page_view(FIRST), page_view(LATER, UTMS)],
        ("params", "m2", "c2"),
    ),
    "later_touch": ([page_view(FIRST), page_view(LATER, UTMS)], ("url", "m3", "c3")),
    "gbraid": ([page_view(FIRST, "/?gbraid=1")], GOOGLE_AD),
    "wbraid": ([page_view(FIRST, "/?a=1&wbraid=1", **ORGANIC)], GOOGLE_AD),
    "gclid_param": ([page_view(FIRST, gclid="1")], GOOGLE_AD),
    "gclid_collected": ([page_view(FIRST, columns=collected(gclid="1"))], GOOGLE_AD),
    "gclid_keeps_campaign": (
        [page_view(FIRST, "/?gclid=1&utm_campaign=sale")],
        ("google", "cpc", "sale"),
    ),
    "gclid_empty": ([page_view(FIRST, "/?gclid=&a=1")], DIRECT),
    "gclid_beats_tags": ([page_view(FIRST, f"{UTMS}&gclid=1")], ("google", "cpc", "c3")),
    "dclid": ([page_view(FIRST, "/?dclid=1")], ("doubleclick", "cpm", "(not set)")),
    "msclkid": (
        [page_view(FIRST, "/?msclkid=1", source="bing", medium="organic")],
        ("bing", "cpc", "(not set)"),
    ),
    "own_host": ([referral(FIRST, "shop.example")], DIRECT),
    "payment": ([referral(FIRST, "checkout.stripe.com")], DIRECT),
    "payment_then_real": (
        [referral(FIRST, "paypal.com"), referral(LATER, "blog.example")],
        ("blog.example", "referral", "(referral)"),
    ),
    "payment_lookalike": (
        [referral(FIRST, "notpaypal.com")],
        ("notpaypal.com", "referral", "(referral)"),
    ),
    "payment_as_advertiser": (
        [page_view(FIRST, source="paypal.com", medium="email")],
        ("paypal.com", "email", "(not set)"),
    ),
}


def last_click(**record):
    return [page_view(FIRST, columns={"session_traffic_source_last_click": record})]


MANUAL = {"source": "list", "medium": "email", "campaign_name": "may"}
OTHERS = {
    "keyword": [page_view(FIRST, "/?utm_source=a&utm_term=red%20shoes&utm_content=top%2Bleft")],
    "day_30": [page_view(at(1), **ORGANIC), page_view(at(31, "23:00:00"), session=2)],
    "day_31": [
        page_view(at(1), **ORGANIC),
        page_view(at(31), session=2),
        page_view(at(32), session=3),
    ],
    "latest_touch": [
        page_view(at(1, "09:00:00")),
        page_view(at(1), session=2, **ORGANIC),
        page_view(at(2), session=3, source="list", medium="email"),
        page_view(at(31), session=4),
    ],
    "manual_click": last_click(manual_campaign=MANUAL),
    "ads_click": last_click(manual_campaign=MANUAL, google_ads_campaign={"campaign_name": "pmax"}),
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    channels = {
        f"channel_{number}": [page_view(FIRST, source=source, medium=medium, campaign=campaign)]
        for number, (source, medium, campaign, _) in enumerate(CHANNELS)
    }
    touches = {device: rows for device, (rows, _) in TOUCHES.items()}
    return modelled(tmp_path_factory.mktemp("attribution"), on_devices(channels | touches | OTHERS))


def test_every_channel_rule(site):
    found = dict(values(site, "select user_pseudo_id, channel from fct_sessions"))
    assert [(*case[:3], found[f"channel_{n}"]) for n, case in enumerate(CHANNELS)] == CHANNELS


@pytest.mark.parametrize("device", TOUCHES)
def test_touch(site, device):
    assert sessions(site, device, "source, medium, campaign") == [TOUCHES[device][1]]


def test_term_and_content_are_decoded(site):
    assert sessions(site, "keyword", "term, content") == [("red shoes", "top+left")]


def test_last_non_direct_reaches_30_days_and_direct_visits_do_not_renew_it(site):
    assert sessions(site, "day_30", "last_non_direct_channel") == ["Organic Search"] * 2
    assert sessions(site, "day_31", "last_non_direct_channel") == [
        "Organic Search",
        "Organic Search",
        "Direct",
    ]


def test_last_non_direct_is_the_latest_earlier_touch_whole(site):
    assert sessions(
        site,
        "latest_touch",
        "last_non_direct_source, last_non_direct_medium, last_non_direct_campaign",
    ) == [
        DIRECT,
        ("google", "organic", "(organic)"),
        ("list", "email", "(not set)"),
        ("list", "email", "(not set)"),
    ]


def test_last_click_without_a_cross_channel_record_prefers_google_ads(site):
    columns = "last_click_source, last_click_medium, last_click_campaign"
    assert sessions(site, "manual_click", columns) == [("list", "email", "may")]
    assert sessions(site, "ads_click", columns) == [("google", "cpc", "pmax")]
