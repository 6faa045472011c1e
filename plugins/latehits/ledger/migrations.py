"""Opens a ledger of format 1 or 2, whose account of the days was `ops_ledger` itself.

It is read as format 3 at once, and stored so by the first run that holds the lease.
"""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from datetime import date
from typing import Any

from latehits.dates import as_ranges
from latehits.facts import (
    ERASURE,
    LOST,
    Arrival,
    Attempt,
    Check,
    DayRow,
    Load,
    Publication,
    Record,
    WrittenTable,
)
from latehits.plan.graph import Model, Place, is_model
from latehits.plan.state import State
from latehits.plan.targets import Made, Versions, months_of, owed

_EARLIER = "earlier"


def upgrade(state: State) -> list[Record]:
    """The facts that format 3 has in addition. None if the ledger is of that format."""
    days = state.facts.of(DayRow)
    if state.facts.of(Load) or not any(each.fingerprint for each in days):
        return []
    facts: list[Record] = [_load(state, each) for each in days if each.fingerprint]
    if not state.recorded:
        facts += months_of({}, _targets_of_format_1(state.after(facts), days))
    facts += _feed_loads(state.after(facts))
    state = state.after(facts)
    facts += [*_written_tables(state, days), *_marks(state, days), *_unfinished(state, days)]
    return facts + [_publication(state, each) for each in state.publications]


def _load(state: State, row: DayRow) -> Load:
    """The day of a property that is no longer listed belongs to the reader that loaded it."""
    formats = [t.property.format for t in state.listing if t.property.id == row.property_id]
    readers = [state.graph.models[name] for name in state.graph.readers]
    known = [each for each in readers if each.name in row.model_hashes]
    own = [each for each in known if formats and each.stages(formats[0])]
    gone = [name for name in row.model_hashes if name.endswith(("__arrivals", "_ga4__events"))]
    name = next(iter([*(each.name for each in own or known), *gone]), readers[0].name)
    return Load(
        property_id=row.property_id,
        day=row.day,
        kind=row.shard_kind or "daily",
        fingerprint=str(row.fingerprint),
        reader=name,
        definition=row.model_hashes.get(name, _EARLIER),
        source_rows=row.source_rows,
        loaded_rows=row.loaded_rows,
    )


def _targets_of_format_1(state: State, days: list[DayRow]) -> dict[str, dict[date, Made]]:
    """It kept no targets. Each table is taken to be in step with its parents."""
    hashes: dict[date, dict[str, str]] = {}
    for row in days:
        known = hashes.setdefault(row.day, {})
        for name, definition in row.model_hashes.items():
            model = state.graph.models.get(name)
            # Where properties disagree, the day is stale.
            if name not in known or (model and definition != model.definition):
                known[name] = definition
    targets = {name: dict(each) for name, each in state.targets.items() if not is_model(name)}
    versions = Versions(state.graph, targets)
    for name, model in state.graph.models.items():
        was_built = state.has_table(model) or any(name in each for each in hashes.values())
        targets[name] = {}
        for day in state.domains[name] if was_built else ():
            built_with = _definition(model, hashes.get(state.home(day), {}))
            if built_with and (target := versions.made(model, day, built_with)):
                targets[name][day] = target
    return {name: each for name, each in targets.items() if is_model(name)}


def _definition(model: Model, hashes: Mapping[str, str]) -> str | None:
    # Every run rebuilt the whole tables and the views, and kept no hash of them.
    if model.shape == "view" and not model.is_direct:  # Or its query would never be replaced.
        return _EARLIER
    known = hashes.get(model.name, None if model.shape in ("dated", "seed") else model.definition)
    return model.definition if known and known == model.former_definition else known


def _feed_loads(state: State) -> Iterator[Load]:
    """Feeds had no loads. What is staged counts as stale, so that no run pays for it unasked."""
    for reader in (each for each in state.graph.staging if each.feed):
        sources = state.staged_by(reader)
        # A day that no source has any more is kept, under each property's first.
        firsts = {each.property.id: each for each in reversed(sources)}.values()
        for day in state.targets[reader.name]:
            for source in [each for each in sources if day in each.shards] or firsts:
                shard = source.shards.get(day)
                is_expired = not (shard or source.undated_faults)
                yield Load(
                    property_id=source.property.id,
                    feed=source.feed,
                    day=day,
                    kind=shard.kind if shard else "daily",
                    fingerprint=shard.fingerprint if shard else _EARLIER,
                    parts=dict(shard.parts) if shard else {},
                    reader=reader.name,
                    definition=reader.definition if is_expired else _EARLIER,
                )


