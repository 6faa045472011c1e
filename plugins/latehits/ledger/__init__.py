"""What was built, from what and by whom: the `ops_` tables of the warehouse."""

from latehits.ledger.records import AlertRecord, BatchRecord, CheckRecord, DayRecord, LoadRecord
from latehits.ledger.store import Days, Ledger

__all__ = ["AlertRecord", "BatchRecord", "CheckRecord", "DayRecord", "Days", "Ledger", "LoadRecord"]
