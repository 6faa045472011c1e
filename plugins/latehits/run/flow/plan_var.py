"""The plan as dbt gets it, in the var `latehits_plan`. dbt/macros/window/plan.sql reads it."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from typing import Any

from latehits.dates import DateRange, ranges_of
from latehits.plan.graph import Model
from latehits.plan.plan import Plan, PropertyDay
from latehits.plan.targets import WHOLE
from latehits.run.flow.drafts import Drafts


def dbt_vars(plan: Plan, drafts: Drafts | None = None) -> dict[str, Any]:
    """Without `drafts`, the models write in place."""
    asked = DateRange.spanning(plan.order.days)
    read = {day for model in plan.models for day in plan.reads(model) or ()}
    stored = filter(plan.inventory.has_table, plan.graph.models.values())
    return {
        "start_date": str(asked.start),
        "end_date": str(asked.end),
        "latehits_plan": {
            "span": _ranges(DateRange.spanning([*asked, *read])),
            "models": {each.name: _model(plan, each, drafts) for each in plan.models},
            "tests": {each.name: _ranges(plan.judges(each)) for each in plan.tests},
            "stored": {each.name: list(each.place) for each in stored},
            "shards": [
                {
                    "property_id": property_id,
                    "day": str(day),
                    "kind": shard.kind,
                    "name": shard.name,
                    "files": list(shard.files),
                }
                for (property_id, day), shard in sorted(plan.shards.items())
            ],
            "formats": {file: form for each in plan.shards.values() for file, form in each.formats},
            "complete": _by_property(plan.complete_dates),
        },
    }


def _model(plan: Plan, model: Model, drafts: Drafts | None) -> dict[str, Any]:
    writes, reads = plan.writes(model), plan.reads(model)
    entry: dict[str, Any] = {
        "shape": model.shape,
        "writes": None if writes is None else _ranges(writes),
        "reads": None if reads is None else _ranges(reads),
    }
    if model.keeps_rows:
        entry["kept"] = _by_property(plan.kept(model))
    if model.feed:
        listed = plan.inventory.feeds[model.feed]
        entry["feed"] = [
            {"property_id": property_id, "day": str(day)}
            | {"name": shard.name, "files": list(shard.files)}
            | {"query": shard.query, "lines": shard.lines}
            for day in sorted(listed.keys() & (writes or set()))
            for property_id, shard in listed[day]
        ]
    if model.dates_listed_by:
        entry["arrivals"] = _ranges(set(plan.targets[model.name]) - {WHOLE})
    if drafts and model.name in drafts.tables:
        children = (each for each in drafts.models if model.name in each.parents)
        entry |= {
            "draft": list(drafts.tables[model.name]),
            "view": list(drafts.views.get(model.name, ())),
            "covers": [each.name for each in children if drafts.covers(model, each)],
        }
    return entry


def _by_property(days: Iterable[PropertyDay]) -> dict[str, list[list[str]]]:
    grouped = defaultdict(list)
    for property_id, day in days:
        grouped[property_id].append(day)
    return {property_id: _ranges(each) for property_id, each in sorted(grouped.items())}


def _ranges(days: Iterable[date]) -> list[list[str]]:
    return [[str(each.start), str(each.end)] for each in ranges_of(days)]
