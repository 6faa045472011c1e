"""Tracking as sites and apps really send it. Each case is on a device named after it."""

from datetime import datetime, timedelta

from tests.support.events import APP, event, item, page_view, purchase, screen_view

T0 = datetime(2024, 3, 1, 10)
T1 = T0 + timedelta(minutes=3)
CLOCK_ID = 1709287200  # T0, in seconds since 1970
DIRECT = ("(direct)", "(none)", "(direct)", "Direct")
GOOGLE_AD = ("google", "cpc", "(not set)", "Paid Search")
EMAIL = {"source": "list", "medium": "email"}
BY_EMAIL = ("list", "email", "(not set)", "Email")
INSTALL = {"traffic_source": {"source": "google", "medium": "cpc", "name": "installs"}}


def after(**span):
    return T0 + timedelta(**span)


def landing(url="/", **options):
    return [page_view(T0, url, **options)]


def referred(host, url="/", moment=T0):
    return page_view(moment, url, source=host, medium="referral", campaign="(referral)")


def last_click(channel, source="google", medium="cpc"):
    record = {"source": source, "medium": medium, "default_channel_group": channel}
    return {"session_traffic_source_last_click": {"cross_channel_campaign": record}}


def paid(source, channel):
    return (source, "cpc", "(not set)", channel)


# device: its events, and its session's source, medium, campaign and channel
TOUCHES = {
    "ad_on_partner": ([referred("ads.partner.example", "/?gclid=k")], GOOGLE_AD),
    "bing_ad_on_partner": ([referred("news.example", "/?msclkid=m")], paid("bing", "Paid Search")),
    "unpaid_tags": (
        landing("/?gclid=k&utm_source=google&utm_medium=pmax&utm_campaign=boots"),
        ("google", "cpc", "boots", "Paid Search"),
    ),
    "paid_tags": (
        landing("/?gclid=k&utm_source=bing&utm_medium=cpc", columns=last_click("Display")),
        paid("bing", "Paid Search"),
    ),
    "two_ids_source": (
        landing("/?gclid=k&msclkid=m", source="bing", medium="organic"),
        paid("bing", "Paid Search"),
    ),
    "two_ids_referrer": (
        landing("/?gclid=k&twclid=t", page_referrer="https://t.co/x"),
        paid("twitter", "Paid Social"),
    ),
    "two_ids_no_witness": (landing("/?msclkid=m&gclid=k"), GOOGLE_AD),
    "tiktok": (landing("/?ttclid=t"), paid("tiktok", "Paid Social")),
    "snapchat": (landing("/?ScCid=s"), paid("snapchat", "Paid Social")),
    "fbclid": (landing("/?fbclid=f"), DIRECT),
    "performance_max": (
        landing("/?gclid=k", columns=last_click("Cross-network")),
        paid("google", "Cross-network"),
    ),
    "youtube_ad": (
        landing("/?wbraid=k", columns=last_click("Paid Video")),
        paid("google", "Paid Video"),
    ),
    "record_of_another_visit": (
        landing("/?gclid=k", columns=last_click("Paid Social", "facebook")),
        GOOGLE_AD,
    ),
    "record_of_an_earlier_click": (
        [
            page_view(t, url, columns=last_click("Display"))
            for t, url in [(T0, "/"), (T1, "/?gclid=k")]
        ],
        GOOGLE_AD,
    ),
    "label": ([*landing(), event("share", T1, source="footer")], DIRECT),
    "collected_label": (
        [
            *landing(),
            page_view(T1, columns={"collected_traffic_source": {"manual_source": "menu"}}),
        ],
        DIRECT,
    ),
    "label_then_tags": (
        [*landing(), event("share", T1, source="footer"), page_view(after(minutes=4), **EMAIL)],
        BY_EMAIL,
    ),
    "later_utm_source": (
        [*landing(), page_view(T1, "/?utm_source=sms", source="sms")],
        ("sms", "(not set)", "(not set)", "SMS"),
    ),
    "later_campaign_event": (
        [screen_view(T0, "Home"), event("firebase_campaign", T1, stream=APP, source="firebase")],
        ("firebase", "(not set)", "(not set)", "Mobile Push Notifications"),
    ),
    "signed_in": ([*landing(), referred("accounts.google.com", moment=T1)], DIRECT),
    "signed_in_abroad": ([referred("accounts.google.co.uk")], DIRECT),
    "sign_in_lookalike": (
        [referred("accounts.google.blog.example")],
        ("accounts.google.blog.example", "referral", "(referral)", "Referral"),
    ),
    "referrer": (
        landing(page_referrer="https://www.forum.example/t/5"),
        ("forum.example", "referral", "(referral)", "Referral"),
    ),
    "search_referrer": (
        landing(page_referrer="https://www.google.de/"),
        ("google", "organic", "(organic)", "Organic Search"),
    ),
    "ignored_referrer": (
        landing(page_referrer="https://forum.example/", ignore_referrer="true"),
        DIRECT,
    ),
    "own_referrer": (landing(page_referrer="https://blog.shop.example/"), DIRECT),
    "payment_referrer": (landing(page_referrer="https://www.paypal.com/"), DIRECT),
    "later_referrer": ([*landing(), page_view(T1, page_referrer="https://forum.example/")], DIRECT),
    "referrer_and_record": (
        [event("session_start", T0, **EMAIL), *landing(page_referrer="https://mail.example/")],
        BY_EMAIL,
    ),
    "fragment": (landing("/#/sale?utm_source=list&utm_medium=email"), BY_EMAIL),
    "bare_fragment": (landing("/?x=1#utm_source=list&utm_medium=email"), BY_EMAIL),
    "query_beats_fragment": (
        landing("/?utm_source=list&utm_medium=email#/?utm_source=b&utm_campaign=c"),
        BY_EMAIL,
    ),
    "click_in_fragment": (landing("/#/sale?gclid=k"), GOOGLE_AD),
}


