"""Stories whose results are worked out by hand. Day 1 is 2024-03-01, and day 3 is a Sunday."""

import json

import duckdb

from tests.models.building import at, on
from tests.support.events import event, item, page_view, purchase, refund

PAID = "/?utm_source=google&utm_medium=cpc&utm_campaign=Spring"
EMAIL = "/?utm_source=news&utm_medium=email"
ORGANIC = "/?utm_source=bing&utm_medium=organic"


def visit(day, device, url="/", time="10:00:00", **options):
    options = {"session": day, "ga_session_number": 2} | options
    return page_view(at(day, time), url, device=device, **options)


def order(day, device, name, usd, time="10:00:00", **options):
    return purchase(at(day, time), name, usd, device=device, **{"session": day} | options)


ATTRIBUTION = [
    # 14, 7, 3 and 0 days before a purchase of 100.
    visit(1, "worked", PAID),
    visit(8, "worked", EMAIL),
    visit(12, "worked", ORGANIC),
    visit(15, "worked"),
    order(15, "worked", "worked", 100.0),
    visit(15, "worked", EMAIL, "10:00:01", session=99),
    # One person on two devices.
    visit(2, "phone", EMAIL, user="ann"),
    visit(4, "laptop", ORGANIC, user="ann"),
    order(4, "laptop", "stitched", 60.0, "10:05:00", user="ann"),
    order(5, "server", "by server", 8.0, session=None, user="ann"),
    event("sign_up", at(3), device="phone", session=None),
    # 31 and 30 days before.
    visit(1, "edge", PAID),
    visit(2, "edge", EMAIL),
    visit(32, "edge", ORGANIC),
    order(32, "edge", "edge", 10.0),
    visit(5, "direct"),
    visit(6, "direct"),
    order(6, "direct", "direct", 4.0),
    order(7, "direct", "direct", 4.0),
    order(7, None, "nobody", 2.0, session=None),
]


def steps(device, letters, day=20, session=1, times=None, **options):
    times = times or [f"09:00:{n:02}" for n in range(len(letters))]
    return [
        event(letter, at(day, time), device=device, session=session, url=f"/{device}", **options)
        for letter, time in zip(letters, times, strict=True)
    ]


FUNNELS = [
    {"name": "abc", "steps": ["A", "B", "C"]},
    {"name": "it's {{ A }} twice", "steps": ["A", "A"]},
    {"name": "page", "steps": [{"event": "B", "page": "/b.*", "name": "on b"}, "C"]},
]
FUNNEL = [
    *steps("abc", "ABC"),
    *steps("bc", "BC"),
    *steps("ac", "AC"),
    *steps("c", "C"),
    *steps("later", "A"),
    *steps("later", "BC", session=2, times=["15:00:00", "15:00:01"]),
    # On day 21: a second attempt, one batch, and a session that crosses midnight.
    *steps("again", "CBABAC", 21),
    *steps("tied", "CBA", 21, times=["09:00:00"] * 3),
    *steps("owl", "A", 21, times=["23:59:00"]),
    *steps("owl", "BC", 22, times=["00:01:00", "00:02:00"]),
    *steps("staff", "AB", 21, traffic_type="internal"),
]

# In the week of day 3, four users who are active in weeks {0,1,2}, {0,2}, {0,1} and {0}.
COHORT = [
    *(visit(3 + n, f"new{n}", ga_session_number=1) for n in range(4)),
    visit(10, "new0"),
    visit(11, "new0"),
    visit(17, "new0"),
    visit(23, "new1"),
    visit(16, "new2"),
    order(3, "new0", "c1", 10.0),
    order(10, "new0", "c2", 5.0),
    order(11, "new0", "c3", 2.5),
    visit(4, "veteran"),
    visit(12, "veteran"),
    # Saturday night into Sunday.
    visit(23, "night", time="23:59:00", ga_session_number=1),
    visit(24, "night", time="00:01:00", session=23, ga_session_number=1),
]


def hat(quantity=1, **fields):
    return item("hat-s", 5.0, quantity, **{"item_name": "Hat"} | fields)