def _written_tables(state: State, days: list[DayRow]) -> Iterator[WrittenTable]:
    names = {*state.recorded, *(name for each in days for name in each.model_hashes)}
    places = {place: place.name for place in state.stored if place.name in names}
    places |= {m.place: name for name, m in state.graph.models.items() if name in names}
    for each in state.publications:
        places |= {Place(*table["table"]): name for name, table in each.tables.items()}
    for place, name in places.items():
        grants = state.graph.models[name].grants if name in state.graph.models else {}
        yield WrittenTable(
            table_schema=place.schema, table_name=place.name, model=name, grants=grants
        )


def _marks(state: State, days: list[DayRow]) -> list[Record]:
    """A lost target has no definition now, and staging that an erasure awaits is owed."""
    changes = {
        name: {
            day: each._replace(definition="") for day, each in own.items() if each.inputs == LOST
        }
        for name, own in state.recorded.items()
    }
    for row in (each for each in days if each.status == "erasing"):
        for name in row.pending_models:
            if name in state.graph.models and state.graph.models[name].erasure:
                target = state.recorded.get(name, {}).get(row.day)
                changes.setdefault(name, {})[row.day] = owed(target, row.day)
    return list(months_of(state.recorded, changes))


def _unfinished(state: State, days: list[DayRow]) -> Iterator[Attempt]:
    """Each pending day goes to the last attempt at it."""
    by_attempt: dict[str, list[DayRow]] = {}
    for row in (each for each in days if each.pending_models):
        over = [each for each in state.attempts if row.day in each.dates] or state.attempts
        by_attempt.setdefault(over[-1].batch_id if over else "", []).append(row)
    for each in state.attempts:
        if rows := by_attempt.get(each.batch_id):
            causes = {model: cause for row in rows for model, cause in row.failure_causes.items()}
            yield replace(
                each,
                day_ranges=as_ranges(row.day for row in rows),
                unbuilt=sorted({name for row in rows for name in row.pending_models}),
                failures=[
                    {"model": model, "node": model, "message": each.error or "", "cause": cause}
                    for model, cause in causes.items()
                ],
            )
    if state.attempts and any(each.status == "erasing" for each in days):
        first = state.attempts[-1]
        yield replace(first, batch_id=ERASURE, operation="erase", request=ERASURE, status="failed")


def _publication(state: State, old: Publication) -> Publication:
    tables = {
        name: {
            "table": each["table"],
            "date_column": each["date_column"],
            "kept": [{"in": each["kept"], "dates": each["dates"]}],
        }
        for name, each in old.tables.items()
        if not each["is_view"]  # Their former queries were not kept.
    }
    rows = []
    loaded: dict[str, dict[str, str]] = {}
    now = {(each.property_id, each.day): each for each in state.loads if not each.feed}
    for key, image in old.before.get("rows", {}).items():
        table, fields = key.partition("/")[0], image["fields"]
        if table in (Check.table, Arrival.table):
            rows.append({"table": table, "existed": image["existed"], "fields": fields})
            continue
        row = DayRow(**fields | {"day": date.fromisoformat(fields["day"])})
        was = row.fingerprint if image["existed"] else None
        if was:
            rows.append({"table": Load.table, "existed": True, "fields": _plain(_load(state, row))})
        if (load := now.get((row.property_id, row.day))) and load.fingerprint != was:
            loaded.setdefault(row.property_id, {})[str(row.day)] = load.fingerprint
    targets = old.before.get("targets", {})
    for load in (each for each in state.loads if each.feed):
        if (stood := targets.get(load.reader, {}).get(str(load.day))) is not None:
            rows.append({"table": Load.table, "existed": bool(stood), "fields": _plain(load)})
            if not stood:
                loaded.setdefault(load.source_id, {})[str(load.day)] = load.fingerprint
    before = {"targets": targets, "rows": rows, "loaded": loaded}
    return replace(old, tables=tables, before=before if tables else {})


def _plain(load: Load) -> dict[str, Any]:
    return asdict(load) | {"day": str(load.day)}
