"""A shop that reports in euros, on every tracker. Day 1 is Friday 2024-03-01.

Each case is on a device named after it, and each result is worked out by hand.
"""

import json
from datetime import timedelta

from tests.formats import rows as snowplow
from tests.formats import trackers
from tests.models.building import at, on
from tests.support.cases import on_devices
from tests.support.events import APP, event, item, page_view, purchase, refund, write_days

FIRST_DAY, LAST_DAY = on(1), on(20)
# What one euro costs, as the European Central Bank writes it.
RATES = "Date,USD,JPY,GBP,\n2024-03-04,1.25,160,0.8,\n2024-03-01,1.1,N/A,0.85,\n"


def order(day, name, currency, amount, usd=None, time="10:00:00", **options):
    ecommerce = {"transaction_id": name, "purchase_revenue": amount, "purchase_revenue_in_usd": usd}
    return event("purchase", at(day, time), ecommerce=ecommerce, currency=currency, **options)


BOOTS = item("boot", None, 2, price=20.0, item_revenue=40.0)
# device: its order, and its revenue in USD and in euros
AMOUNTS = {
    "in euros": (order(4, "a", "eur", 33.33, 36.0), 36, 33.33),
    "in pounds": (order(4, "b", "GBP", 40.0, 49.0, items=[BOOTS]), 49, 50),
    "on a Sunday": (order(3, "c", "GBP", 17.0), 22, 20),
    "a week on": (order(11, "d", "GBP", 8.0), 12.5, 10),
    "past the limit": (order(12, "e", "GBP", 8.0), None, None),
    "through USD": (order(4, "f", "NOK", 1000.0, 100.0), 100, 80),
    "only in USD": (order(4, "g", "NOK", None, 10.0), 10, 8),
    "not converted by GA4": (order(4, "h", "JPY", 320.0, 0.0), 2.5, 2),
    "shows the rate": (order(20, "i", "EUR", 100.0, 110.0), 110, 100),
    "at the shown rate": (order(20, "j", "CHF", 48.0, 55.0), 55, 50),
    "no currency": (order(4, "k", None, 7.0), 8.75, 7),
    "no amount": (order(4, "l", "EUR", None, 0.0), None, None),
    "free": (order(12, "m", "GBP", 0.0), 0, 0),
}


def in_store(day, time, euros=10):
    return event("in_app_purchase", at(day, time), stream=APP, value=euros * 10**6, currency="EUR")


def in_app(day, time, name, euros=10.0):
    return order(day, name, "EUR", euros, time=time, stream=APP)


# device: its events, and its orders and their euros
APP_ORDERS = {
    "sent twice": ([in_store(5, "10:00:00"), in_app(5, "10:00:01", "p")], 1, 10),
    "app first": ([in_app(5, "10:00:00", "q"), in_store(5, "10:00:02")], 1, 10),
    "at midnight": ([in_store(5, "23:59:59.5"), in_app(6, "00:00:00.5", "r")], 1, 10),
    "two in the store": ([in_store(5, "10:00:00"), in_store(5, "10:00:01")], 2, 20),
    "two in the app": ([in_app(5, "10:00:00", "s"), in_app(5, "10:00:01", "t")], 2, 20),
    "two, one sent twice": (
        [in_store(5, "10:00:00"), in_store(5, "10:00:01"), in_app(5, "10:00:02", "u")], 2, 20,
    ),
    "another price": ([in_store(5, "10:00:00"), in_app(5, "10:00:01", "v", 5.0)], 2, 15),
    "much later": ([in_store(5, "10:00:00"), in_app(5, "10:01:01", "w")], 2, 20),
}  # fmt: skip


def tagged(day, source, medium, campaign, **options):
    url = f"/?utm_source={source}&utm_medium={medium}&utm_campaign={campaign}"
    return page_view(at(day, "09:59:00"), url, **options)


def auto_tagged(day, **record):
    columns = {"session_traffic_source_last_click": record}
    return page_view(at(day, "09:59:00"), "/?gclid=k1", columns=columns)


