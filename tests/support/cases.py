"""Rows that have broken other GA4 pipelines. Each case is on a device named after it.

They fill three shards: two neighbouring days, and day 60.
"""

from tests.support.events import (
    APP,
    SITE,
    event,
    item,
    page_view,
    purchase,
    refund,
    screen_view,
    write_days,
)

DAY_1, DAY_2, DAY_60 = "2024-03-01", "2024-03-02", "2024-04-29"
T0, T1, T2, T3 = (f"{DAY_1} 10:00:{second:02}" for second in (0, 5, 20, 50))

_ORGANIC = {"source": "google", "medium": "organic", "campaign": "(organic)"}
_DENIED = {"privacy_info": {"analytics_storage": "No", "ads_storage": "No"}}
_LAST_CLICK = {
    "session_traffic_source_last_click": {
        "cross_channel_campaign": {
            "source": "bing",
            "medium": "cpc",
            "campaign_name": "brand",
            "default_channel_group": "Paid Search",
        }
    }
}
_COLLECTED = {"collected_traffic_source": {"manual_source": "m.facebook.com"}}

CASES = {
    "three_copies": [page_view(T0)] * 3,
    "params_reordered": [event("click", T0, a="1", b=2), event("click", T0, b=2, a="1")],
    "copies_differ": [
        page_view(T0, columns={"geo": {"city": c}}) for c in ("Oslo", "Bern", "Rome")
    ],
    "two_clicks": [event("click", T0, link="a"), event("click", T0, link="b")],
    "no_session_id": [event("offline_lead", T0, session=None)],
    "same_id_a": [page_view(T0, session=777)],
    "same_id_b": [page_view(T0, session=777)],
    "two_starts": [event("session_start", T0), page_view(T1), event("session_start", T2)],
    "start_alone": [event("session_start", T0)],
    "login": [page_view(T0), event("login", T1, user="ada"), page_view(T2, "/account")],
    "midnight": [
        page_view(f"{DAY_1} 23:59:00", "/late"),
        page_view(f"{DAY_2} 00:01:00", "/early", user="bo"),
    ],
    "cookie_id": [page_view(T0, session="s1747075570$o5$g1"), page_view(T1, session=1747075570)],
    "as_text": [event("rate", T0, session_engaged="1", value=5)],
    "as_number": [event("rate", T0, session_engaged=1, value=5.0)],
    "gclid": [page_view(T0, "/?gclid=x", **_ORGANIC)],
    "placeholder": [
        event("session_start", T0, source="google", medium="cpc", campaign="(cpc)"),
        page_view(T0, source="google", medium="cpc", campaign="sale"),
    ],
    "never_mixed": [
        page_view(T0, source="partner"),
        page_view(T1, "/b", source="bing", medium="cpc", campaign="later"),
    ],
    "gmail": [
        page_view(
            T0,
            "/?utm_source=newsletter&utm_medium=email&utm_campaign=caf%C3%A9+week",
            page_referrer="android-app://com.google.android.gm/",
            source="com.google.android.gm",
            medium="referral",
            campaign="(referral)",
        )
    ],
    "then_direct": [page_view(T0, **_ORGANIC), page_view(f"{DAY_2} 10:00:00", session=2)],
    "last_click": [page_view(T0, "/?utm_source=newsletter&utm_medium=email", columns=_LAST_CLICK)],
    "collected": [page_view(T0, source="bing", medium="cpc", columns=_COLLECTED)],
    "repeat": [
        purchase(
            T0,
            "T-1",
            30.1,
            local=301.0,
            currency="NOK",
            items=[item("mug", 10.0, 2, params={"size": 3}), item("cap", 10.1)],
        ),
        refund(f"{DAY_2} 10:00:00", "T-1", 10.1, local=101.0, session=2, currency="NOK"),
        purchase(f"{DAY_60} 10:00:00", "T-1", 30.1, session=3, items=[item("mug", 10.0, 2)]),
    ],
    "not_set": [purchase(T0, "(not set)", 5.0), purchase(T1, "(not set)", 7.0)],
    "strip": [page_view(T0, "/p?gclid=1&x=2", page_referrer=f"{SITE}/p?gclid=1&x=2")],
    "url_id": [page_view(T0, "/p?gclid=A&id=7")],
    "no_path": [page_view(T0, "https://a.com")],
    "bad_escape": [page_view(T0, "/?utm_source=%E9t%zz&utm_medium=o%27k%5C")],
    "app": [
        event("first_open", T0, stream=APP),
        event("firebase_campaign", T0, stream=APP, source="firebase", medium="push", campaign="hi"),
        screen_view(T1, "Home"),
        screen_view(T2, "Story"),
        screen_view(T2, "Story"),
        event(
            "view_content",
            T2,
            stream=APP,
            user="cy",
            firebase_screen="Story",
            content_id=42,
            publish_date="2024-02-29",
            content_source="wire",
        ),
        event("view_content", T3, stream=APP, content_id="x-1", publish_date="2023-02-29"),
    ],
}

# Consent mode: no device, no session.
WITHOUT_DEVICE = [
    page_view(T0, device=None, session=None, columns=_DENIED),
    purchase(T1, "T-2", 11.0, device=None, session=None, columns=_DENIED),
]


def on_devices(cases):
    """The rows of {device: rows}, each moved to its device."""
    return [{**row, "user_pseudo_id": device} for device, rows in cases.items() for row in rows]


ROWS = on_devices(CASES) + WITHOUT_DEVICE


def write_cases(folder, **options):
    """Write every case, and return the first and the last date."""
    return write_days(folder, ROWS, **options)
