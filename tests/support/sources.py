"""A source as the planner sees it after it has been loaded, with no warehouse."""

from dataclasses import replace
from datetime import UTC, datetime

from latehits.dates import DateRange
from latehits.facts import Load
from latehits.shards import Inspectable
from latehits.timeline import Property, Timeline


class Loaded:
    """Takes all that the source holds now as loaded."""

    def __init__(self, source):
        self.source = source
        staged = {"property_id": "default", "reader": "staging", "definition": "", "loaded_rows": 1}
        self._loads = {
            day: Load(
                day=day,
                kind=shard.kind,
                fingerprint=shard.fingerprint,
                parts=dict(shard.parts),
                source_rows=shard.rows,
                **staged,
            )
            for day, shard in source.shards().items()
        }

    def timeline(self):
        shards, now = self.source.shards(), datetime.now(UTC)
        listed = Timeline(
            Property(self.source),
            shards,
            DateRange(now.date(), now.date()),
            now,
            loads=self._loads,
            undated_faults=getattr(shards, "faults", ()),
        )
        newer = listed.newer if isinstance(self.source, Inspectable) else ()
        read = {day: self.source.inspected(shards[day]) for day in newer}
        return replace(listed, shards=shards | read)

    def now(self):
        """By day of the month, each that has changed: `newer`, `expired`, or its fault."""
        now = self.timeline()
        found = dict.fromkeys(now.newer, "newer") | dict.fromkeys(now.expired, "expired")
        return {day.day: state for day, state in (found | now.faults).items()}
