"""What a run is asked for. A daily run, a reprocess, healing and an erasure differ only in this."""

import math
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from latehits.dates import DateRange
from latehits.errors import BadInput

BATCH_DAYS = 30
LONGEST_RANGE_DAYS = 3_653
MOST_BATCHES = 1_000

Kind = Literal["reprocess", "daily", "intraday", "healing", "erase", "undo"]


@dataclass(frozen=True)
class Request:
    # None leaves the days to the ledger.
    dates: DateRange | None = None
    batch_days: int = BATCH_DAYS
    select: Sequence[str] = ()
    resume: bool = False
    only_outstanding: bool = False
    # The source is right: delete what it, or the settings, no longer cover.
    prune: bool = False
    kind: Kind = "reprocess"

    def __post_init__(self) -> None:
        if self.batch_days < 1:
            raise BadInput(f"A batch cannot have {self.batch_days} days. Use 1 or more.")
        if self.dates and self.is_forced:
            if len(self.dates) > LONGEST_RANGE_DAYS:
                raise BadInput(
                    f"{self.dates} is over ten years. Check the dates, or split the range."
                )
            check_count(self.dates, self.batch_days)

    @property
    def is_named(self) -> bool:
        """Whether a person named the days, which also takes in stale and undone ones."""
        return self.kind == "reprocess"

    @property
    def is_forced(self) -> bool:
        """Whether it rebuilds even what is up to date."""
        return self.is_named and not self.only_outstanding

    @property
    def trusts_source(self) -> bool:
        """Whether expired rows go. They are up to date, so `only_outstanding` passes them over."""
        return self.prune and self.is_forced

    @property
    def is_scheduled(self) -> bool:
        return self.kind in ("daily", "intraday")

    @property
    def operation(self) -> str:
        """As the ledger and the job labels have it."""
        if self.is_scheduled:
            return "scheduled"
        return self.kind if self.kind in ("erase", "undo") else "reprocessing"

    @property
    def name(self) -> str:
        """The same for an attempt and for its resumption."""
        if self.dates and self.is_named:
            return " ".join([f"{self.dates.start}..{self.dates.end}", *sorted(self.select)])
        return "daily" if self.is_scheduled else self.kind

    def resumed(self, failed: DateRange) -> "Request":
        """What goes on after a failure on these days."""
        if self.is_named:
            return replace(self, resume=self.is_forced)
        return Request(self.dates or failed, only_outstanding=True)

    def arguments(self) -> str:
        """As `latehits reprocess` takes it."""
        start, end, *options = self.params().items()
        words = [start[1], end[1]]
        for name, value in options:
            words += [f"--{name.replace('_', '-')}", *[value] * (value is not True)]
        return shlex.join(map(str, words))

    def params(self) -> dict[str, object]:
        """As the reprocess DAG takes it."""
        assert self.dates
        chosen = {
            "start_date": str(self.dates.start),
            "end_date": str(self.dates.end),
            "batch_days": self.batch_days != BATCH_DAYS and self.batch_days,
            "select": ",".join(self.select),
            "resume": self.resume,
            "only_outstanding": self.only_outstanding,
            "prune": self.prune,
            "healing": self.kind == "healing",
        }
        return {name: value for name, value in chosen.items() if value}


def split_names(text: str | None) -> list[str]:
    """`events, Sessions` as people type it."""
    return (text or "").lower().replace(",", " ").split()


def check_count(dates: DateRange, batch_days: int) -> None:
    if (batches := math.ceil(len(dates) / batch_days)) > MOST_BATCHES:
        raise BadInput(
            f"{dates} makes {batches:,} batches, and the limit is {MOST_BATCHES:,}."
            " Make the batches longer, or split the range."
        )
