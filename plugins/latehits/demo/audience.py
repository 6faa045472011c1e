"""Who visits on a day.

A device's whole life follows from the day it first came and its place in that day's cohort. So
any day can be worked out alone, and still agree with the others on visit numbers, logins and
earlier orders.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import accumulate
from random import Random
from typing import Literal

from latehits.demo.catalog import Order, random_order
from latehits.demo.days import SECONDS_PER_DAY, midnight
from latehits.demo.profiles import BROWSERS, CRAWLER, PHONES, PLACES, Hardware, Place
from latehits.demo.traffic import DIRECT, Touch, random_touch

Kind = Literal["web", "app", "no_consent", "internal", "bot"]

# The days, counted from its first, on which a device visits.
_HABITS = [
    *[(0,)] * 12,
    (0, 0),
    (0, 1),
    (0, 2, 9),
    (0, 6, 14, 41),
    (0, 3, 7, 21, 63),
]
# Kinds and habits are dealt in turn, not drawn, so that even a small site has steady shares of
# them and trips no alarm. The two cycles have coprime lengths, so every pairing occurs.
_KIND_CYCLE = 100
_KINDS: dict[int, Kind] = {
    **dict.fromkeys(range(3, _KIND_CYCLE, 7), "app"),
    **dict.fromkeys((12, 37, 62, 88), "no_consent"),
    20: "internal",
    70: "bot",
}
_MONDAY_TO_SUNDAY = (1.1, 1.2, 1.15, 1.1, 1.0, 0.7, 0.75)
_BY_HOUR = list(
    accumulate([2, 1, 1, 1, 1, 2, 3, 4, 6, 7, 7, 7, 8, 8, 7, 7, 7, 7, 8, 9, 8, 6, 4, 3])
)
_LAST_HOUR = SECONDS_PER_DAY - 3600


@dataclass(frozen=True, slots=True)
class Device:
    pseudo_id: str
    kind: Kind
    hardware: Hardware
    place: Place
    first_seen: int
    first_touch: Touch
    user_id: str | None
    first_login_visit: int


@dataclass(frozen=True, slots=True)
class Visit:
    seed: int
    device: Device
    number: int
    start: int
    touch: Touch
    last_non_direct: Touch
    order: Order | None
    previous_order: Order | None

    @property
    def may_cross_midnight(self) -> bool:
        return _in_last_hour(self.start)


def visits_on(day: date, sessions_per_day: int, seed: int) -> Iterator[Visit]:
    """The visits that start on `day`."""
    for turn, habit in enumerate(_HABITS):
        for index, age in enumerate(habit):
            cohort = day - timedelta(days=age)
            size = _cohort_size(cohort, sessions_per_day)
            shift = Random(f"{seed}/{cohort}").randrange(len(_HABITS) * _KIND_CYCLE)
            for member in range((turn - shift) % len(_HABITS), size, len(_HABITS)):
                rng = Random(f"{seed}/{cohort}/{member}")
                kind = _KINDS.get((member + shift) % _KIND_CYCLE, "web")
                starts = sorted(midnight(cohort) + _random_start(rng, days) for days in habit)
                if member == 0 and habit.count(0) == 1:
                    # However small the site, someone arrives just before midnight.
                    starts[0] = midnight(cohort) + SECONDS_PER_DAY - 3
                device = _random_device(rng, kind, starts, account_pool=f"{cohort:%y%m}")
                yield _life(rng, device, starts[: index + 1])[-1]


def _cohort_size(day: date, sessions_per_day: int) -> int:
    visits_per_device = sum(map(len, _HABITS)) / len(_HABITS)
    return max(1, round(sessions_per_day * _MONDAY_TO_SUNDAY[day.weekday()] / visits_per_device))


def _random_start(rng: Random, days_later: int) -> int:
    hour = rng.choices(range(24), cum_weights=_BY_HOUR)[0]
    return days_later * SECONDS_PER_DAY + hour * 3600 + rng.randrange(3600)


def _in_last_hour(second: int) -> bool:
    return second % SECONDS_PER_DAY >= _LAST_HOUR


def _random_device(rng: Random, kind: Kind, starts: list[int], account_pool: str) -> Device:
    in_app = kind == "app"
    has_account = kind in ("web", "app") and rng.random() < (0.5 if len(starts) > 1 else 0.08)
    # Accounts come from a small pool, so that some people turn up on several devices.
    user_id = f"U{account_pool}{int(rng.random() ** 3 * 100_000):05}"
    return Device(
        pseudo_id=(
            f"{rng.getrandbits(128):032x}" if in_app else f"{rng.getrandbits(31)}.{starts[0]}"
        ),
        kind=kind,
        hardware=CRAWLER if kind == "bot" else rng.choice(PHONES if in_app else BROWSERS),
        place=rng.choice(PLACES),
        first_seen=starts[0],
        first_touch=DIRECT if kind in ("bot", "internal") else random_touch(rng, in_app=in_app),
        user_id=user_id if has_account else None,
        first_login_visit=rng.randint(1, len(starts)),
    )


def _life(rng: Random, device: Device, starts: list[int]) -> list[Visit]:
    visits: list[Visit] = []
    touch = last_non_direct = device.first_touch
    for number, start in enumerate(starts, 1):
        if visits:
            knows_the_way = device.kind in ("bot", "internal") or rng.random() < 0.35
            touch = DIRECT if knows_the_way else random_touch(rng, in_app=device.kind == "app")
            last_non_direct = last_non_direct if touch == DIRECT else touch
        # A visit in the last hour may be cut short, and a later refund needs its purchase.
        may_buy = device.kind not in ("bot", "internal") and not _in_last_hour(start)
        buys = may_buy and rng.random() < (0.08 if device.user_id else 0.025)
        visits.append(
            Visit(
                seed=rng.getrandbits(64),
                device=device,
                number=number,
                start=start,
                touch=touch,
                last_non_direct=last_non_direct,
                order=random_order(rng, device.place.currency) if buys else None,
                previous_order=visits[-1].order if visits else None,
            )
        )
    return visits
