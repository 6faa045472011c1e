"""What the terminal and the page both say of a status."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.filesize import decimal

from latehits.dates import DateRange
from latehits.run.status import OUTSTANDING, Health, PropertyStatus, RunSummary, Status
from latehits.timeline import DayState

RUN_COLUMNS = ("Started (UTC)", "Run", "Days", "Outcome", "Cost")


class Advice(NamedTuple):
    text: str
    commands: tuple[str, ...] = ()


def verdict(status: Status) -> str:
    """The newest loaded day, and then all that keeps the pipeline from being green."""
    loaded = [each for each in status.properties if each.newest_loaded_day]
    newest = "; ".join(
        _newest(each) + f" for {each.timeline.property.id}" * (len(status.properties) > 1)
        for each in status.properties
    )
    lead = f"Newest loaded day: {newest}." if loaded else "No day is loaded yet."
    sentences = [lead, *(_faults(status) if status.health else ["Up to date."])]
    if since := status.writing_since:
        sentences.append(f"A build is running, since {since:%H:%M} UTC, and is not counted yet.")
    return " ".join(sentences)


def _newest(of: PropertyStatus) -> str:
    if not (day := of.newest_loaded_day):
        return "none"
    ago = (of.timeline.today - day).days
    return f"{day} ({['today', 'yesterday'][ago] if ago in (0, 1) else f'{ago:,} days ago'})"


def _faults(status: Status) -> Iterator[str]:
    limits = status.pipeline.settings.freshness
    if days := status.failed_days:
        yield f"The build of {DateRange.spanning(days)} failed."
    if status.freshness is Health.RED:
        yield f"Data is overdue: over {limits.page_after_hours:g} hours late."
    elif status.freshness is Health.AMBER:
        yield f"Data is over {limits.warn_after_hours:g} hours late."
    if status.stopped_request and not status.failed_days:
        yield "A reprocess was interrupted."
    elif status.faults:
        yield "Some files cannot be loaded."
    elif not (status.is_up_to_date or status.failed_days):
        yield "The tables differ from a rebuild."


def advice(status: Status) -> Iterator[Advice]:
    yield from map(Advice, [*status.faults, *status.changes])
    if days := status.leftover_days:
        names = ", ".join(sorted({each.property_id for each in status.inventory.leftovers}))
        yield Advice(
            f"The tables hold {len(days):,} day(s) of {names} within {DateRange.spanning(days)}"
            " that the settings no longer cover. No run deletes them unless it is given --prune."
        )
    if days := status.held_days:
        yield Advice(
            f"The loading of {len(days):,} day(s) within {DateRange.spanning(days)} was undone."
            " Daily runs leave them until their shards change again."
        )
    if status.command:
        due = {state: len(status.days_in(state)) for state in (*OUTSTANDING, DayState.STALE)}
        counts = ", ".join(f"{days:,} {state}" for state, days in due.items() if days)
        lead = f"Days to build: {counts}. " if counts else ""
        if request := status.stopped_request:
            lead += f"The reprocess of {request.dates} did not finish. "
        yield Advice(f"{lead}To bring all up to date:", (status.command,))
        if len(status.steps) > 1:
            number = "two" if len(status.steps) == 2 else "these"
            text = f"Or in {number} steps, which may rebuild less:"
            yield Advice(text, tuple(status.step_commands))
    elif not any(each.states for each in status.properties):
        yield Advice("No data yet. Check the source's location, and that the export has begun.")
    elif status.is_up_to_date:
        yield Advice("All the data that has arrived is built.")
    if expired := status.beyond_restaging:
        yield Advice(
            f"The shards of {len(expired):,} stale day(s) within {DateRange.spanning(expired)} have"
            " expired. Their staged rows stay as they are, and those days stay stale unless"
            " the shards are restored. The later models can be rebuilt."
        )
    for place in status.inventory.orphans:
        yield Advice(f"No model writes {'.'.join(place)} any more. Drop it if nobody reads it.")
    if missing := status.days_in(DayState.MISSING):
        yield Advice(
            f"Waiting for the data of {len(missing):,} day(s) within {DateRange.spanning(missing)}."
            + (" Check that the export still runs." if status.freshness else "")
            + " The first run after it arrives loads it."
        )


def checkpoint(of: PropertyStatus) -> str:
    day = of.timeline.checkpoint()
    return f"Checkpoint: {day}. Every day up to it is settled." if day else "Checkpoint: none yet."


def run_cells(run: RunSummary) -> tuple[str, ...]:
    """Under `RUN_COLUMNS`."""
    billed = "" if run.usd is None else f", {decimal(run.bytes_billed)}, ${run.usd:,.2f}"
    return (
        f"{run.started_at:%Y-%m-%d %H:%M}",
        run.operation,
        str(run.dates),
        run.outcome,
        f"{run.seconds:,.0f} s{billed}",
    )
