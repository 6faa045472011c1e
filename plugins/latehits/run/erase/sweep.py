"""The end of an erasure, once its days are built: the places that no build reaches."""

from dataclasses import replace
from datetime import UTC, datetime

from latehits.errors import LatehitsError
from latehits.facts import Check, Erased, WrittenTable
from latehits.pipeline import Pipeline
from latehits.plan.graph import Place, place_in
from latehits.plan.state import State
from latehits.run.drafts import draft_prefix
from latehits.run.erase.ids import Id
from latehits.run.erase.search import Staged, as_lists, is_erased
from latehits.run.publishing import kept_prefix
from latehits.warehouses.base import on_dates

_USER_COLUMNS, _DEVICE_COLUMNS = ("user_id", "stitched_user_id"), ("user_pseudo_id", "device_id")


def finish_erasures(pipeline: Pipeline, state: State) -> State:
    """Raises if a table that latehits has written still holds an id."""
    is_owed = any(t.owed_to for name in state.graph.models for t in state.targets[name].values())
    if not state.erasures or is_owed:
        return state
    drop_copies(pipeline, state)
    sweep(pipeline, state)
    now = datetime.now(UTC)
    done = [replace(e, status="succeeded", error=None, finished_at=now) for e in state.erasures]
    return pipeline.ledger.record(state, done)


def sweep(pipeline: Pipeline, state: State) -> None:
    ids = [Id(*each.key) for each in pipeline.ledger.read(Erased)]
    named = [each for each in ids if each.kind != "anonymous"]
    holding = [*Staged(pipeline.warehouse, state).days(named)[1]]
    for place, rows in unreached(state).items():
        holding += [] if _erase_from(pipeline, place, rows, ids) else [".".join(place)]
    if holding:
        raise LatehitsError(
            f"The erasure is NOT finished: an erased id is still in {', '.join(holding)}."
            " Delete those rows or drop the table, and run the same command again."
        )
    pipeline.warehouse.scrub()


def unreached(state: State) -> dict[Place, str]:
    """Where no build is sure to remove a row: each table, and a condition on those rows."""
    found = dict.fromkeys(state.orphans, "true")
    for name, model in state.graph.models.items():
        if model.shape == "view" or not state.has_table(model):
            continue
        if model.is_direct:  # A merge deletes nothing.
            found[model.place] = "true"
        elif model.is_custom and model.shape == "dated" and state.stale[name]:
            # They may have been built with a longer reach than today's.
            found[model.place] = on_dates(str(model.date_column), state.stale[name])
    return found


def follow_renames(pipeline: Pipeline, state: State) -> None:
    """A property that has the shards of one that is no longer listed has its erased ids too."""
    former = {(e.day, e.fingerprint): e.property_id for e in state.leftovers if not e.feed}
    renamed = {
        (former[day, fingerprint], each.property.id)
        for each in (state.events if former else ())
        for day, shard in each.shards.items()
        for fingerprint in (shard.fingerprint, *shard.former_fingerprints)
        if (day, fingerprint) in former
    }
    listed = set(pipeline.ledger.read(Erased) if renamed else ())
    moved = {replace(e, property_id=n) for o, n in renamed for e in listed if e.property_id == o}
    pipeline.ledger.write(moved - listed)


def drop_copies(pipeline: Pipeline, state: State) -> None:
    """Drafts, the rows kept for undo, and the failing rows of tests, removed ones included."""
    stored_in = {each.stored_in for each in state.graph.tests.values()}
    stored_in |= {each.stored_in for each in state.facts.of(Check)}
    failures = [place_in(each) for each in stored_in if each]
    schemas = {pipeline.warehouse.work_schema, *(m.schema for m in state.graph.models.values())}
    schemas |= {each.table_schema for each in state.facts.of(WrittenTable)}
    prefixes = draft_prefix(pipeline.name), kept_prefix(pipeline.name)
    names = {each.name for each in failures}
    present = pipeline.warehouse.tables(schemas | {each.schema for each in failures})
    pipeline.warehouse.drop([p for p in present if p.name.startswith(prefixes) or p.name in names])


def _erase_from(pipeline: Pipeline, place: Place, rows: str, ids: list[Id]) -> bool:
    """Whether the table is clean afterwards. Without the usual columns, any cell may be an id."""
    warehouse, lists = pipeline.warehouse, as_lists(ids)
    if warehouse.tables([place.schema])[place]:  # A view has no rows of its own.
        return True
    columns = warehouse.columns(place)
    users, devices = ([c for c in own if c in columns] for own in (_USER_COLUMNS, _DEVICE_COLUMNS))
    owner = "property_id" if "property_id" in columns else None
    if users or devices:
        warehouse.delete(place, f"{rows} and {is_erased(users, devices, owner)}", lists)
    kinds = {"user": not users, "device": not devices, "anonymous": not (users or devices)}
    sought = [each._replace(kind="user") for each in ids if kinds[each.kind]]
    return not sought or not warehouse.query(
        f"select 1 as found from {warehouse.quoted(place)} as stored,"
        f" {warehouse.values_in('stored')}"
        f" where {rows} and {is_erased(['cell'], [], owner)} limit 1",
        as_lists(sought),
    )
