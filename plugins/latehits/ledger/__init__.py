"""What was built, from what and by whom: the `ops_` tables of the warehouse."""

from latehits.ledger.store import Days, Ledger
from latehits.plan.records import AlertRecord, BatchRecord, CheckRecord, DayRecord, LoadRecord

__all__ = ["AlertRecord", "BatchRecord", "CheckRecord", "DayRecord", "Days", "Ledger", "LoadRecord"]