ITEMS = [
    event("view_item", at(25), device="shopper", items=[hat(), item("hat-l", item_name="Hat")]),
    event("view_item", at(25, "10:01:00"), device="shopper", items=[hat()]),
    event("view_item", at(25), device="shopper", items=[item("(not set)", item_name="Mug")]),
    event("add_to_cart", at(25, "10:03:00"), device="shopper", items=[hat(2)]),
    event("begin_checkout", at(25, "10:04:00"), device="shopper", items=[hat(2)]),
    order(25, "shopper", "hats", 15.0, "10:05:00", session=1, items=[hat(2), hat()]),
    order(26, "shopper", "hats", 15.0, items=[hat(2), hat()]),
    refund(at(26), "hats", 5.0, device="shopper", items=[hat(item_refund_in_usd=5.0)]),
    event("view_item", at(25), device="tester", items=[hat()], traffic_type="internal"),
]  # fmt: skip

CAMPAIGNS = [
    visit(28, "clicker", PAID),
    order(28, "clicker", "usd", 30.0, currency="USD"),
    visit(28, "european", PAID.replace("google", "Google"), "23:59:00"),
    order(29, "european", "eur", 22.0, "00:01:00", session=28, local=20.0, currency="EUR"),
    visit(28, "tagged", "/?gclid=Click-1"),
    order(28, "tagged", "tagged", 7.0),
    visit(28, "unknown", "/?gclid=Click-2"),
]
SPEND = f"""Day,Source,Medium,Campaign,Cost,Currency,Clicks
{on(28)},google,CPC,spring,10.00,USD,4
{on(28)},google,cpc,Spring,8.00,EUR,3
{on(28)},radio,audio,"it's ""{{{{ odd }}}}"" \\; --",3.50,USD,
{on(40)},google,cpc,spring,1.25,USD,1
"""

SHOP = [*ATTRIBUTION, *FUNNEL, *ITEMS, *CAMPAIGNS]
CUSTOMER = "1234567890"
# As Google Ads' transfer has them, by view: the columns and the rows.
ADS = {
    "CampaignBasicStats": (
        "_DATA_DATE date, customer_id int64, campaign_id int64, metrics_cost_micros int64,"
        " metrics_clicks int64, metrics_impressions int64",
        [(on(28), 1, 7, 1_500_000, 1, 10), (on(28), 1, 7, 500_000, 1, 5)],
    ),
    "Campaign": (
        "_DATA_DATE date, _LATEST_DATE date, campaign_id int64, campaign_name string",
        [(on(28), on(30), 7, "Old name"), (on(30), on(30), 7, "Tents")],
    ),
    "Customer": (
        "_DATA_DATE date, _LATEST_DATE date, customer_id int64, customer_currency_code string",
        [(on(30), on(30), 1, "USD")],
    ),
    "ClickStats": (
        "_DATA_DATE date, customer_id int64, campaign_id int64, click_view_gclid string",
        [(on(27), 1, 7, "Click-1"), (on(27), 1, 7, "Click-1"), (on(28), 1, 7, None)],
    ),
}
TABLES = {f"ads_{name}_{CUSTOMER}": table for name, table in ADS.items()} | {
    "print": ("day date, campaign_name string, spend double", [(on(28), "Flyers", 0.1)] * 3)
}
SOURCES = [
    {"file": "spend.csv"},
    {"google_ads": {"dataset": "ads", "customer_id": "123-456-7890"}},
    {"table": "ads.print", "source": "o'print", "medium": "qr", "currency": "gbp"},
]


# The other choice for each setting, and two groups switched off.
OTHERWISE = {
    "marts": {"traffic": False, "campaigns": False},
    "attribution": {"credit_direct": True, "days": 14},
    "week_starts_on": "Monday",
    "item_key": "item_name",
}


def create_tables(database):
    with duckdb.connect(database) as connection:
        connection.execute("create schema ads")
        for name, (columns, rows) in TABLES.items():
            connection.execute(f"create table ads.{name} ({columns})")
            marks = ", ".join("?" * len(rows[0]))
            connection.executemany(f"insert into ads.{name} values ({marks})", rows)


USER_SHARDS = {
    ("users", 5): [
        {"user_id": "ann", "audiences": [{"name": "All"}], "predictions": {"churn_score_7d": 0.9}},
        {"user_id": "bob", "audiences": [], "user_ltv": {"revenue_in_usd": 3.0, "sessions": 2}},
    ],
    ("users", 6): [
        {
            "user_id": "ann",
            "audiences": [{"name": "Buyers"}, {"name": "All"}],
            "predictions": {"churn_score_7d": 0.25},
        }
    ],
    ("pseudonymous_users", 5): [{"pseudo_user_id": "direct", "audiences": [{"name": "All"}]}],
}


def write_user_shards(folder):
    for (kind, day), rows in USER_SHARDS.items():
        (folder / f"{kind}_{on(day):%Y%m%d}.json").write_text("\n".join(map(json.dumps, rows)))
