"""How many seeded breaks are noticed and explained, and how many alarms sound data raises.

The export is built once. For each break, the tracking models run again on the altered day.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.breaks import Break, draw, text, within
from latehits.dates import DateRange
from latehits.explain.days import Days
from latehits.explain.finding import Finding
from latehits.explain.tables import Tables
from latehits.settings.marts import DEFAULTS
from latehits.sources.export_folder import ExportFolder
from tests.support.models import Models

# The thresholds were chosen on the first, and the manual reports the second.
SEEDS = {"tuning": [*range(80), *range(1000, 1080)], "reporting": [*range(2000, 2056)]}
_STAGED, _OWNER = "stg_ga4__events", "default"
_CHAIN = ["int_tracking__counts", "int_tracking__rates", "fct_tracking_breaks", "fct_event_daily"]


class Result(NamedTuple):
    case: Break
    is_noticed: bool
    is_first: bool
    pages_falsely: bool
    said: str


class Trial:
    def __init__(self, models: Models, loaded: DateRange) -> None:
        self.models, self.days = models, list(loaded)[7:]
        self.rows = models.rows
        self._names = {name: name for name in [*_CHAIN, "fct_sessions"]}
        self.rows(f"from fct_param_daily limit 0 -- {' '.join(self._names)}")
        self._sound = self._explaining({}, self.days)

    def unaltered(self) -> Iterator[Finding]:
        """The top finding of each alert."""
        for day in self.days:
            yield from [f for f, _ in self._sound.breaks(_OWNER, day) if f.since == day][:1]

    def inject(self, case: Break) -> Result:
        days = self._altered(case.day, case.applied_to(_STAGED))
        found = days.explain(_OWNER, case.day)
        known = self._sound.explain(_OWNER, case.day)
        fresh = [f for f in found if f.kind == "tracking" and f not in known]
        may_page = case.event in DEFAULTS["conversion_events"] or not case.event
        return Result(
            case,
            any(self._names_it(each, case) for each in fresh),
            bool(found and self._names_it(found[0], case) and self._places_it(found[0], case)),
            any(each.is_urgent for each in fresh) and not may_page,
            found[0].text if found else "",
        )

    def lose_visits(self, seed: int) -> tuple[bool, bool]:
        """A real change: whether it is the first finding for sessions, and whether it alarms."""
        rng = Random(seed)
        day, lost = rng.choice(self.days), rng.choice([50, 70, 90])
        channels = self.rows(
            f"select channel from fct_sessions where session_date = '{day}' group by 1"
            " qualify count(*) > 0.1 * sum(count(*)) over () order by 1"
        )
        channel = rng.choice(channels)["channel"]
        gone = f"session_date = '{day}' and channel = {text(channel)}"
        gone += f" and hash(session_key) % 100 < {lost}"
        events = (
            f"select * from {_STAGED} anti join (from fct_sessions where {gone})"
            f" using (user_pseudo_id, ga_session_id) where event_date = '{day}'"
        )
        days = self._altered(day, events, fct_sessions=f"(from fct_sessions where not ({gone}))")
        top = days.explain(_OWNER, day, "sessions")[:1]
        alarms = [
            any(f.since == day for f, _ in d.breaks(_OWNER, day)) for d in (days, self._sound)
        ]
        return [(f.kind, f.segment) for f in top] == [("change", channel)], alarms == [True, False]

    def _altered(self, day: date, events: str, **others: str) -> Days:
        inputs = {_STAGED: events}
        for name in _CHAIN:
            shadows = ", ".join(f"{each} as not materialized ({q})" for each, q in inputs.items())
            self.rows(
                f"create or replace table altered_{name} as with {shadows}"
                f" from ({self.models.sql_on(name, day)}\n) where event_date = '{day}'"
            )
            inputs[name] = (
                f"from main.{name} where event_date < '{day}' union all from altered_{name}"
            )
        return self._explaining({name: f"({inputs[name]})" for name in _CHAIN} | others, [day])

    def _explaining(self, names: Mapping[str, str], days: Iterable[date]) -> Days:
        return Days(Tables(self.rows, text, str, {**self._names, **names}), list(days))

    @staticmethod
    def _names_it(found: Finding, case: Break) -> bool:
        if found.kind != "tracking" or not case.event:
            return found.kind == "tracking" and not found.events
        return case.event in found.events and case.param in (found.params or [""])

    def _places_it(self, found: Finding, case: Break) -> bool:
        """In the same segment, or in one that has nearly the same events."""
        one, other = (within(each.dimension, each.segment) for each in (found, case))
        [row] = self.rows(
            f"select count_if({one} and {other}) / count_if({one} or {other}) as overlap"
            f" from {_STAGED} where {case.subject}"
        )
        return bool(row["overlap"] >= 0.9)


def report(trial: Trial, seeds: list[int]) -> Iterator[str]:
    results = [trial.inject(draw(seed, trial.days, trial.rows, _STAGED)) for seed in seeds]
    groups = defaultdict(list)
    for each in results:
        for group in (each.case.kind, f"{each.case.size:.0%} of the day", "all"):
            groups[group].append(each)
        if not each.is_first:
            yield f"{'Not first' if each.is_noticed else 'Missed'}: {each.case}. First: {each.said}"
    for group, own in sorted(groups.items()):
        noticed, first = sum(e.is_noticed for e in own), sum(e.is_first for e in own)
        yield f"{group:18}{len(own):4} breaks{noticed:4} noticed{first:4} ranked first"
    yield f"False pages among them: {sum(each.pages_falsely for each in results)}"
    changes = [trial.lose_visits(seed) for seed in seeds[:10]]
    first, alarms = map(sum, zip(*changes, strict=True))
    yield f"A channel loses visits: {len(changes)} days, {first} ranked first, {alarms} alarms"
    yield f"Alerts on the {len(trial.days)} unaltered days that have a week of history:"
    for found in trial.unaltered():
        yield f"  {found.since} {'page' if found.is_urgent else 'warning'}: {found.text}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("export", type=Path, help="A folder of at least eight days of web events")
    parser.add_argument("--seeds", choices=SEEDS, default="reporting")
    arguments = parser.parse_args()
    export = arguments.export.resolve()
    loaded = DateRange.spanning(ExportFolder(export).shards())
    with tempfile.TemporaryDirectory() as scratch:
        trial = Trial(Models(scratch, export=export).load(loaded.start, loaded.end), loaded)
        for line in report(trial, SEEDS[arguments.seeds]):
            print(line, flush=True)


if __name__ == "__main__":
    main()
