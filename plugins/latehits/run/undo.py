"""Undo: a publication like any other, of the rows and the facts that a run replaced.

Dates that a later run has written since go back too, and are then built again.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any, Self

from latehits.dates import DateRange, as_ranges, days_in, in_words
from latehits.errors import BadInput
from latehits.facts import ERASURE, Load, Publication, Record
from latehits.plan.batches import Batch
from latehits.plan.graph import Place
from latehits.plan.request import Request
from latehits.plan.state import State
from latehits.plan.targets import WHOLE, Made, owed
from latehits.run.publishing import (
    Publishing,
    can_be_undone,
    dates_in,
    kept_places,
    rows_before,
    targets_before,
)
from latehits.run.run import Run
from latehits.text_table import aligned
from latehits.warehouses.base import Swap, on_dates

UNDO = Request(kind="undo")


@dataclass(frozen=True)
class Undo:
    """Make it, and carry it out, in one turn of the run."""

    run: Run
    state: State
    record: Publication

    @classmethod
    def of(cls, run: Run, run_id: str | None) -> Self:
        """Of that run, or else of the latest. Raises `BadInput` if it cannot be undone."""
        state = run.state()
        undo = cls(run, state, _find(state, run_id or _latest(run, state)))
        if reason := next(undo._obstacles(), None):
            raise BadInput(f"The run {undo.record.run_id} cannot be undone: {reason}")
        return undo

    def describe(self) -> list[str]:
        record, rows = self.record, self._row_counts()
        tables = []
        for name in dict.fromkeys(name for name, _ in self._swaps):
            own = [swap for each, swap in self._swaps if each == name]
            dates = in_words(self.state.with_data(day for swap in own for day in swap.dates))
            what = "its former query" if own[0].view_sql else dates if own[0].date_column else "all"
            action = "puts back" if any(swap.draft for swap in own) else "empties"
            count = f"{rows[name]:,} row(s)" if name in rows else ""
            tables.append([name, f"{action} {what}", count])
        lines = [f"The run {record.run_id} was published {record.published_at:%Y-%m-%d %H:%M} UTC."]
        lines += ["To undo it:", *aligned(tables, "  "), "The ledger goes back with them."]
        if later := [each.run_id for each in self._later]:
            lines.append(f"What {', '.join(later)} wrote on those dates since is then built again.")
        if held := {date.fromisoformat(day) for days in self._held.values() for day in days}:
            lines.append(
                f"No daily run will load the same shards of {in_words(held)} again unasked."
            )
        models = self.state.graph.models
        if any(
            target and name in models and target.definition not in ("", models[name].definition)
            for name, own in self._targets.items()
            for target in own.values()
        ):
            lines.append(
                "Those dates will be stale. New data is built with the SQL and settings of today,"
                " as far as it reaches, so put those back too before the next run."
            )
        return lines

    def carry_out(self) -> None:
        """Raises `RunFailed` if what it has to build again fails."""
        run, state, record = self.run, self.state, self.record
        publishing = Publishing(run.pipeline, state, run.caller.id, undoes=record.run_id)
        for name, swap in self._swaps:
            publishing.swap(name, swap)
        days = {day for each in state.attempts if each.run_id == record.run_id for day in each.days}
        attempt = run.caller.attempt(
            UNDO,
            DateRange.spanning(days or [record.published_at.date()]),
            reason=record.run_id,
            status="succeeded",
            # Whatever the run had left unfinished is no longer wanted.
            models="all",
            day_ranges=as_ranges(days),
            wrote={name: as_ranges(dates - {WHOLE}) for name, dates in self._restored.items()},
        )
        written, deleted = self._rows
        undone = replace(record, is_undone=True, held=self._held)
        after = publishing.commit([*written, attempt, undone], deleted, self._targets)
        run.pipeline.warehouse.drop(kept_places(record))
        models = state.graph.models
        if self._later or any(each.is_direct for each in models.values()):
            newer = after.days_to_build(models) - state.days_to_build(models)
            if days := newer | after.behind_on.keys():
                run.build_until_failure([Batch(Request(kind="healing"), days)])
        run.close()

    # What goes back

    @cached_property
    def _swaps(self) -> list[tuple[str, Swap]]:
        warehouse, swaps = self.run.pipeline.warehouse, []
        for name, table in self.record.tables.items():
            for each in table["kept"]:
                dates = days_in(each["dates"]) - self._left_alone.get(name, set())
                kept = Place(*each["in"]) if each["in"] else None
                swap = Swap(Place(*table["table"]), kept, table["date_column"], dates)
                if kept and self._present.get(kept):
                    swaps.append((name, replace(swap, view_sql=warehouse.view_query(kept))))
                elif not table.get("is_query") or kept in self._present:  # A view was a table.
                    swaps += [(name, swap)] * bool(dates or not swap.date_column)
        return swaps

    @cached_property
    def _restored(self) -> dict[str, set[date]]:
        restored: dict[str, set[date]] = {}
        for name, swap in self._swaps:
            restored.setdefault(name, set()).update(swap.dates if swap.date_column else [WHOLE])
        return restored

    @cached_property
    def _targets(self) -> dict[str, dict[date, Made | None]]:
        targets = {}
        for name, before in targets_before(self.record).items():
            model_name = name.partition("/")[0]
            model, dates = self.state.graph.models.get(model_name), self._restored.get(model_name)
            if dates is None:
                continue
            # Its targets go by the days that rows arrived on, and its table by their own dates.
            is_by_arrival = model and model.dates_listed_by and name == model_name
            own = {day: each for day, each in before.items() if is_by_arrival or day in dates}
            if model and name == model_name and not model.keeps_rows and model.shape != "view":
                for day in own.keys() & self._written_later(name, is_by_arrival):
                    own[day] = owed(own[day], self.state.home(day))
            targets[name] = own
        return targets

    @cached_property
    def _rows(self) -> tuple[list[Record], list[Record]]:
        """The other facts to write, and those to delete."""
        written: list[Record] = []
        deleted: list[Record] = [each for each in self.state.loads if self._goes_back(each)]
        for row, existed in rows_before(self.record):
            if not isinstance(row, Load) or self._goes_back(row):
                (written if existed else deleted).append(row)
            elif (
                existed
                and (now := self.state.facts.stored(row))
                and now.fingerprint == row.fingerprint
            ):
                written.append(
                    replace(now, source_rows=row.source_rows, loaded_rows=row.loaded_rows)
                )
        return written, deleted

    def _goes_back(self, load: Load) -> bool:
        return load.day in self._restored.get(load.reader, ())

    @property
    def _held(self) -> dict[str, Any]:
        loaded = self.record.before.get("loaded", {})
        return {
            each: self.record.held.get(each, {}) | loaded.get(each, {})
            for each in {*loaded, *self.record.held}
        }

    # What later runs have done

    @cached_property
    def _later(self) -> list[Publication]:
        """Those that have published since, but for a run and its undo, which cancel out."""
        attempts, own = self.state.attempts, self.record.run_id
        ended = max(each.started_at for each in attempts if each.run_id == own)
        earlier = {each.run_id for each in attempts if each.started_at < ended}
        has_built = {each.run_id for each in attempts if each.request != UNDO.name}
        return [
            each
            for each in self.state.publications
            if each.number > self.record.first_number and each.run_id != self.record.run_id
            if each.tables and not each.is_undone
            if each.run_id in has_built or each.undoes in earlier
        ]

    def _written_later(self, name: str, is_by_arrival: object) -> set[date]:
        tables = [(each, each.tables[name]) for each in self._later if name in each.tables]
        if is_by_arrival:
            return {day for each, _ in tables for day in targets_before(each).get(name, ())}
        return {day for _, table in tables for day in dates_in(table) or [WHOLE]}

    @cached_property
    def _left_alone(self) -> dict[str, set[date]]:
        """Of staging: the days on which a later run has loaded what this undo must not lose."""
        loaded = self.record.before.get("loaded", {})
        before = {
            r.key: r.fingerprint
            for r, was in rows_before(self.record)
            if was and isinstance(r, Load)
        }
        readable = {
            (t.id, d) for t in self.state.timelines for d in t.shards if t.readable_shard(d)
        }
        own, newer, precious = (set[tuple[str, date]]() for _ in range(3))
        for each in self.state.loads:
            if each.fingerprint == loaded.get(each.source_id, {}).get(str(each.day)):
                own.add((each.reader, each.day))
            elif each.fingerprint != before.get(each.key):
                is_readable = (each.source_id, each.day) in readable
                (newer if is_readable else precious).add((each.reader, each.day))
        days: dict[str, set[date]] = {}
        for reader, day in precious | newer - own:
            days.setdefault(reader, set()).add(day)
        return days

    # What is in the way

    @cached_property
    def _present(self) -> dict[Place, bool]:
        return self.run.pipeline.warehouse.tables({p.schema for p in kept_places(self.record)})

    def _obstacles(self) -> Iterator[str]:
        record, days = self.record, self.run.pipeline.settings.undo_days
        if all(model.is_direct for model in self.state.graph.models.values()):
            yield "a dbt project of your own writes in place, so no rows are kept."
        if record.is_undone or not can_be_undone(record, days):
            yield _why_nothing_is_kept(self.state, record.run_id) or (
                f"no rows are kept for it (undo_days is {days})."
            )
        for name, swap in self._swaps:
            if swap.table not in self.state.stored and not swap.view_sql:
                yield f"its table {name} has been dropped since."
            if swap.draft and swap.draft not in self._present:
                yield f"its kept rows, {'.'.join(swap.draft)}, are gone."

    def _row_counts(self) -> dict[str, int]:
        warehouse = self.run.pipeline.warehouse
        counts = [
            f"select {warehouse.literal(name)} as name, count(*) as kept"
            f" from {warehouse.quoted(swap.draft)}"
            f" where {on_dates(swap.date_column, swap.dates) if swap.date_column else 'true'}"
            for name, swap in self._swaps
            if swap.draft and not swap.view_sql
        ]
        rows = warehouse.query(" union all ".join(counts)) if counts else []
        return {r["name"]: sum(e["kept"] for e in rows if e["name"] == r["name"]) for r in rows}


def undone_by(run: Run) -> str | None:
    """The run that an earlier try of this one has undone."""
    return next((e.reason for e in run.attempts(run.state()) if e.request == UNDO.name), None)


def _latest(run: Run, state: State) -> str:
    """As of when it was asked for, so that a task which is run again keeps its choice."""
    for each in state.attempts:
        if each.request == UNDO.name and each.started_at > run.caller.as_of:
            return each.reason
    standing = [
        each
        for each in state.publications
        if not (each.is_undone or each.undoes) and each.published_at <= run.caller.as_of
        if any(attempt.run_id == each.run_id for attempt in state.attempts)
    ]
    if not standing:
        raise BadInput("There is no run to undo: none has published, or all are undone.")
    return next((each for each in reversed(standing) if each.tables), standing[-1]).run_id


def _find(state: State, given: str) -> Publication:
    # Airflow shows a run's id without the DAG's.
    ids = [e.run_id for e in state.attempts if given in (e.run_id, e.run_id.partition("/")[2])]
    if not ids:
        raise BadInput(f"There is no run {given[:200]!r}. `latehits status --json` lists the last.")
    for each in state.publications:
        if each.run_id == ids[-1]:
            return each
    reason = (
        _why_nothing_is_kept(state, ids[-1]) or "it published nothing, or its kept rows are gone."
    )
    raise BadInput(f"The run {ids[-1]} cannot be undone: {reason}")


def _why_nothing_is_kept(state: State, run_id: str) -> str | None:
    own = [each for each in state.attempts if each.run_id == run_id]
    if any(each.request == UNDO.name and each.reason == run_id for each in state.attempts):
        return "it has been undone already."
    if any(each.operation == "erase" for each in own):
        return "an erasure is for good, and so are the runs before it."
    for each in (each for each in reversed(state.attempts) if each.operation == "erase"):
        is_open = each.request == ERASURE and each.status != "succeeded"
        if is_open or own[0].started_at < (each.finished_at or each.started_at):
            return f"the erasure of {each.started_at:%Y-%m-%d %H:%M} UTC dropped its kept rows."
    return None