MAX = {"source": "google", "medium": "cpc", "campaign_name": "Max"}
CAMPAIGNS = {
    "auto-tagged": [
        auto_tagged(7, google_ads_campaign={"campaign_name": "Boots"}),
        order(7, "boots", "EUR", 300.0),
    ],
    "performance max": [
        auto_tagged(7, cross_channel_campaign=MAX | {"default_channel_group": "Cross-network"}),
        order(7, "max", "EUR", 90.0),
    ],
    **{
        source: [tagged(7, source, medium, "Hats"), order(7, source, "EUR", euros)]
        for source, medium, euros in [
            ("facebook", "paid_social", 50.0), ("fb", "paid_social", 70.0), ("ig", "cpc", 80.0),
        ]
    },
    "own alias": [tagged(7, "Tracked_Links", "cpc", "Deals"), order(7, "deals", "EUR", 12.0)],
    "two touches": [
        tagged(8, "bing", "cpc", "winter_sale"),
        tagged(9, "list", "email", "news", session=2),
        order(9, "two", "EUR", 40.0, session=2),
    ],
}  # fmt: skip
SPEND = f"""Day,Source,Medium,Campaign,Cost,Currency
{on(7)},google,cpc,Boots,100,EUR
{on(7)},google,cpc,Max,30,EUR
{on(7)},facebook,paid_social,Hats,80,GBP
{on(7)},network,cpc,Deals,4,EUR
{on(8)},bing,cpc,winter_sale,10,EUR
{on(8)},bing,cpc,Winter Sale,25,EUR
{on(9)},bing,cpc,winter_sale,10,EUR
{on(13)},google,cpc,Boots,5,GBP
{on(20)},reddit,cpc,Launch,11,USD
"""

SIGN_UP = ["form", "details", "done"]


def steps(*stamps):
    return [event(name, at(10) + timedelta(seconds=after)) for name, after in stamps]


FUNNEL = {
    "one page": steps(("details", 0), ("form", 0.0008), ("done", 60)),
    "slow page": steps(("details", 0), ("form", 0.92)),
    "out of order": steps(("details", 0), ("form", 1.5), ("done", 60)),
    "tag missing": steps(("form", 0), ("done", 60)),
    "there and back": steps(("out", 0), ("in", 0.2), ("out", 0.4)),
    "not back": steps(("out", 0), ("in", 0.2)),
}
FUNNELS = [
    {"name": "default", "steps": SIGN_UP},
    {"name": "exact", "steps": SIGN_UP, "tolerance_seconds": 0},
    {"name": "any", "steps": SIGN_UP, "order": "any"},
    {"name": "return", "steps": ["out", "in", "out"]},
]

# device: its landing, and the channel
LANDINGS = {
    "deepseek": ({"page_referrer": "https://chat.deepseek.com/"}, "AI Assistant"),
    "gemini": ({"url": "/?utm_source=gemini"}, "AI Assistant"),
    "pinterest": ({"page_referrer": "android-app://com.pinterest/"}, "Organic Social"),
    "escaped": ({"url": "/?utm_source=digest&amp;utm_medium=email"}, "Email"),
    # GA4 itself records the source, and misses the rest.
    "escaped twice": (
        {"url": "/?utm_source=digest&amp;amp;utm_medium=email", "source": "digest"}, "Email",
    ),
    "escaped by number": ({"url": "/?id=1&#038;utm_source=digest&#038;utm_medium=email"}, "Email"),
}  # fmt: skip

SHOP = on_devices(
    {
        **{device: [row] for device, (row, *_) in AMOUNTS.items()},
        **{device: rows for device, (rows, *_) in APP_ORDERS.items()},
        **{device: [page_view(at(2), **options)] for device, (options, _) in LANDINGS.items()},
        **CAMPAIGNS,
        **FUNNEL,
        "refunded": [
            refund(
                at(4),
                "a",
                -37.5,
                local=-30.0,
                currency="EUR",
                items=[item("hat", item_refund=-30.0)],
            )
        ],
        "no session": [purchase(at(4), "n", 5.0, local=4.0, currency="EUR", session=None)],
    }
)


def summary(device, time, name, screen, seconds):
    entities = [
        ("com.snowplowanalytics.mobile/screen", {"id": screen, "name": "Home"}),
        ("com.snowplowanalytics.mobile/screen_summary", {"foreground_sec": seconds}),
    ]
    return snowplow.event(device, at(15, time), name, platform="mob", entities=entities)


def consenting(device, landed, accepted, **first):
    known = {"domain_sessionid": f"{device}-1"}
    return [
        snowplow.event(device, landed, domain_userid=None, mkt_source="news", mkt_medium="email"),
        snowplow.event(device, accepted, **first),
        snowplow.event(device, accepted, "transaction", tr_orderid=device, tr_total=60.0, **known),
    ]


