"""`latehits status`, for people and for scripts."""

import json
import sys
from collections.abc import Mapping
from dataclasses import asdict
from datetime import date
from typing import Any

from rich.text import Text

from latehits.cli.console import out, say
from latehits.cli.options import Target
from latehits.plan.state import DayState
from latehits.report import words
from latehits.report.calendar import LONGEST_MONTH, LOOKS, month_rows
from latehits.run.status import Health, PropertyStatus, Status, status_of
from latehits.text_table import aligned

_DAYS_IN_A_GROUP = 5
_STYLES = {Health.GREEN: "bold green", Health.AMBER: "bold yellow", Health.RED: "bold red"}


def show_status(target: Target, *, as_json: bool, check: bool) -> None:
    found = [status_of(each) for each in target.compiled_pipelines()]
    if as_json:
        document = {"pipelines": [_as_plain(each) for each in found]}
        print(json.dumps(document, indent=2, default=lambda moment: moment.isoformat()))
    else:
        for position, status in enumerate(found):
            if position:
                say("")
            _show(status)
    if check:
        sys.exit(max(each.health for each in found).value)


def _show(status: Status) -> None:
    say(f"{status.pipeline.name} in {status.pipeline.warehouse.name}")
    say(words.verdict(status), _STYLES[status.health])
    for each in status.properties:
        _show_property(each)
    _show_runs(status)
    say("")
    for text, commands in words.advice(status):
        say(text)
        for command in commands:
            say(f"  {command}", "bold")


def _show_property(of: PropertyStatus) -> None:
    own = of.timeline.property
    say(f"\n{own.id} ({own.timezone}), from {own.source.name}", "bold")
    if of.states:
        _show_calendar(of.states)
        say("")
    for state, count in of.counts.items():
        out.print(Text.assemble("  ", _mark(state), f" {count:>5,} {state:<11}  "), end="")
        say(LOOKS[state].meaning, "dim")
    say(f"  {words.checkpoint(of)}")


def _show_calendar(states: Mapping[date, DayState]) -> None:
    rows = month_rows(states)
    width = max(len(row.label) for row in rows)
    starts = range(0, LONGEST_MONTH, _DAYS_IN_A_GROUP)
    heading = " ".join(f"{start + 1:<{_DAYS_IN_A_GROUP}}" for start in starts)
    say(f"  {'':{width}}  {heading}".rstrip(), "dim")
    for label, cells in rows:
        groups = (Text.assemble(*map(_mark, cells[n : n + _DAYS_IN_A_GROUP])) for n in starts)
        line = Text.assemble(f"  {label:>{width}}  ", Text(" ").join(groups))
        line.rstrip()
        out.print(line, soft_wrap=True)


def _mark(state: DayState | None) -> Text:
    return Text(LOOKS[state].mark, LOOKS[state].colour) if state else Text(" ")


def _show_runs(status: Status) -> None:
    if not (runs := status.runs()):
        return
    say("\nLast runs", "bold")
    rows = [(*words.RUN_COLUMNS, "Id"), *((*words.run_cells(each), each.id) for each in runs)]
    styles = ["dim", *("red" if each.outcome == "failed" else None for each in runs)]
    for line, style in zip(aligned(rows, "  "), styles, strict=True):
        say(line, style)
    if error := runs[0].error:
        say(f"\nThe last run failed. {error}", "red")


def _as_plain(status: Status) -> dict[str, Any]:
    """docs/settings.md describes this shape. Add to it, and rename nothing."""
    return {
        "name": status.pipeline.name,
        "warehouse": status.pipeline.warehouse.name,
        "health": status.health.name.lower(),
        "verdict": words.verdict(status),
        "writing_since": status.writing_since,
        "up_to_date": status.is_up_to_date,
        "command": status.command,
        "steps": [status.command] if status.command else [],
        "changes": status.changes,
        "faults": status.faults,
        "expired": {t.id: sorted(t.expired) for t in status.state.timelines if t.expired},
        "set_aside": [text for each in status.state.timelines for text in each.set_aside],
        "unvouched_models": status.unvouched,
        "orphaned_tables": [".".join(each) for each in status.state.orphans],
        "properties": [
            {
                "id": each.timeline.property.id,
                "source": each.timeline.property.source.name,
                "newest_loaded_day": each.newest_loaded_day,
                "checkpoint": each.checkpoint,
                "counts": {state: each.counts.get(state, 0) for state in DayState},
                "days": {str(day): state for day, state in each.states.items()},
            }
            for each in status.properties
        ],
        "runs": [asdict(run) for run in status.runs()],
    }
