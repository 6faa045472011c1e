"""`ops_ledger`: each day's state as a table, for people's own queries."""

from datetime import date

from latehits.facts import Attempt, DayRow, Load
from latehits.plan.state import DayState, State
from latehits.plan.targets import WHOLE
from latehits.timeline import Timeline


def day_rows(state: State) -> tuple[list[DayRow], list[DayRow]]:
    """The rows to write, and those to delete."""
    stored = {each.key: each for each in state.facts.of(DayRow)}
    last = {day: each for each in state.attempts for day in each.days}
    rows = [
        _row(state, each, day, last.get(day), stored.get((each.property.id, day)))
        for each in state.events
        for day in {*each.loads, *last}
        if each.property.covers(day)
    ]
    wanted = {each.key for each in rows} | {(e.property_id, e.day) for e in state.leftovers}
    changed = [each for each in rows if stored.get(each.key) != each]
    return changed, [each for key, each in stored.items() if key not in wanted]


def _row(
    state: State, of: Timeline, day: date, last: Attempt | None, before: DayRow | None
) -> DayRow:
    load, left, now = of.loads.get(day), state.unfinished.get(day), state.day_state(of, day)
    pending = state.behind_on.get(day, set()) | (left.models if left else set())
    failed = left.failed if left else []
    is_settled = not (pending or day in of.newer or now == DayState.MISSING)
    author = last or before
    return DayRow(
        property_id=of.property.id,
        day=day,
        status=("erasing" if state.erasures else "unfinished") if pending else "built",
        pending_models=sorted(pending),
        # A run for an old date cannot tell whether later days have left the lookback.
        is_final=is_settled and (day < of.lookback.start or bool(before and before.is_final)),
        shard_kind=load.kind if load else None,
        fingerprint=load.fingerprint if load else None,
        source_rows=load.source_rows if load else None,
        loaded_rows=load.loaded_rows if load else None,
        operation=author.operation if author else "",
        run_id=author.run_id if author else "",
        model_hashes=_definitions(state, load) if load else {},
        failure_causes={f["model"]: f["cause"] for each in failed for f in each.failures},
        failed_runs=left.failed_runs if left else 0,
        failed_run_id=failed[-1].run_id if failed else None,
    )


def _definitions(state: State, load: Load) -> dict[str, str]:
    found = {
        name: target.definition
        for name, model in state.graph.models.items()
        if model.shape in ("dated", "seed") and not model.keeps_rows
        if (target := state.targets[name].get(load.day if model.shape == "dated" else WHOLE))
        if target.definition
    }
    return found | {load.reader: load.definition}
