"""How a run has ended, in the words that the terminal and Airflow's logs share."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import date

from rich.filesize import decimal

from latehits.dates import DateRange, as_ranges, in_words
from latehits.errors import LatehitsError
from latehits.facts import Attempt
from latehits.plan.attempts import troubles
from latehits.plan.batches import Batch
from latehits.plan.request import Request
from latehits.plan.state import State
from latehits.project.outcome import Failure
from latehits.run.caller import Caller
from latehits.shards import fingerprint_of
from latehits.warehouses.base import Warehouse

# The `request` of the attempt that stands for the files which a run could not load.
FILES = "files"


class RunFailed(LatehitsError):
    def __init__(self, attempts: Sequence[Attempt], way_on: str) -> None:
        self.attempts = attempts
        self.errors = "\n".join(
            dict.fromkeys(e.error or f"The build of {e.dates} was interrupted." for e in attempts)
        )
        super().__init__(f"{self.errors}\nAfter a fix, go on with:\n  {way_on}")


def unreadable(request: Request, state: State) -> list[tuple[date | None, Failure]]:
    """What the request was to load and cannot be read, each after its day if that is known."""
    selected = state.graph.select(request.select) if request.kind not in ("erase", "undo") else []
    found: dict[tuple[date | None, Failure], None] = {}
    for reader in (each for each in state.graph.staging if each.name in selected):
        for source in state.staged_by(reader):
            faults: list[tuple[date | None, str]] = [
                (None if source.feed else day, fault)
                for day, fault in source.faults.items()
                if not request.dates or state.home_of_shard(source, day) in request.dates
            ]
            # The daily run that hands over to healing answers for those of no day.
            faults += [(None, each) for each in source.undated_faults if request.kind != "healing"]
            for day, fault in faults:
                found[day, Failure(reader.name, reader.name, fault, source.cause_of(fault))] = None
    return list(found)


def of_files(
    caller: Caller, request: Request, state: State, own: Sequence[Attempt]
) -> list[Attempt]:
    """One attempt for all of them, which a retry of the run replaces."""
    known = {cause for each in troubles(own) if each.request != FILES for cause in each.causes}
    found = [each for each in unreadable(request, state) if each[1].cause not in known]
    if not found and not any(each.request == FILES for each in troubles(own)):
        return []
    days, failures = {day for day, _ in found if day}, list(dict.fromkeys(f for _, f in found))
    dates = DateRange.spanning(days) if days else request.dates or state.events[0].lookback
    attempt = caller.attempt(
        request,
        dates,
        batch_id=fingerprint_of(caller.id, FILES),
        request=FILES,
        status="failed" if found else "succeeded",
        error="\n".join(["Some data was not loaded.", *(f.message for f in failures)])
        if found
        else None,
        day_ranges=as_ranges(days),
        unbuilt=sorted({failure.model for day, failure in found if day}),
        failures=[asdict(each) for each in failures],
    )
    return [attempt]


def has_only_failed_on_files(own: Sequence[Attempt]) -> bool:
    return {each.request for each in troubles(own)} == {FILES}


def skipped(request: Request, batches: Sequence[Batch]) -> list[str]:
    """A line on the days that a person has named and that no batch takes up, if there are any."""
    asked = set(request.dates or ()) if request.is_named else set()
    left = asked.difference(*(each.days for each in batches))
    why = "not outstanding" if request.only_outstanding else "finished by an earlier attempt"
    return [f"Skipping {in_words(left)}: {why}."] if left else []


def of_batch(attempt: Attempt) -> str:
    rows = "" if attempt.loaded_rows is None else f"{attempt.loaded_rows:,} rows, "
    return f"{attempt.dates}: {rows}{attempt.seconds:.0f} s"


def has_published(state: State, run_id: str) -> bool:
    return any(each.run_id == run_id for each in state.publications)


def in_all(state: State, run_id: str, warehouse: Warehouse) -> str:
    if not has_published(state, run_id):
        return "Nothing to build: every day asked for is up to date."
    own = [each for each in state.attempts if each.run_id == run_id]
    built = [each for each in own if each.status == "succeeded"]
    rows = sum(each.loaded_rows or 0 for each in built)
    duplicates = sum(each.duplicate_rows or 0 for each in built)
    billed = sum(each.bytes_billed for each in own)
    price = warehouse.price_usd(billed)
    days = len({day for each in built for day in each.days})
    counts = f": {rows:,} rows, after dropping {duplicates:,} duplicates" if rows else ""
    cost = "" if price is None else f" Billed: {decimal(billed)}, about ${price:,.2f}."
    return f"Built {days:,} day(s) in {warehouse.name}{counts}.{cost}"
