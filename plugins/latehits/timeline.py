"""One source's days: what it holds now, beside what was loaded from it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from datetime import date, datetime, time, timedelta
from functools import cached_property
from zoneinfo import ZoneInfo

from latehits.dates import ONE_DAY, DateRange
from latehits.facts import LOST, Load
from latehits.shards import RANKS, Shard, Source, change_of, fingerprint_of, rows_in

_DAYS_TO_EXPECT_A_DAILY_SHARD = 7
_DAYS_TO_WAIT_FOR = 2


@dataclass(frozen=True)
class Property:
    """A source whose days are counted in one time zone."""

    source: Source
    id: str = "default"
    timezone: str = "UTC"
    start_date: date | None = None
    lookback_days: int | None = None
    _: KW_ONLY
    # The last day of an export that is finished.
    end_date: date | None = None
    # Where a project has several readers, those of this format stage it.
    format: str | None = None
    # The events of a date go on into the source's next day.
    spills_over: bool = False
    # Dated rows beside the events, which no run waits for. Each is named `feed/which source`.
    feeds: Mapping[str, Source] = field(default_factory=dict)

    def today(self, now: datetime) -> date:
        return now.astimezone(ZoneInfo(self.timezone)).date()

    def covers(self, day: date) -> bool:
        return (self.start_date or date.min) <= day <= self.last_day

    @property
    def last_day(self) -> date:
        return self.end_date or date.max


@dataclass(frozen=True)
class Timeline:
    property: Property
    shards: Mapping[date, Shard]
    # Ends on the run's date, the newest day to load.
    lookback: DateRange
    now: datetime
    _: KW_ONLY
    # One of the property's `feeds`. Empty for its events.
    feed: str = ""
    loads: Mapping[date, Load] = field(default_factory=dict)
    # The fingerprints whose loading was undone.
    held: Mapping[date, Collection[str]] = field(default_factory=dict)
    # Of what belongs to no known day: why it cannot be read, and which rows no run loads.
    undated_faults: Sequence[str] = ()
    set_aside: Sequence[str] = ()

    @cached_property
    def id(self) -> str:
        return f"{self.property.id}/{self.feed}" if self.feed else self.property.id

    @cached_property
    def source(self) -> Source:
        return self.property.feeds[self.feed] if self.feed else self.property.source

    @cached_property
    def today(self) -> date:
        return self.property.today(self.now)

    @cached_property
    def days(self) -> list[date]:
        """From the first day with data to the last that has ended or begun."""
        known = [day for day in {*self.shards, *self.loads} if day <= self.today]
        due = min(self.lookback.end, self.property.last_day)
        return list(DateRange(min(known), max(*known, due))) if known else []

    # What staging would read

    def readable_shard(self, day: date) -> Shard | None:
        """Without one, the day's loaded rows stay."""
        return None if day in self.faults or day in self.expired else self.shards.get(day)

    @cached_property
    def newer(self) -> set[date]:
        """The days whose readable shard is not the one that is loaded."""
        return {day for day in self._changed if self.readable_shard(day)}

    def is_held(self, day: date) -> bool:
        """Whether someone undid the loading of this very shard."""
        return day in self.newer and self.shards[day].fingerprint in self.held.get(day, ())

    @cached_property
    def expired(self) -> set[date]:
        """The loaded days that have left the source, wholly or in part, with nothing in return."""
        shrunk = {day for day in self._changed if self._has_shrunk(day)}
        return shrunk | (set() if self.undated_faults else self.loads.keys() - self.shards.keys())

    @cached_property
    def faults(self) -> dict[date, str]:
        """Why a shard that should be read is not."""
        found = {day: self._fault(day) for day in sorted(self._changed - self.expired)}
        return {day: fault for day, fault in found.items() if fault}

    def cause_of(self, fault: str) -> str:
        """Under which people are told of it, for as long as it lasts."""
        return f"{'feed' if self.feed else 'file'}/{self.property.id}/{fingerprint_of(fault)}"

    # What is awaited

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

    def is_closed(self, day: date) -> bool:
        """Whether no shard is awaited: the day has left the lookback, and the export went on."""
        if self.has_ended or day > self.property.last_day:
            return True
        return day < self.lookback.start and day < self._last_complete_day

    @cached_property
    def has_ended(self) -> bool:
        """Whether the export is finished, and the time for its late data is over."""
        return self.property.last_day < self.lookback.start

    def age(self, day: date) -> timedelta:
        """How long ago the day ended."""
        end = datetime.combine(day + ONE_DAY, time(), ZoneInfo(self.property.timezone))
        return self.now - end

    @cached_property
    def _last_complete_day(self) -> date:
        return next((day for day in reversed(self.days) if self.is_complete(day)), date.min)

    def _kind(self, day: date) -> str | None:
        if day in self.newer:
            return self.shards[day].kind
        return self.loads[day].kind if day in self.loads else None

    @cached_property
    def _changed(self) -> set[date]:
        return {
            day
            for day, shard in self.shards.items()
            if shard.fault
            or not (load := self.loads.get(day))
            or load.definition == LOST
            or load.fingerprint not in (shard.fingerprint, *shard.former_fingerprints)
        }

    def _with_rows(self, day: date) -> Load | None:
        """The day's load, if it has rows to lose."""
        load = self.loads.get(day)
        return load if load and load.definition != LOST and load.loaded_rows != 0 else None

    def _has_shrunk(self, day: date) -> bool:
        shard, load = self.shards[day], self.loads.get(day)
        if not load or load.definition == LOST or self._doubt(day):
            return False
        if self._with_rows(day) and RANKS[shard.kind] < RANKS[load.kind]:
            return True
        # Retention cuts from the old end, so it has left no earlier day as it was.
        is_trimmed = shard.can_be_trimmed and day < self._oldest_unchanged_day
        if is_trimmed and rows_in(shard.parts.values()) < rows_in(load.parts.values()):
            return True
        return change_of(load.parts, shard.parts) == "shrunk"

    @cached_property
    def _oldest_unchanged_day(self) -> date:
        return min(self.shards.keys() - self._changed, default=date.max)

    def _doubt(self, day: date) -> str:
        shard = self.shards[day]
        return shard.doubt if self._has_fewer_rows(day) else ""

    def _has_fewer_rows(self, day: date) -> bool:
        load = self._with_rows(day)
        return bool(load and (self.shards[day].rows or 0) < (load.source_rows or 0))

    def _fault(self, day: date) -> str:
        shard, load = self.shards[day], self._with_rows(day)
        if shard.fault or self._doubt(day) or not load or RANKS[shard.kind] > RANKS[load.kind]:
            return shard.fault or self._doubt(day)
        # A ledger of format 2 knew no parts, so there only the count can show a loss.
        has_lost = not load.parts and shard.parts and shard.rows and self._has_fewer_rows(day)
        if not has_lost and change_of(load.parts, shard.parts) != "unclear":
            return ""
        return (
            f"{self.source.name} has changed on {day}, and lacks rows that were loaded from it,"
            " so those stay. Restore its files or, if it is right, reprocess that day with --prune."
        )
