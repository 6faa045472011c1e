"""The plan as dbt gets it, in the var `latehits_plan`. dbt/macros/window/plan.sql reads it."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from typing import Any

from latehits.dates import DateRange, as_ranges, widened
from latehits.plan.graph import Graph, Model, Place
from latehits.plan.plan import Plan, PropertyDay
from latehits.plan.targets import WHOLE
from latehits.run.drafts import Drafts


def dbt_vars(
    plan: Plan, drafts: Drafts | None = None, erasures: Place | None = None
) -> dict[str, Any]:
    """Without `drafts`, the models write in place."""
    asked = DateRange.spanning(plan.batch.days)
    read = {day for model in plan.models for day in plan.reads(model) or ()}
    stored = filter(plan.state.has_table, plan.graph.models.values())
    return {
        "start_date": str(asked.start),
        "end_date": str(asked.end),
        "latehits_plan": {
            "span": as_ranges(DateRange.spanning([*asked, *read])),
            "models": {each.name: _model(plan, each, drafts) for each in plan.models},
            "tests": {each.name: as_ranges(plan.judges(each)) for each in plan.tests},
            "stored": {each.name: list(each.place) for each in stored},
            "erasures": erasures,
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
            "formats": {file: form for each, _ in plan.reading for file, form in each.formats},
            "complete": _by_property(plan.complete_dates),
        },
    }


def vars_without_data(graph: Graph, day: date) -> dict[str, Any]:
    """A plan for one date that reads no source and no stored table."""

    def entry(model: Model) -> dict[str, Any]:
        writes = as_ranges([day]) if model.shape == "dated" else None
        reads = writes and as_ranges(widened({day}, model.later, model.earlier))
        nothing: dict[str, Any] = {"kept": {}, "kept_by_source": {}, "feed": [], "arrivals": []}
        return {"shape": model.shape, "writes": writes, "reads": reads, **nothing}

    models = {name: entry(each) for name, each in graph.as_stored(()).models.items()}
    plan: dict[str, Any] = {
        "span": as_ranges([day]),
        "models": models,
        "shards": [],
        "erasures": None,
    }
    plan |= {"tests": {}, "stored": {}, "formats": {}, "complete": {}}
    return {"start_date": str(day), "end_date": str(day), "latehits_plan": plan}


def _model(plan: Plan, model: Model, drafts: Drafts | None) -> dict[str, Any]:
    writes, reads = plan.writes(model), plan.reads(model)
    entry: dict[str, Any] = {
        "shape": model.shape,
        "writes": None if writes is None else as_ranges(writes),
        "reads": None if reads is None else as_ranges(reads),
    }
    if model.keeps_rows:
        kept = plan.kept(model)
        entry["kept"] = _by_property((owner, day) for owner, feed, day in kept if not feed)
        entry["kept_by_source"] = {
            source: _by_property((owner, day) for owner, feed, day in kept if feed == source)
            for source in {feed for _, feed, _ in kept if feed}
        }
    if model.feed:
        entry["feed"] = [
            {"property_id": load.property_id, "source": load.feed, "day": str(load.day)}
            | {"name": shard.name, "files": list(shard.files)}
            | {"query": shard.query, "lines": shard.lines}
            for shard, load in plan.reading
            if load.reader == model.name
        ]
    if model.dates_listed_by:
        entry["arrivals"] = as_ranges(set(plan.targets[model.name]) - {WHOLE})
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
    return {property_id: as_ranges(each) for property_id, each in sorted(grouped.items())}
