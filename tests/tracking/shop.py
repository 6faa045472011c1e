"""A shop whose days are all alike, so that every expected number can be counted from here."""

from tests.models.building import on
from tests.support.events import APP, WEB, event, page_view, purchase

SAFARI = WEB | {"device": {"category": "desktop", "web_info": {"browser": "Safari"}}}
# Of each: 40 visitors, of whom 20 add to the cart and 12 buy. 20 come by email.
BROWSERS = {"chrome": WEB, "safari": SAFARI}


def web_day(number):
    rows = []
    for name, stream in BROWSERS.items():
        for n in range(40):
            at = f"{on(number)} {n % 20:02}:00"
            own = {"device": f"{name}{n}", "session": number, "stream": stream}
            rows.append(
                page_view(at, "/?utm_source=news&utm_medium=email" if n >= 20 else "/", **own)
            )
            if n < 20:
                rows.append(event("add_to_cart", at, size=n, colour="red", **own))
            if n < 12:
                rows.append(purchase(at, f"{name}{number}-{n}", 10.0, **own))
    return rows


def app_day(number, version, names=("screen_view", "share")):
    stream = APP | {"app_info": {"id": "shop", "version": version}}
    return [
        event(name, f"{on(number)} 10:00", device=f"{version}-{n}", session=number, stream=stream)
        for n in range(30)
        for name in names
    ]


def is_safari(row):
    return row["device"] is SAFARI["device"]


def renamed(rows, old, new, where=lambda row: True):
    return [
        row | {"event_name": new} if row["event_name"] == old and where(row) else row
        for row in rows
    ]


def without_value(rows, where=is_safari):
    return [
        row | {"ecommerce": {"transaction_id": row["ecommerce"]["transaction_id"]}}
        if row["ecommerce"] and where(row)
        else row
        for row in rows
    ]


def with_param(rows, name, **change):
    def changed(row):
        return [each | change if each["key"] == name else each for each in row["event_params"]]

    return [row | {"event_params": changed(row)} for row in rows]