def in_app(name, value, usd, currency="USD"):
    columns = {"event_value_in_usd": usd}
    return [event(name, T0, stream=APP, value=value, currency=currency, columns=columns)]


def by_value(name, currency, usd=None, **options):
    columns = {"event_value_in_usd": usd}
    return [event(name, T0, value=25, currency=currency, columns=columns, **options)]


# device: its event, and the transaction's revenue, revenue in USD and refund in USD
AMOUNTS = {
    "value_in_usd": (by_value("purchase", "usd"), (25, 25, 0)),
    "value_converted": (by_value("purchase", "EUR", 27.0), (25, 27, 0)),
    "value_unconverted": (by_value("purchase", "EUR"), (25, None, 0)),
    "value_beside_zero": (
        by_value("purchase", "EUR", 27.0, ecommerce={"purchase_revenue_in_usd": 0.0}),
        (25, 27, 0),
    ),
    "record_beats_value": ([purchase(T0, None, 20.0, value=25, currency="USD")], (20, 20, 0)),
    "refund_by_value": (by_value("refund", "USD"), (0, 0, 25)),
    "store": (in_app("in_app_purchase", 4_990_000, 4.99), (4.99, 4.99, 0)),
    "store_yen": (in_app("app_store_subscription_renew", 600_000_000, 4.0, "JPY"), (600, 4, 0)),
    "store_no_usd": (in_app("app_store_subscription_convert", 990_000, None), (0.99, 0.99, 0)),
    "store_by_hand": (in_app("in_app_purchase", 4.99, 4.99), (4.99, 4.99, 0)),
    "dong_by_hand": (in_app("in_app_purchase", 250_000, 10.0, "VND"), (250_000, 10, 0)),
}

HAT, SOCK = item("hat", 1.0), item("sock", 2.0)
OTHERS = {
    "server_first": [
        purchase(T0, "A-7", 40.0, session=None),
        purchase(after(seconds=3), "A-7", 40.0, url="/thanks", **EMAIL),
    ],
    "stream_1": [purchase(T0, "1001", 30.0)],
    "stream_2": [purchase(T1, "1001", 55.0, stream=APP)],
    "installed": [
        event("first_open", T0, stream=APP, columns=INSTALL),
        screen_view(after(days=2), "Home", session=2, columns=INSTALL),
    ],
    "shipped": [
        page_view(T0, session=CLOCK_ID, **EMAIL),
        event("order_shipped", after(days=1, hours=1), session=CLOCK_ID),
        event("order_delivered", after(days=4), session=CLOCK_ID, engagement_time_msec=1),
    ],
    "old_tab": [page_view(t, session=CLOCK_ID) for t in (T0, after(days=4))],
    "notified": [
        event("notification_dismiss", after(hours=-1), stream=APP),
        screen_view(T0, "Home"),
        screen_view(after(minutes=2), "Cart"),
        event("notification_receive", after(hours=9), stream=APP),
        event("app_remove", after(days=3), stream=APP),
    ],
    "old_cookie": [
        page_view(T0, session=f"GS1.1.{CLOCK_ID}.3.1.{CLOCK_ID + 100}.0.0.0"),
        page_view(T1, session=CLOCK_ID),
    ],
    "id_in_property": [
        page_view(T0, session=7),
        event("scroll", T1, session=None, user_properties={"ga_session_id": 7}),
    ],
    "items_reordered": [event("add_to_cart", T0, items=i) for i in ([HAT, SOCK], [SOCK, HAT])],
    "items_differ": [event("add_to_cart", T0, items=i) for i in ([SOCK, HAT], [SOCK, SOCK])],
    "no_item_id": [purchase(T0, "N", 1.0, items=[item("(not set)", 1.0)])],
    "routes": [
        page_view(after(seconds=n), url)
        for n, url in enumerate(["/#/cart", "/app?a=1#!/pay?step=2", "/faq#top"])
    ],
    "overnight_views": [
        page_view(after(hours=13), "/a"),
        page_view(after(hours=13, minutes=50), "/b"),
        event("scroll", after(hours=14, minutes=5)),
        page_view(after(hours=14, minutes=10), "/c"),
    ],
    "part_time_staff": [
        purchase(T0, "S1", 8.0, user="sam", traffic_type="internal"),
        purchase(T1, "S2", 16.0, session=2),
    ],
    "veteran": [
        page_view(
            T0,
            ga_session_number=5,
            columns={**INSTALL, "user_first_touch_timestamp": 86_400 * 10**6},
        )
    ],
}

CASES = OTHERS | {device: rows for device, (rows, _) in (TOUCHES | AMOUNTS).items()}
