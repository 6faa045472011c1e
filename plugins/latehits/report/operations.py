"""A pipeline's status as JSON, which operations.js draws in the report and in Airflow."""

from collections import defaultdict
from datetime import UTC, date, datetime
from itertools import groupby
from typing import Any

from latehits.alerts import notices
from latehits.dates import DateRange, in_words
from latehits.facts import Told
from latehits.report import words
from latehits.report.grid import rows_of
from latehits.run.publishing import can_be_undone
from latehits.run.status import Status

_RUNS_SHOWN = 20
# By the start of a cause: how its heading in docs/on-call.md starts.
RUNBOOK = {
    "error": "<model> failed",
    "file": "<model> failed",
    "test": "<test> failed",
    "check": "The test <test> fails",
    "tracking": "Tracking of <property> is broken",
    "missing": "Data of <property> is missing",
    "crash": "<task> was killed",
}


def operations(status: Status) -> dict[str, Any]:
    pipeline, state = status.pipeline, status.state
    days = pipeline.settings.undo_days
    undoable = {each.run_id for each in state.publications if can_be_undone(each, days)}
    return {
        "name": pipeline.name,
        "warehouse": pipeline.warehouse.name,
        "at": datetime.now(UTC).isoformat(),
        "health": status.health.name.lower(),
        "verdict": words.verdict(status),
        "advice": [each._asdict() for each in words.advice(status)],
        "remedy": status.remedy and status.remedy.params(),
        "grid": _grid(status),
        "incidents": _incidents(status),
        "runs": [
            dict(zip(("started", "kind", "dates", "outcome", "cost"), cells, strict=True))
            | {"id": run.id, "actor": run.actor, "reason": run.reason, "error": run.error}
            | {"can_be_undone": run.id in undoable}
            for run in status.runs(_RUNS_SHOWN)
            for cells in [words.run_cells(run)]
        ],
    }


def _grid(status: Status) -> dict[str, Any] | None:
    """Each stretch of like cells is its length, and then the place of each field in `texts`."""
    known = [day for each in status.state.events for day in each.days]
    if not known:
        return None
    days, texts = list(DateRange.spanning(known)), dict[str, int]()
    rows = [
        {
            "name": name,
            "stretches": [
                [len(list(same)), *(texts.setdefault(each, len(texts)) for each in cell)]
                for cell, same in groupby(cells)
            ],
        }
        for name, cells in rows_of(status.state, days)
    ]
    sources = len(status.state.events)
    shape = {"first_day": str(days[0]), "days": len(days), "texts": list(texts)}
    return shape | {"sources": rows[:sources], "models": rows[sources:]}


def _incidents(status: Status) -> list[dict[str, Any]]:
    """One for each topic, however many days it has. Pages come first."""
    paged = {each.cause for each in status.state.facts.of(Told) if each.level == "page"}
    topics: dict[str, list[notices.Notice]] = defaultdict(list)
    for each in notices.all_open(status.pipeline, status.state):
        topics[each.topic].append(each)
    found = []
    for topic, own in topics.items():
        days: list[date] = [day for each in own for day in each.dates]
        is_page = any(each.level == "page" or each.cause in paged for each in own)
        said = (text for each in own for text in (each.details.get("error"), each.advice))
        entry = RUNBOOK.get(own[0].cause.partition("/")[0], "Warnings")
        found.append(
            {"level": "page" if is_page else "warn", "summary": f"{topic}: {in_words(days)}"}
            | {"explanation": list(dict.fromkeys(filter(None, said))), "runbook": entry}
        )
    return sorted(found, key=lambda each: each["level"] != "page")
