"""Lists the ids and marks their days in one step. The run then builds those days, and closes."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Self

from latehits.dates import DateRange
from latehits.errors import BadInput, LatehitsError, suggestion
from latehits.facts import ERASURE, Erased
from latehits.ledger.store import table_of
from latehits.pipeline import Pipeline
from latehits.plan.batches import Batch
from latehits.plan.request import Request
from latehits.plan.state import State
from latehits.plan.targets import owed
from latehits.run.erase.ids import Id
from latehits.run.erase.search import Staged
from latehits.run.erase.sweep import drop_copies, sweep, unreached
from latehits.run.outcome import RunFailed
from latehits.run.publishing import Publishing
from latehits.run.run import Run
from latehits.warehouses.base import Row

ERASE = Request(kind="erase")


def share_of(pipeline: Pipeline, ids: Collection[Id]) -> set[Id]:
    """Those of the kinds that the pipeline has, unless they name a property that is another's."""
    kinds = {kind for model in pipeline.graph.models.values() for kind in model.erasure}
    has_properties = any(each.format for each in pipeline.properties)
    return {
        each if has_properties else each._replace(property_id="")
        for each in ids
        if ("device" if each.kind == "device" else "user") in kinds
        if has_properties or each.property_id in (None, "", pipeline.properties[0].id)
    }


@dataclass(frozen=True)
class Erasure:
    """Carry it out in the turn in which it was made."""

    run: Run
    state: State
    # Those given, each with its property settled, and the devices that the users were seen on.
    ids: set[Id]
    # Those of them that the list lacks.
    unlisted: set[Id]
    given: int
    unmatched: int
    rows: int
    days: Mapping[str, set[date]]

    @classmethod
    def of(cls, run: Run, given: Collection[Id], state: State) -> Self:
        """Two reads of staging's id columns, however many ids there are."""
        for model in state.graph.models.values():
            if model.erasure and state.targets[model.name] and not state.has_table(model):
                raise BadInput(
                    f"{model.name} has been dropped, so the days of these ids cannot be found."
                    " Run the command that `latehits status` gives, and then erase."
                )
        listed = {Id(*each.key) for each in run.pipeline.ledger.read(Erased)}
        known = {each.id for each in state.events} | {each.property_id for each in state.loads}
        for name in {each.property_id for each in {*given} - listed if each.property_id} - known:
            raise BadInput(f"There is no property {name[:70]!r}. {suggestion(name, known)}")
        staged = Staged(run.pipeline.warehouse, state)
        holders = staged.holders([e._replace(property_id=e.property_id or "") for e in given])
        settled = dict(_settled(given, holders, listed, known))
        ids = set(settled) | {
            Id("anonymous", row["device_id"], row["property_id"])
            for row in holders
            if row["device_id"]
            if any(Id("user", row["user_id"], of) in settled for of in ("", row["property_id"]))
        }
        unlisted = {each for each in ids - listed if each._replace(property_id="") not in listed}
        unmatched = sum(not is_found for is_found in settled.values())
        found = staged.days(ids) if holders else (0, {})
        return cls(run, state, ids, unlisted, len(settled), unmatched, *found)

    @property
    def is_done(self) -> bool:
        """Whether an earlier erasure has left nothing to do."""
        return not (self.unlisted or self.days or self.state.erasures)

    def describe(self) -> list[str]:
        name = self.run.pipeline.name
        if self.is_done:
            return [f"{name}: these ids are erased already."]
        users = sum(each.kind == "user" for each in self.ids)
        lines = [
            f"{name}: erasing {users:,} user(s) and {len(self.ids) - users:,} device(s),"
            " those of the users included."
        ]
        if len(self.state.events) > 1:
            owners = {each.property_id or "every property" for each in self.ids}
            lines.append(f"  In: {', '.join(sorted(owners))}.")
        if dates := {day for each in self.days.values() for day in each}:
            lines.append(
                f"  They have up to {self.rows:,} staged row(s) on {len(dates):,} day(s)"
                f" within {DateRange.spanning(dates)}. All that those days reach is rebuilt."
            )
        if self.state.erasures:
            lines.append("  An earlier erasure is unfinished, and is finished too.")
        if self.unmatched:
            lines.append(
                f"  {self.unmatched:,} of the {self.given:,} id(s) given are in no staged row:"
                " misspelled, not loaded or erased before. They stay out of later loads."
            )
        if others := [place.name for place in unreached(self.state)]:
            lines.append(f"  Their rows are also deleted from: {', '.join(others)}.")
        return [
            *lines,
            "  Stored test failures go too, and no earlier run can be undone afterwards.",
        ]

    def carry_out(self) -> None:
        run, state = self.run, self.state
        if self.is_done:  # An earlier release left the rows in removed tables and in free space.
            sweep(run.pipeline, state)
            return
        if self.unlisted or self.days:
            state = self._record()
        # A table that a failure has held back may have rows that staging no longer has.
        if state.behind_on:
            run.build(Batch(ERASE, set(state.behind_on)))
        cause = ""
        try:
            if not run.close().erasures:
                return
        except RunFailed as failure:
            cause = f"{failure.errors}\n"
        raise LatehitsError(
            f"{cause}Tables of {run.pipeline.name} still hold the ids. After a fix, or with a"
            " blocking test lowered in test_levels, run the same command again."
        )

    def _record(self) -> State:
        pipeline, state = self.run.pipeline, self.state
        pipeline.warehouse.prepare(table_of(Erased))
        # First, so that a kill cannot leave them behind an erasure that looks finished.
        drop_copies(pipeline, state)
        dates = [day for each in self.days.values() for day in each] or [datetime.now(UTC).date()]
        attempt = self.run.caller.attempt(
            ERASE,
            DateRange.spanning(dates),
            request=ERASURE,
            status="failed",
            error="The erasure is NOT finished.",
        )
        marks = {
            name: {day: owed(state.targets[name].get(day), state.home(day)) for day in days}
            for name, days in self.days.items()
        }
        run_id, now = attempt.run_id, attempt.started_at
        listed = [
            Erased(kind=kind, id=value, property_id=owner or "", run_id=run_id, erased_at=now)
            for kind, value, owner in self.unlisted
        ]
        publishing = Publishing(pipeline, state, run_id)
        publishing.keep_days = 0  # Which also ends every earlier run's claim to an undo.
        return publishing.commit([*listed, attempt], targets=marks)


def _settled(
    given: Collection[Id], holders: list[Row], listed: set[Id], properties: Collection[str]
) -> Iterator[tuple[Id, bool]]:
    """Each with its property, and whether a row has it. One that is nowhere may come anywhere."""
    staged, erased = (defaultdict[tuple[bool, str], set[str]](set) for _ in range(2))
    for row in holders:
        staged[True, row["user_id"]].add(row["property_id"])
        staged[False, row["device_id"]].add(row["property_id"])
    # The same command, run again, must not move on to another property's person.
    for each in listed:
        erased[each.kind == "user", each.value].add(each.property_id or "")
    for each in given:
        key, owner = (each.kind == "user", each.value), each.property_id
        if owner is None:
            owners = {""} if each._replace(property_id="") in listed else staged[key] | erased[key]
            if len(owners - {""}) > 1:
                raise BadInput(
                    f"An id is in several properties, {' and '.join(sorted(owners - {''}))}, and"
                    " may stand for different people. Nothing was erased. Add --property ID, or"
                    " --all-properties."
                )
            owner = max(owners or (properties if len(properties) == 1 else [""]))
        yield each._replace(property_id=owner), owner in staged[key] if owner else bool(staged[key])