IN_APP = "Mozilla/5.0 (Linux; Android 14) Chrome/131.0 Mobile Safari/537.36 MetaIAB Facebook"
# device: its user agent, and whether that is a bot's
AGENTS = {
    "inspector": ("Mozilla/5.0 (compatible; Google-InspectionTool/1.0;)", True),
    "previewer": ("facebookexternalhit/1.1", True),
    "in an app": (IN_APP, False),
    "a server": ("python-requests/2.32", False),
}
SNOW = [
    *consenting("consents", at(14), at(14, "10:01:00")),
    *consenting("consents at night", at(14, "23:59:00"), at(15, "00:01:00")),
    summary("one screen", "10:00:12", "screen_end", "s1", 12.0),
    # 5 s, a pause, 7 s more, and then another screen for 2 s.
    summary("two screens", "10:00:05", "application_background", "s2", 5.0),
    summary("two screens", "10:01:00", "screen_end", "s2", 12.0),
    summary("two screens", "10:01:02", "application_background", "s3", 2.0),
    *(snowplow.event(device, at(15), useragent=agent) for device, (agent, _) in AGENTS.items()),
]
# Twelve orders of 50 euros, on a day with no rate.
TWELVE = [
    snowplow.action(
        f"buyer {number}", at(17), "transaction",
        ("transaction", {"transaction_id": str(number), "revenue": 50.0, "currency": "EUR"}),
        ("product", {"id": "mug", "price": 50.0, "quantity": 1, "currency": "EUR"}),
    )
    for number in range(12)
] + [snowplow.event("browser", at(17))]  # fmt: skip

# A collector's `value`, and the amount and currency that it is read as
WRITTEN = [
    ("33,95", 33.95, "EUR"),
    ("1,299.00", 1299, "EUR"),
    ("1.299,50 €", 1299.5, "EUR"),
    ("1\u202f299", 1299, "EUR"),
    ("$12.00", 12, "USD"),
    ("GBP 8", 8, "GBP"),
    ("0.125", 0.125, "EUR"),
    (1.299, 1.299, "EUR"),
    ("1,299", None, "EUR"),
    ("1.299", None, "EUR"),
    ("5k", None, "EUR"),
]


def hit(device, name, **columns):
    return {"device_id": device, "event_time": at(4), "event_name": name, **columns}


HITS = [
    *(
        hit(f"text {n}", "purchase", order_id=f"t{n}", properties=json.dumps({"total": value}))
        for n, (value, *_) in enumerate(WRITTEN)
    ),
    hit("numeric column", "purchase", order_id="n", value=1.299),
]
VIEWS = [
    hit(name, name, properties=json.dumps({key: "https://a.example/?utm_medium=email"}))
    for name, key in [
        ("page", "url"),
        ("$pageview", "$current_url"),
        ("[Amplitude] Page Viewed", "[Amplitude] Page Location"),
        ("link_click", "url"),
    ]
]
# property: its format, its rows, the column of their arrival, and its settings
STREAMS = {
    "snow": ("snowplow", SNOW, "collector_tstamp", {}),
    "twelve": ("snowplow", TWELVE, "collector_tstamp", {}),
    "own": ("collector", HITS, "event_time", {"columns": {"value": ["value", "properties.total"]}}),
    "views": ("collector", VIEWS, "event_time", {}),
    **{name: ("collector", *export) for name, export in trackers.EXPORTS.items()},
}


def settings(folder):
    streams = [
        {
            "id": name,
            "format": kind,
            kind: own,
            "export": folder / name,
            "table": f"acme.logs.{name}",
        }
        for name, (kind, _, _, own) in STREAMS.items()
    ]
    return {
        "marts": {},
        "currency": "EUR",
        "rates": "rates.csv",
        "spend": {"file": "spend.csv", "property": "shop"},
        "source_aliases": {"add": [{"source": "network", "aliases": ["tracked links"]}]},
        "funnels": FUNNELS,
        "properties": [{"id": "shop"}, *streams],
    }


def write_inputs(folder):
    write_days(folder / "export", SHOP)
    (folder / "rates.csv").write_text(RATES)
    (folder / "spend.csv").write_text(SPEND)
    for name, (kind, rows, _, _) in STREAMS.items():
        if kind == "snowplow":
            snowplow.write_json(folder / name, rows)
        else:
            (folder / name).mkdir()
            lines = (json.dumps(row, default=str) + "\n" for row in rows)
            (folder / name / "events.json").write_text("".join(lines))
