"""The state of each source and each model on each date, with the reason and the run behind it."""

from collections.abc import Iterator, Sequence
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from latehits.dates import days_in
from latehits.plan.graph import Model
from latehits.plan.state import DayState, State
from latehits.plan.targets import WHOLE
from latehits.report.calendar import LOOKS
from latehits.timeline import Timeline


class CellState(StrEnum):
    """The gravest last."""

    EMPTY = "empty"
    UP_TO_DATE = "up to date"
    PROVISIONAL = "provisional"
    MISSING = "missing"
    STALE = "stale"
    OUTSTANDING = "outstanding"
    FAILED = "failed"


class Cell(NamedTuple):
    state: CellState
    why: str
    # The run that last wrote it or, if it has failed, the one that failed.
    run_id: str = ""


_OF_DAY = {
    DayState.FINAL: CellState.UP_TO_DATE,
    DayState.PROVISIONAL: CellState.PROVISIONAL,
    DayState.EMPTY: CellState.EMPTY,
    DayState.MISSING: CellState.MISSING,
    DayState.STALE: CellState.STALE,
    DayState.UNREADABLE: CellState.FAILED,
}
_GRAVITY = {state: number for number, state in enumerate(CellState)}


def rows_of(state: State, days: Sequence[date]) -> Iterator[tuple[str, list[Cell]]]:
    """Each property, and then each model in the order of building."""
    for each in state.events:
        yield each.id, [_of_source(state, each, day) for day in days]
    writers: dict[str, dict[date, str]] = {name: {} for name in state.graph.models}
    for attempt in state.attempts:
        for name in attempt.wrote.keys() & writers.keys():
            dates = days_in(attempt.wrote[name]) or [WHOLE]
            writers[name].update(dict.fromkeys(dates, attempt.run_id))
    settled = {day: _settled(state.events, day) for day in days}
    for name, model in state.graph.models.items():
        if model.shape != "seed":
            troubles, own = _troubles(state, model), writers[name]
            cells = [
                cell._replace(run_id=cell.run_id or own.get(day) or own.get(WHOLE, ""))
                for day in days
                for cell in [troubles.get(day) or troubles.get(WHOLE) or settled[day]]
            ]
            yield name, cells


def _of_source(state: State, of: Timeline, day: date) -> Cell:
    now = state.day_state(of, day) if of.days and day >= of.days[0] else DayState.EMPTY
    if (left := state.unfinished.get(day)) and left.failed and day not in of.faults:
        return Cell(CellState.FAILED, str(left.failed[-1].error), left.failed[-1].run_id)
    expired = " It has expired from the source, and its rows stay." * (day in of.expired)
    why = of.faults.get(day) or f"{now.capitalize()}: {LOOKS[now].meaning}.{expired}"
    return Cell(_OF_DAY.get(now, CellState.OUTSTANDING), why)


def _settled(events: Sequence[Timeline], day: date) -> Cell:
    """For a model with nothing to build."""
    cells = [Cell(CellState.EMPTY, "No data came, and none is awaited.")]
    for each in events:
        if day in each.loads and day < each.lookback.start:
            cells.append(Cell(CellState.UP_TO_DATE, "It is built from today's inputs and SQL."))
        elif day in each.loads:
            cells.append(Cell(CellState.PROVISIONAL, "It is built, and late data may change it."))
        elif each.property.covers(day) and not each.is_closed(day):
            cells.append(Cell(CellState.MISSING, f"The data of {each.id} has not arrived."))
    return max(cells, key=lambda cell: _GRAVITY[cell.state])


def _troubles(state: State, model: Model) -> dict[date, Cell]:
    """A graver cause overwrites a lesser one."""
    targets, found = state.targets[model.name], {}
    for day in state.stale[model.name]:
        why = "was built with other SQL or settings" if day in targets else "has never been built"
        found[day] = Cell(CellState.STALE, f"It {why}. No run builds it unasked.")
    for day in state.outstanding[model.name]:
        found[day] = Cell(CellState.OUTSTANDING, "Its inputs have changed, or its table is gone.")
    upstream = state.graph.upstream([model.name])
    readers = (each for each in state.graph.staging if each.name in upstream)
    sources = [source for each in readers for source in state.staged_by(each)]
    for each in sources:
        for day in each.newer:
            why = "was undone" if each.is_held(day) else "has yet to come"
            found[day] = Cell(CellState.OUTSTANDING, f"The loading of {each.id}'s data {why}.")
    for day, left in state.unfinished.items():
        if model.name in left.models and left.failed:
            found[day] = Cell(CellState.FAILED, str(left.failed[-1].error), left.failed[-1].run_id)
        elif model.name in left.models:
            found[day] = Cell(CellState.OUTSTANDING, "Its build is running, or was stopped.")
    for each in sources:
        found |= {day: Cell(CellState.FAILED, fault) for day, fault in each.faults.items()}
    return found
