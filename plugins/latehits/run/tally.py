"""What batches have built, in the words that the terminal and Airflow's logs share."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Self

from rich.filesize import decimal

from latehits.dates import DateRange, ranges_of
from latehits.plan.planner import Reprocess
from latehits.run.flow.batch import Batch
from latehits.warehouses.base import Warehouse


@dataclass(frozen=True)
class Tally:
    """Plain numbers, so that one task can hand them to another."""

    days: int = 0
    rows: int = 0
    duplicates: int = 0
    bytes_billed: int = 0
    seconds: float = 0
    published_models: int = 0

    @classmethod
    def of(cls, batch: Batch) -> Self:
        record = batch.record
        return cls(
            len(batch.plan.order.days),
            record.loaded_rows or 0,
            record.duplicate_rows or 0,
            record.bytes_billed,
            ((record.finished_at or record.started_at) - record.started_at).total_seconds(),
            len(batch.published),
        )

    def __add__(self, other: Self) -> "Tally":
        return Tally(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    def of_batch(self, dates: DateRange | str) -> str:
        return f"{dates}: {self.rows:,} rows, {self.seconds:.0f} s"

    def in_all(self, warehouse: Warehouse, *, has_faults: bool = False) -> str:
        if not self.published_models:
            return f"Nothing to build: every {'other ' * has_faults}day asked for is up to date."
        price = warehouse.price_usd(self.bytes_billed)
        billed = f" Billed: {decimal(self.bytes_billed)}, about ${price or 0:,.2f}."
        return (
            f"Built {self.days:,} day(s) in {warehouse.name}: {self.rows:,} rows, after dropping"
            f" {self.duplicates:,} duplicates.{'' if price is None else billed}"
        )


def skipped(request: Reprocess, batches: Sequence[DateRange]) -> list[str]:
    """A line on the days that no batch takes up, if there are any."""
    left = ranges_of(set(request.dates).difference(*batches))
    if not left:
        return []
    days = ", ".join(map(str, left)) if len(left) < 4 else f"{sum(map(len, left)):,} days"
    why = "not outstanding" if request.only_outstanding else "finished by an earlier attempt"
    return [f"Skipping {days}: {why}."]
