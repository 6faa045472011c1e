"""A seeded GA4 export of a small web shop and its app, as `bq extract` writes it."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import chain, islice
from pathlib import Path
from random import Random

import pyarrow as pa

from latehits.dates import DateRange
from latehits.demo.audience import Visit, visits_on
from latehits.demo.columns import to_batch
from latehits.demo.days import MICROS, SECONDS_PER_DAY, midnight
from latehits.demo.files import write_if_changed
from latehits.demo.journey import events_of
from latehits.demo.schema import EXPORT_SCHEMA
from latehits.demo.tracker import Event

LONGEST_DELAY_DAYS = 3
_DUPLICATE_SHARE = 0.004
_VISITS_PER_BATCH = 3_000
# An export's first shard holds the ends of sessions whose start it lacks. Ends this short are
# under the limit of the alarm for sessions with no session_start.
_MOST_EVENTS_PAST_MIDNIGHT = 3


def write_export(
    folder: Path,
    first_day: date,
    last_day: date,
    *,
    sessions_per_day: int = 150,
    seed: int = 1,
    as_of: date | None = None,
    broken_on: date | None = None,
) -> list[Path]:
    """Write `events_YYYYMMDD.parquet` for each day, and return the files that changed.

    A shard depends on the seed, its day and the size, never on the range. A session has about ten
    events. With `as_of`, a shard holds only the rows that had arrived by the end of that day: a few
    percent come one to three days late, and later days have no shard yet. On `broken_on`, the web
    shop sends `add_to_cart` as `addToCart`.
    """
    if sessions_per_day < 1:
        raise ValueError(f"sessions_per_day is {sessions_per_day}. Make it 1 or more.")
    changed = []
    for day in DateRange(first_day, last_day):
        age = LONGEST_DELAY_DAYS if as_of is None else (as_of - day).days
        if age < 0:
            break
        path = folder / f"events_{day:%Y%m%d}.parquet"
        batches = _batches(day, age, sessions_per_day, seed, day == broken_on)
        if write_if_changed(path, EXPORT_SCHEMA, batches):
            changed.append(path)
    return changed


def _batches(
    day: date, age: int, sessions_per_day: int, seed: int, is_broken: bool
) -> Iterator[pa.RecordBatch]:
    last_night = visits_on(day - timedelta(days=1), sessions_per_day, seed)
    visits = chain(
        (visit for visit in last_night if visit.may_cross_midnight),
        visits_on(day, sessions_per_day, seed),
    )
    while some := list(islice(visits, _VISITS_PER_BATCH)):
        rows = [(visit, _exported(visit, day, age)) for visit in some]
        for event in (e for visit, own in rows if visit.device.kind != "app" for e in own):
            if is_broken and event.name == "add_to_cart":
                event.name = "addToCart"
        yield to_batch(day, rows)


def _exported(visit: Visit, day: date, age: int) -> list[Event]:
    """The rows of `visit` in the shard of `day`, when that shard is `age` days old."""
    rng = Random(visit.seed)
    events = events_of(visit, rng)
    repeated = {n for n in range(len(events)) if rng.random() < _DUPLICATE_SHARE}
    delay, on_time = _lateness(visit, len(events), rng)
    rows = [
        event
        for n, event in enumerate(events if delay <= age else events[:on_time])
        for _ in range(2 if n in repeated else 1)
    ]
    begins = midnight(day) * MICROS
    ends = begins + SECONDS_PER_DAY * MICROS
    rows = [event for event in rows if begins <= event.timestamp < ends]
    return rows if visit.start * MICROS >= begins else rows[:_MOST_EVENTS_PAST_MIDNIGHT]


def _lateness(visit: Visit, event_count: int, rng: Random) -> tuple[int, int]:
    """By how many days the end of a visit is late, and how many events precede that end."""
    delay = rng.choice((1, 1, 1, 2, 2, LONGEST_DELAY_DAYS))
    if visit.device.kind == "app":  # a phone that was offline uploads the whole visit later
        return (delay if rng.random() < 0.15 else 0), 0
    return (delay if rng.random() < 0.05 else 0), max(3, event_count // 2)
