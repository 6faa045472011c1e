"""What the terminal and the page both say of a status."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.filesize import decimal

from latehits.dates import DateRange, in_words
from latehits.plan.state import DayState
from latehits.run.status import OUTSTANDING, Health, PropertyStatus, RunSummary, Status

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
    if day == of.timeline.property.end_date:
        return f"{day} (the export's last)"
    ago = (of.timeline.today - day).days
    return f"{day} ({['today', 'yesterday'][ago] if ago in (0, 1) else f'{ago:,} days ago'})"


def _faults(status: Status) -> Iterator[str]:
    limits, state = status.pipeline.settings.freshness, status.state
    if days := status.failed_days:
        yield f"The build of {DateRange.spanning(days)} failed."
    if status.freshness is Health.RED:
        yield f"Data is overdue: over {limits.page_after_hours:g} hours late."
    elif status.freshness is Health.AMBER:
        yield f"Data is over {limits.warn_after_hours:g} hours late."
    if state.erasures:
        yield "An erasure is not finished."
    if not status.is_shared:
        yield "The readers' copy is behind."
    if status.faults:
        yield "Some files cannot be loaded."
    elif status.failed_days or status.is_up_to_date:
        return
    elif any(left.attempts[-1].status == "interrupted" for left in state.unfinished.values()):
        yield "A build was interrupted."
    elif status.unvouched and not status.remedy:
        yield "Nothing tells whether some of your models equal a rebuild."
    elif status.is_shared:
        yield "The tables differ from a rebuild."


def advice(status: Status) -> Iterator[Advice]:
    state = status.state
    set_aside = (text for each in state.timelines for text in each.set_aside)
    yield from map(Advice, [*status.faults, *set_aside, *status.changes])
    if days := sorted({each.day for each in state.leftovers}):
        names = ", ".join(sorted({each.source_id for each in state.leftovers}))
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
        due = {each: len(status.days_in(each)) for each in (*OUTSTANDING, DayState.STALE)}
        counts = ", ".join(f"{days:,} {name}" for name, days in due.items() if days)
        lead = f"Days to build: {counts}. " if counts else ""
        yield Advice(f"{lead}To bring all up to date:", (status.command,))
    elif not any(each.states for each in status.properties):
        yield Advice("No data yet. Check the source's location, and that the export has begun.")
    elif status.is_up_to_date:
        yield Advice("All the data that has arrived is built.")
    yield from map(Advice, _standing_notes(status))


def _standing_notes(status: Status) -> Iterator[str]:
    for each in status.state.timelines:
        shrunk = each.expired & each.shards.keys()
        for days, how in [(shrunk, "partly"), (each.expired - shrunk, "wholly")]:
            if days:
                yield (
                    f"Expired {how} from {each.source.name}: {in_words(days)}. The rows stay as"
                    " they were loaded. If the source is right, reprocess those days with --prune."
                )
    if expired := status.beyond_restaging:
        yield (
            f"The shards of {len(expired):,} stale day(s) within {DateRange.spanning(expired)} have"
            " expired. Their staged rows stay as they are, and those days stay stale unless"
            " the shards are restored. The later models can be rebuilt."
        )
    if names := status.unvouched:
        yield (
            f"{', '.join(names)} may differ from a rebuild: each reads the clock, a file, or"
            " a view or external table. Daily runs rebuild only their lookback."
        )
    for place in status.state.orphans:
        yield f"No model writes {'.'.join(place)} any more. Drop it if nobody reads it."
    if missing := status.days_in(DayState.MISSING):
        yield (
            f"Waiting for the data of {len(missing):,} day(s) within {DateRange.spanning(missing)}."
            + " The first run after it arrives loads it."
            + " Check that the export still runs or, if it is finished, set its end_date."
            * bool(status.freshness)
        )


def checkpoint(of: PropertyStatus) -> str:
    day = of.checkpoint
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
