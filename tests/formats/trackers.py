"""One visit as four vendors document their exports, with the settings that docs/formats.md gives.

It lands from an email, logs in, and orders two mugs for 40 euros. Two hours on, it comes back.
"""

import re
from datetime import timedelta

import yaml

from latehits.resources import resource
from tests.formats.rows import CHROME
from tests.models.building import at

LANDING = "https://shop.example/sale?utm_source=news&utm_medium=email&utm_campaign=spring"
HOME = "https://shop.example/"
TIMES = [at(4, time) for time in ("10:00:00", "10:01:00", "10:02:00", "12:00:00")]
ORDER = {
    "order_id": "A-1",
    "total": 40,
    "currency": "EUR",
    "products": [{"product_id": "mug", "sku": "M-1", "name": "Mug", "price": 20, "quantity": 2}],
}
_PAGE = (resource("dbt").parent / "docs" / "formats.md").read_text()


def documented(vendor):
    return yaml.safe_load(re.search(rf"(?s)```yaml\n# [^\n]*{vendor}.*?\n(.*?)```", _PAGE)[1])


def _segment(has_sessions):
    calls = [
        ({"type": "page", "properties": {"url": LANDING, "path": "/sale"}}, LANDING),
        ({"type": "identify", "userId": "ann", "traits": {"plan": "gold"}}, HOME),
        ({"type": "track", "event": "Order Completed", "userId": "ann", "properties": ORDER}, HOME),
        ({"type": "page", "name": "Home", "properties": {"url": HOME}}, HOME),
    ]
    return [
        {
            "anonymousId": "device",
            "messageId": f"m{number}",
            "originalTimestamp": f"{time.isoformat()}.000Z",
            "receivedAt": time + timedelta(seconds=1),
            "context": {"userAgent": CHROME, "page": {"url": url, "referrer": "", "title": "Shop"}}
            | ({"sessionId": 1709546400000 + number // 3} if has_sessions else {}),
            **({} if has_sessions else {"timestamp": f"{time.isoformat()}.000Z"}),
            **call,
        }
        for number, (time, (call, url)) in enumerate(zip(TIMES, calls, strict=True))
    ]


def _posthog():
    events = [
        ("$pageview", "device", {"$current_url": LANDING, "$referrer": "$direct"}),
        ("$identify", "ann", {"$current_url": HOME, "$user_id": "ann"}),
        ("Order Completed", "ann", {"$current_url": HOME, "$user_id": "ann", **ORDER}),
        ("$pageview", "ann", {"$current_url": HOME, "$user_id": "ann"}),
    ]
    shared = {"$device_id": "device", "$raw_user_agent": CHROME}
    return [
        {
            "uuid": f"u{number}",
            "event": name,
            "distinct_id": who,
            "timestamp": time,
            "properties": own | shared | {"$session_id": f"s{number // 3}"},
        }
        for number, (time, (name, who, own)) in enumerate(zip(TIMES, events, strict=True))
    ]


def _amplitude():
    def view(url):
        return {"[Amplitude] Page Location": url, "[Amplitude] Page URL": url.partition("?")[0]}

    events = [
        ("[Amplitude] Page Viewed", None, view(LANDING)),
        ("Signed In", "ann", {}),
        ("Order Completed", "ann", ORDER),
        ("[Amplitude] Page Viewed", "ann", view(HOME)),
    ]
    return [
        {
            "uuid": f"u{number}",
            "event_type": name,
            "device_id": "device",
            "user_id": user,
            "session_id": -1,
            "event_time": f"{time}.000000",
            "server_upload_time": time + timedelta(seconds=1),
            "platform": "Web",
            "event_properties": own,
        }
        for number, (time, (name, user, own)) in enumerate(zip(TIMES, events, strict=True))
    ]


# property: its rows, the column of their arrival, and its `collector` block
EXPORTS = {
    "segment": (_segment(False), "receivedAt", documented("Segment")["collector"]),
    "rudderstack": (_segment(True), "receivedAt", documented("RudderStack")["collector"]),
    "posthog": (_posthog(), "timestamp", documented("PostHog")["collector"]),
    "amplitude": (_amplitude(), "server_upload_time", documented("Amplitude")["collector"]),
}
