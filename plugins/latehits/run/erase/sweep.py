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

_USER_COLUMNS, _DEVICE_COLUMNS = ("user_id", "stitched_user_id"), ("user_pseudo_id", "device_id")


def finish_erasures(pipeline: Pipeline, state: State) -> State:
    """Raises if a table that latehits has written still holds an id."""
    is_owed = any(t.owed_to for name in state.graph.models for t in state.targets[name].values())
    if not state.erasures or is_owed:
        return state
    warehouse = pipeline.warehouse
    ids = [Id(each.kind, each.id, each.property_id) for each in pipeline.ledger.read(Erased)]
    named = [each for each in ids if each.kind != "anonymous"]
    drop_copies(pipeline, state)
    holding = [*Staged(warehouse, state).days(named)[1]]
    holding += [".".join(each) for each in unreached(state) if not _erase_from(pipeline, each, ids)]
    if holding:
        raise LatehitsError(
            f"The erasure is NOT finished: an erased id is still in {', '.join(holding)}."
            " Delete those rows or drop the table, and run the same command again."
        )
    warehouse.scrub()
    done = {"status": "succeeded", "error": None, "finished_at": datetime.now(UTC)}
    return pipeline.ledger.record(state, [replace(each, **done) for each in state.erasures])  # type: ignore[arg-type]


def unreached(state: State) -> list[Place]:
    """The tables of models that are gone, and of those that dbt merges rows into."""
    in_place = (m for m in state.graph.models.values() if m.is_direct and m.shape != "view")
    return [*state.orphans, *(each.place for each in in_place if state.has_table(each))]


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


def _erase_from(pipeline: Pipeline, place: Place, ids: list[Id]) -> bool:
    """Whether the table is clean afterwards. Without the usual columns, any cell may be an id."""
    warehouse, lists = pipeline.warehouse, as_lists(ids)
    if warehouse.tables([place.schema])[place]:  # A view has no rows of its own.
        return True
    columns = warehouse.columns(place)
    users, devices = ([c for c in own if c in columns] for own in (_USER_COLUMNS, _DEVICE_COLUMNS))
    owner = "stored.property_id" if "property_id" in columns else None
    if users or devices:
        warehouse.delete(place, is_erased(users, devices, owner and "property_id"), lists)
    kinds = {"user": not users, "device": not devices, "anonymous": not (users or devices)}
    sought = [each._replace(kind="user") for each in ids if kinds[each.kind]]
    return not sought or not warehouse.query(
        f"select 1 as found from {warehouse.quoted(place)} as stored,"
        f" {warehouse.values_in('stored')} where {is_erased(['cell'], [], owner)} limit 1",
        as_lists(sought),
    )
