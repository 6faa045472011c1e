"""Timelines drawn as text, one character a day from 1 March 2024."""

from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from latehits.dates import DateRange
from latehits.ledger import DayRecord
from latehits.shards import Shard
from latehits.sources.files import DatedFiles
from latehits.timeline import Property, Timeline

# For each character: the shard's kind and fingerprint, and the ledger's record.
_BUILT = {"shard_kind": "daily", "fingerprint": "v1", "loaded_rows": 5}
_FAILED = {**_BUILT, "pending_models": ["m"], "failure_causes": {"m": "x"}}
_DAYS = {
    ".": (None, None),
    "n": (("daily", "v1"), None),  # new
    "i": (("intraday", "v1"), None),
    "B": (("daily", "v1"), _BUILT),  # built
    "R": (("daily", "v2"), _BUILT),  # restated
    "X": (None, _BUILT),  # expired
    "L": (("intraday", "v0"), _BUILT),  # only a lesser shard is left
    "U": (("daily", "v1"), {**_BUILT, "pending_models": ["m"]}),  # unfinished
    "1": (("daily", "v1"), {**_FAILED, "failed_runs": 1}),
    "2": (("daily", "v1"), {**_FAILED, "failed_runs": 2}),
    "3": (("daily", "v1"), {**_FAILED, "failed_runs": 3}),
}


def march(number):
    return date(2024, 2, 29) + timedelta(days=number)


def span(first, last):
    return DateRange(march(first), march(last))


def timeline(drawing, *, lookback=3, hours=6, **property_options):
    """The last character is yesterday, and it is `hours` past midnight in UTC."""
    source = DatedFiles(Path("export"), "")
    owner = Property(source, **property_options)
    shards, records = {}, {}
    for number, character in enumerate(drawing, 1):
        shard, record = _DAYS[character]
        if shard:
            shards[march(number)] = Shard(march(number), *shard, 1, "name")
        if record:
            records[march(number)] = DayRecord(property_id=owner.id, day=march(number), **record)
    now = datetime(2024, 3, 1, tzinfo=UTC) + timedelta(days=len(drawing), hours=hours)
    return Timeline(owner, shards, records, span(len(drawing) - lookback, len(drawing)), now)
