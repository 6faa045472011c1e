"""Reads shards through before they are loaded, so that a damaged one fails no other day."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date

from latehits.plan.inventory import Inventory
from latehits.shards import Inspectable
from latehits.timeline import Timeline

# Keeps `status` quick after a whole export has been copied again.
_MOST_DAYS_UNASKED = 10


def with_faults_on(days: Collection[date], inventory: Inventory) -> Inventory:
    listed = [_inspected(each, days) for each in inventory.listed]
    return inventory if listed == inventory.listed else replace(inventory, listed=listed)


def with_known_faults(timeline: Timeline) -> Timeline:
    """A run that has passed over a shard leaves its day in the ledger, but not its fingerprint."""
    passed_over = [day for day in sorted(timeline.records) if timeline.newer_shard(day)]
    return _inspected(timeline, passed_over[-_MOST_DAYS_UNASKED:])


def _inspected(timeline: Timeline, days: Collection[date]) -> Timeline:
    source = timeline.property.source
    if not isinstance(source, Inspectable):
        return timeline
    read = {day: source.inspected(shard) for day in days if (shard := timeline.newer_shard(day))}
    return replace(timeline, shards={**timeline.shards, **read})
