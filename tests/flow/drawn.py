"""States drawn as text, one character a day from 1 March 2024."""

from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from latehits.dates import DateRange, as_ranges
from latehits.facts import Attempt, Facts, Load
from latehits.plan.graph import Graph
from latehits.plan.state import State
from latehits.shards import Shard
from latehits.sources.files import DatedFiles
from latehits.timeline import Property, Timeline
from tests.promise.memory.models import Project

STAGING = Project().graph().models["staging"]
# For each character: the shard's kind and fingerprint, and the definition that it was loaded with.
_DAYS = {
    ".": (None, None),
    "n": (("daily", "v1"), None),  # new
    "i": (("intraday", "v1"), None),
    "B": (("daily", "v1"), STAGING.definition),  # built
    "S": (("daily", "v1"), "other"),  # stale
    "R": (("daily", "v2"), STAGING.definition),  # restated
    "X": (None, STAGING.definition),  # expired
    "L": (("intraday", "v0"), STAGING.definition),  # only a lesser shard is left
    # Unfinished, and then failed in so many runs.
    **dict.fromkeys("U123", (("daily", "v1"), STAGING.definition)),
}


def march(number):
    return date(2024, 2, 29) + timedelta(days=number)


def span(first, last):
    return DateRange(march(first), march(last))


def attempt(run, dates, minute=0, **more):
    started = datetime(2024, 4, 1, tzinfo=UTC) + timedelta(minutes=minute)
    fields = dict.fromkeys(["operation", "actor", "reason", "request"], "") | {
        "batch_id": f"{run} {dates} {minute}",
        "run_id": run,
        "is_resume": False,
        "start_date": dates.start,
        "end_date": dates.end,
        "day_ranges": as_ranges(dates),
        "models": "all",
        "status": "succeeded",
        "started_at": started,
    }
    return Attempt(**fields | more)


def state(*drawings):
    """Of one property for each drawing, which is text or what `drawn` gives."""
    each = [
        drawn(one, id=f"p{number}") if isinstance(one, str) else one
        for number, one in enumerate(drawings)
    ]
    facts = Facts().after(fact for _, own in each for fact in own)
    return State(Graph([STAGING], []), [listed for listed, _ in each], facts, {STAGING.place})


def timeline(drawing, **options):
    return state(drawn(drawing, **options)).events[0]


def drawn(drawing, *, lookback=3, hours=6, **property_options):
    """The last character is yesterday, and it is `hours` past midnight in UTC."""
    owner = Property(DatedFiles(Path("export"), ""), **property_options)
    shards, facts = {}, []
    for number, character in enumerate(drawing, 1):
        (shard, definition), day = _DAYS[character], march(number)
        if shard:
            shards[day] = Shard(day, *shard, 1, "name")
        if definition:
            loaded = {"kind": "daily", "fingerprint": "v1", "reader": "staging", "loaded_rows": 5}
            facts.append(Load(property_id=owner.id, day=day, definition=definition, **loaded))
        if character in "U123":
            failures = [{"model": "staging", "cause": "x"}] * (character != "U")
            facts += [
                attempt(f"run{run}", span(number, number), unbuilt=["staging"], failures=failures)
                for run in range(int(character.replace("U", "1")))
            ]
    now = datetime(2024, 3, 1, tzinfo=UTC) + timedelta(days=len(drawing), hours=hours)
    return Timeline(owner, shards, span(len(drawing) - lookback, len(drawing)), now), facts
