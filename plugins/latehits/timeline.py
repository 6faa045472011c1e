"""One property's days: what the source holds, beside what the ledger says was built."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from datetime import date, datetime, time, timedelta
from enum import StrEnum
from functools import cached_property
from zoneinfo import ZoneInfo

from latehits.dates import ONE_DAY, DateRange
from latehits.errors import LatehitsError
from latehits.plan.records import DayRecord
from latehits.shards import RANKS, Shard, Source, fingerprint_of

_DAYS_TO_EXPECT_A_DAILY_SHARD = 7
_DAYS_TO_WAIT_FOR = 2


@dataclass(frozen=True)
class FeedListing:
    shards: dict[str, list[Shard]] = field(default_factory=dict)
    # Why a source cannot be read, after its feed's name. It must not keep the events out.
    faults: list[tuple[str, str]] = field(default_factory=list)


@dataclass(frozen=True)
class Property:
    """A source whose days are counted in one time zone."""

    source: Source
    id: str = "default"
    timezone: str = "UTC"
    start_date: date | None = None
    lookback_days: int | None = None
    _: KW_ONLY
    # Where a project has several readers, those of this format stage it.
    format: str | None = None
    # The events of a date go on into the source's next day.
    spills_over: bool = False
    # Each source of a feed, after the feed's name.
    feeds: Sequence[tuple[str, Source]] = ()

    def list_feeds(self) -> FeedListing:
        listed = FeedListing()
        for name, source in self.feeds:
            try:
                shards = [each for each in source.shards().values() if self.covers(each.day)]
                listed.shards.setdefault(name, []).extend(shards)
            except LatehitsError as error:
                listed.faults.append((name, str(error)))
        return listed

    def today(self, now: datetime) -> date:
        return now.astimezone(ZoneInfo(self.timezone)).date()

    def covers(self, day: date) -> bool:
        return self.start_date is None or day >= self.start_date


class DayState(StrEnum):
    FINAL = "final"
    PROVISIONAL = "provisional"
    EMPTY = "empty"
    MISSING = "missing"
    NEW = "new"
    UNFINISHED = "unfinished"
    RESTATED = "restated"
    STALE = "stale"
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class Timeline:
    property: Property
    shards: Mapping[date, Shard]
    records: Mapping[date, DayRecord]
    # Ends on the run's date, the newest day to load.
    lookback: DateRange
    now: datetime
    # From the ledger's targets: the days that stand for a date whose inputs differ, and the models
    # whose definition differs. Without them, the day's own record is all that is known.
    behind: Collection[date] = ()
    stale: Mapping[date, Collection[str]] | None = None
    # The fingerprints whose loading was undone.
    held: Mapping[date, str] = field(default_factory=dict)
    # Of files whose days are not known.
    undated_faults: Sequence[str] = ()
    # Lists the feeds when first called, since that can take a query, and waiting needs none.
    feeds: Callable[[], FeedListing] = FeedListing

    @cached_property
    def today(self) -> date:
        return self.property.today(self.now)

    @cached_property
    def known_days(self) -> set[date]:
        """Those with a shard, loaded rows or work left. Being reprocessed in vain is not enough."""
        marked = (day for day, r in self.records.items() if r.fingerprint or r.pending_models)
        return {*self.shards, *marked}

    @cached_property
    def days(self) -> list[date]:
        """From the first day that anything is known of, to the last that has ended or begun."""
        known = [day for day in self.known_days if day <= self.today]
        if not known:
            return []
        last = max(*known, self.lookback.end)
        return [day for day in DateRange(min(known), last) if self.property.covers(day)]

    def readable_shard(self, day: date) -> Shard | None:
        """The shard that staging would read now. Without one, the day's loaded rows stay."""
        return None if self.fault(day) else self._offered_shard(day)

    def newer_shard(self, day: date) -> Shard | None:
        """That shard, unless it is the one already loaded."""
        shard = self.readable_shard(day)
        return None if shard is None or self._has_loaded(shard) else shard

    def fault(self, day: date) -> str:
        """Why the day's shard is not read, if there is one that should be."""
        shard, record = self._offered_shard(day), self.records.get(day)
        if shard and shard.doubt and record and not self._has_loaded(shard):
            is_loss = (shard.rows or 0) < (record.source_rows or 0)
            return shard.fault or shard.doubt * is_loss
        return shard.fault if shard else ""

    def faults(self, within: DateRange | None = None) -> list[str]:
        days = [day for day in sorted(self.shards) if within is None or day in within]
        undated = [*self.undated_faults, *(fault for _, fault in self.feeds().faults)]
        return list(dict.fromkeys(filter(None, [*map(self.fault, days), *undated])))

    def cause_of(self, fault: str) -> str:
        """Under which people are told of it, for as long as it lasts."""
        return f"file/{self.property.id}/{fingerprint_of(fault)}"

    def is_loaded(self, day: date) -> bool:
        return day in self.records and self.records[day].fingerprint is not None

    def is_held(self, day: date) -> bool:
        """Whether someone undid the loading of this very shard."""
        shard = self.newer_shard(day) if day in self.held else None
        return shard is not None and shard.fingerprint == self.held[day]

    def is_unfinished(self, day: date) -> bool:
        record = self.records.get(day)
        return day in self.behind or bool(record and record.pending_models)

    def is_outstanding(self, day: date) -> bool:
        """Whether a run builds the day unasked."""
        return self.is_unfinished(day) or not (self.newer_shard(day) is None or self.is_held(day))

    def is_complete(self, day: date) -> bool:
        """Whether the day has ended and its shard has landed, even if that has since expired."""
        kind = self._kind(day)
        if kind is None or day >= self.today:
            return False
        # A property that only streams never gets a daily shard.
        before = (day - n * ONE_DAY for n in range(1, _DAYS_TO_EXPECT_A_DAILY_SHARD + 1))
        return kind == "daily" or all(self._kind(each) != "daily" for each in before)

    def is_awaited(self, day: date) -> bool:
        """Whether the day's shard is due about now, so that waiting for it makes sense."""
        is_recent = self.today - _DAYS_TO_WAIT_FOR * ONE_DAY <= day < self.today
        return is_recent and self.property.covers(day) and self._last_complete_day < day

    def has_data(self, day: date) -> bool:
        return self._kind(day) is not None

    def is_closed(self, day: date) -> bool:
        """Whether the day has left the lookback with a later shard there, so none is awaited."""
        return day < self.lookback.start and day < self._last_complete_day

    def age(self, day: date) -> timedelta:
        """How long ago the day ended."""
        end = datetime.combine(day + ONE_DAY, time(), ZoneInfo(self.property.timezone))
        return self.now - end

    def state(self, day: date, digests: Mapping[str, str] | None = None) -> DayState:
        """With `digests`, a day that was built with other SQL or settings is stale."""
        record = self.records.get(day)
        if self.is_unfinished(day):
            return DayState.UNFINISHED
        if self.fault(day):
            return DayState.UNREADABLE
        if record is None or record.fingerprint is None:
            if day in self.shards:
                return DayState.NEW
            return DayState.EMPTY if self.is_closed(day) else DayState.MISSING
        if self.newer_shard(day):
            return DayState.RESTATED
        if digests and self.stale_models(day, digests):
            return DayState.STALE
        return DayState.FINAL if day < self.lookback.start else DayState.PROVISIONAL

    def stale_models(self, day: date, digests: Mapping[str, str]) -> set[str]:
        record = self.records.get(day)
        if record is None or record.fingerprint is None:
            return set()
        hashed = (name for name, each in digests.items() if record.model_hashes.get(name) != each)
        stale = hashed if self.stale is None else self.stale.get(day, ())
        return set(stale).difference(record.pending_models)

    def is_settled(self, day: date) -> bool:
        return self.state(day) in (DayState.FINAL, DayState.EMPTY)

    def checkpoint(self) -> date | None:
        """The newest day up to which all are final, or closed as empty."""
        checkpoint = None
        for day in self.days:
            if not self.is_settled(day):
                break
            checkpoint = day
        return checkpoint

    @cached_property
    def _last_complete_day(self) -> date:
        return next((day for day in reversed(self.days) if self.is_complete(day)), date.min)

    def _offered_shard(self, day: date) -> Shard | None:
        """None if it is of a lesser kind than the one whose rows are loaded."""
        shard, record = self.shards.get(day), self.records.get(day)
        if shard and record and record.shard_kind and record.loaded_rows != 0:
            return shard if RANKS[shard.kind] >= RANKS[record.shard_kind] else None
        return shard

    def _has_loaded(self, shard: Shard) -> bool:
        record = self.records.get(shard.day)
        return bool(
            record and record.fingerprint in (shard.fingerprint, *shard.former_fingerprints)
        )

    def _kind(self, day: date) -> str | None:
        shard, record = self.newer_shard(day), self.records.get(day)
        return shard.kind if shard else record.shard_kind if record else None
