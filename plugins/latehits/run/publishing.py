"""One step that readers see whole: tables swapped with their facts, and the way back."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from latehits.dates import as_ranges, days_in
from latehits.facts import Arrival, Check, Load, Publication, Record
from latehits.pipeline import Pipeline
from latehits.plan.graph import Place
from latehits.plan.state import State
from latehits.plan.targets import WHOLE, Made, TargetChanges, months_of
from latehits.warehouses.base import Swap

# The facts that describe published rows, and so go back with them. Targets are kept apart.
_UNDONE_WITH_ROWS: dict[str, type[Record]] = {kind.table: kind for kind in (Load, Check, Arrival)}


def kept_prefix(pipeline: str) -> str:
    return f"ops_kept_{pipeline}_"


def next_number(state: State) -> int:
    return state.publications[-1].number + 1 if state.publications else 1


def can_be_undone(record: Publication, keep_days: int) -> bool:
    age = datetime.now(UTC) - record.published_at
    return bool(record.tables) and not record.is_undone and age < timedelta(days=keep_days)


class Publishing:
    """The batches of one run add to one `Publication`, and are undone together."""

    def __init__(self, pipeline: Pipeline, state: State, run_id: str, **own: Any) -> None:
        self.pipeline, self.state, self.swaps = pipeline, state, list[Swap]()
        # Until an erasure is finished, the rows that are replaced may hold its ids.
        self.keep_days = 0 if state.erasures else pipeline.settings.undo_days
        number = next_number(state)
        record = Publication(
            run_id=run_id, first_number=number, number=number, published_at=datetime.now(UTC), **own
        )
        if earlier := state.facts.stored(record):
            goes_on = can_be_undone(earlier, self.keep_days)
            record = (
                replace(earlier, number=number) if goes_on else replace(record, held=earlier.held)
            )
        self.record, self.tables = record, dict(record.tables)
        # A kept table shows one moment, so it serves only until another run publishes.
        is_unbroken = earlier and earlier.number == number - 1
        self._since = record.before.get("since", number) if is_unbroken else number

    def swap(self, name: str, swap: Swap) -> None:
        """Adds it, and keeps what it replaces unless the run has replaced that before."""
        state, warehouse = self.state, self.pipeline.warehouse
        is_most = 2 * len(state.with_data(swap.dates)) > len(state.days_with_data)
        swap = replace(swap, is_most=is_most or not swap.date_column)
        entries = list(self.tables.get(name, {}).get("kept", ()))
        fresh = set(swap.dates).difference(*(days_in(each["dates"]) for each in entries))
        if self.keep_days and (fresh or not entries):
            if entries and entries[-1].get("since") == self._since:
                entry = entries.pop()
            else:
                kept = f"{kept_prefix(self.pipeline.name)}{self._since}_{name}"
                is_beside = is_most and not swap.view_sql
                schema = warehouse.schema_beside(swap.table) if is_beside else warehouse.work_schema
                place = [schema, kept] if swap.table in state.stored else None
                entry = {"in": place, "since": self._since, "dates": []}
            entries.append(entry | {"dates": as_ranges(days_in(entry["dates"]) | fresh)})
            swap = replace(swap, keep_in=entry["in"] and Place(*entry["in"]), keep_dates=fresh)
            self.tables[name] = {"table": list(swap.table), "date_column": swap.date_column}
            self.tables[name] |= {"is_query": bool(swap.view_sql), "kept": entries}
        self.swaps.append(swap)

    def commit(
        self,
        written: Collection[Record],
        deleted: Collection[Record] = (),
        targets: TargetChanges | None = None,
    ) -> State:
        """Raises `Overtaken` if another run has published since the state was read."""
        state, targets = self.state, targets or {}
        record = replace(self.record, tables=self.tables)
        if self.tables:
            record = replace(record, before=self._before(written, deleted, targets))
        others = (each for each in state.after(written).publications if each.key != record.key)
        expired = [e for e in others if not can_be_undone(e, self.keep_days)]
        return self.pipeline.ledger.record(
            state,
            [
                *written,
                *(replace(each, tables={}, before={}) for each in expired if each.held),
                *months_of(state.recorded, targets),
                record,
            ],
            [*deleted, *(each for each in expired if not each.held)],
            self.swaps,
            self.keep_days,
        )

    def _swapped(self, name: str) -> set[date]:
        own = self.tables.get(name)
        return {
            day
            for s in self.swaps
            if own and list(s.table) == own["table"]
            for day in (s.dates if s.date_column else [WHOLE])
        }

    def _before(
        self, written: Collection[Record], deleted: Collection[Record], targets: TargetChanges
    ) -> dict[str, Any]:
        """What the run noted first is what stood before it."""
        state, known = self.state, self.record.before
        before = {name: dict(own) for name, own in known.get("targets", {}).items()}
        unmarked = {name: dict(own) for name, own in known.get("unmarked", {}).items()}
        for name, own in targets.items():
            swapped = self._swapped(name)
            for day, target in own.items():
                stood = state.targets.get(name, {}).get(day)
                image = " ".join(stood or ())
                if stood and stood.owed_to:  # Perhaps by this very run, which an undo takes back.
                    image = unmarked.get(name, {}).get(str(day), image)
                if target and target.owed_to and day not in swapped:
                    unmarked.setdefault(name, {})[str(day)] = image
                else:
                    before.setdefault(name, {}).setdefault(str(day), image)

        # Staging's date goes back whole, with the loads of every source.
        beside = [each for each in state.loads if each.day in targets.get(each.reader, ())]
        noted = {(type(row), row.key) for row, _ in rows_before(self.record)}
        rows = {
            (type(each), each.key): _image(state.facts.stored(each), each)
            for each in [*written, *deleted, *beside]
            if each.table in _UNDONE_WITH_ROWS and (type(each), each.key) not in noted
        }
        loaded = {source: dict(days) for source, days in known.get("loaded", {}).items()}
        for each in (each for each in written if isinstance(each, Load)):
            if not (old := state.facts.stored(each)) or old.fingerprint != each.fingerprint:
                loaded.setdefault(each.source_id, {})[str(each.day)] = each.fingerprint
        images = [*known.get("rows", ()), *rows.values()]
        return {
            "since": self._since,
            "targets": before,
            "unmarked": unmarked,
            "rows": images,
            "loaded": loaded,
        }


def no_longer_kept(pipeline: Pipeline, state: State, present: Iterable[Place]) -> list[Place]:
    live = (each for each in state.publications if can_be_undone(each, pipeline.settings.undo_days))
    kept = {place for each in live for place in kept_places(each)}
    return [p for p in present if p.name.startswith(kept_prefix(pipeline.name)) and p not in kept]


def kept_places(record: Publication) -> set[Place]:
    return {Place(*e["in"]) for table in record.tables.values() for e in table["kept"] if e["in"]}


def dates_in(table: Mapping[str, Any]) -> set[date]:
    """Of one of a publication's `tables`."""
    return {day for each in table["kept"] for day in days_in(each["dates"])}


def targets_before(record: Publication) -> dict[str, dict[date, Made | None]]:
    return {
        name: {date.fromisoformat(d): Made(*m.split(" ")) if m else None for d, m in own.items()}
        for name, own in record.before.get("targets", {}).items()
    }


def rows_before(record: Publication) -> Iterator[tuple[Record, bool]]:
    """Each with whether it existed. If not, only its key counts."""
    for image in record.before.get("rows", ()):
        yield _as_json(image["table"]).validate_python(image["fields"]), image["existed"]


def _image(stood: Record | None, now: Record) -> dict[str, Any]:
    fields = _as_json(now.table).dump_python(stood or now, mode="json")
    return {"table": now.table, "existed": stood is not None, "fields": fields}


@cache
def _as_json(table: str) -> TypeAdapter[Record]:
    return TypeAdapter(_UNDONE_WITH_ROWS[table])
