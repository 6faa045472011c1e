"""Stands in for gtag.js and the Firebase SDK: turns what a visitor does into events."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

from latehits.demo.audience import Visit
from latehits.demo.catalog import Item
from latehits.demo.days import MICROS
from latehits.demo.profiles import HOSTNAME
from latehits.demo.traffic import DIRECT, collected_record, landing_query, touch_params

Param = str | int | float


@dataclass(slots=True)
class Event:
    name: str
    timestamp: int
    params: dict[str, Param]
    items: tuple[Item, ...]
    user_id: str | None
    collected_traffic_source: Mapping[str, str] | None
    batch_page_id: int
    batch_ordering_id: int
    batch_event_index: int


class Tracker:
    """Records one visit. Events sent with no pause between them form a batch: one timestamp."""

    def __init__(self, visit: Visit, rng: Random) -> None:
        self.events: list[Event] = []
        self.user_id: str | None = None
        self.in_app = visit.device.kind == "app"
        self._visit = visit
        self._rng = rng
        self._now = self._page_opened = visit.start * MICROS + rng.randrange(MICROS)
        self._batch = self._index_in_batch = 0
        self._page: dict[str, Param] = {}
        self._collected: Mapping[str, str] | None = None
        self._session: dict[str, Param] = {}
        if visit.device.kind != "no_consent":
            self._session = {"ga_session_id": visit.start, "ga_session_number": visit.number}
        if visit.device.kind == "internal":
            self._session["traffic_type"] = "internal"
        self._mark_engaged(False)

    def send(self, name: str, items: tuple[Item, ...] = (), **params: Param) -> None:
        if not self.in_app:
            params |= {"batch_page_id": self._page_opened // 1000, "batch_ordering_id": self._batch}
        self.events.append(
            Event(
                name,
                self._now,
                {**self._session, **self._page, **params},
                items,
                self.user_id,
                self._collected,
                self._page_opened // 1000,
                self._batch,
                self._index_in_batch,
            )
        )
        self._index_in_batch += 1

    def pause(self, longest_seconds: int) -> None:
        self._now += int((4 + self._rng.random() ** 2 * (longest_seconds - 4)) * MICROS)
        self._batch += 1
        self._index_in_batch = 0
        if self._now > (self._visit.start + 10) * MICROS:
            self._mark_engaged(True)

    def open(self, path: str, title: str) -> None:
        """Go to a page, or in the app a screen."""
        view = "screen_view" if self.in_app else "page_view"
        if self.events:
            self.leave()
            self._mark_engaged(True)
            self._show(path, title, referrer=self._page.get("page_location"))
            self.send(view)
        else:
            self._land(path, title)
            self.send(view, entrances=1)

    def leave(self) -> None:
        self.pause(60)
        if self._rng.random() < 0.65:
            self.send("user_engagement", engagement_time_msec=self._millis_on_page())

    def scroll(self) -> None:
        if not self.in_app:
            self.pause(20)
            self.send("scroll", percent_scrolled=90)

    def _millis_on_page(self) -> int:
        return (self._now - self._page_opened) // 1000

    def _mark_engaged(self, engaged: bool) -> None:
        # The web tag sends this flag as text, the app SDK as a number.
        self._session["session_engaged"] = int(engaged) if self.in_app else str(int(engaged))
        if engaged:
            self._session["engaged_session_event"] = 1

    def _show(self, path: str, title: str, referrer: Param | None) -> None:
        self._page_opened, self._collected = self._now, None
        self._batch, self._index_in_batch = 1, 0
        if self.in_app:
            section = path.split("/")[1].split("?")[0].title() or "Home"
            suffix = "Activity" if self._visit.device.hardware.platform == "ANDROID" else "View"
            self._page = {
                "firebase_screen": title,
                "firebase_screen_class": section + suffix,
                "firebase_screen_id": self._now // 1000,
                "firebase_event_origin": "auto",
            }
            return
        self._page = {
            "page_location": f"https://{HOSTNAME}{path}",
            "page_title": f"{title} | Example Outfitters",
        }
        if referrer:
            self._page["page_referrer"] = referrer

    def _land(self, path: str, title: str) -> None:
        touch, click_id = self._visit.touch, f"{self._rng.getrandbits(160):040x}"
        self._show(path + landing_query(touch, click_id), title, touch.referrer)
        if not self.in_app:
            self._page |= touch_params(touch)
            self._collected = collected_record(touch, click_id)
        if self._visit.device.kind == "no_consent":
            return
        if self._visit.number == 1:
            self.send("first_open" if self.in_app else "first_visit")
        self.send("session_start")
        if self.in_app and touch != DIRECT:
            self.send("firebase_campaign", (), **touch_params(touch))
