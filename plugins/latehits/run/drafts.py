"""Where a batch builds its rows before anyone can see them."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from latehits.plan.graph import DataTest, Model, Place
from latehits.plan.plan import Plan
from latehits.shards import fingerprint_of
from latehits.warehouses.base import Warehouse


def draft_prefix(pipeline: str) -> str:
    return f"ops_draft_{pipeline}_"


@dataclass(frozen=True)
class Drafts:
    plan: Plan
    pipeline: str
    # Tells this attempt's drafts from those of a writer that it has overtaken.
    attempt: str
    warehouse: Warehouse
    # For people to query: every table as it will be gets a view, under its model's name.
    shows_all: bool = False

    @cached_property
    def models(self) -> list[Model]:
        """All of the plan, but for what dbt must write in place and what comes after that."""
        graph = self.plan.graph
        direct = graph.downstream([name for name, m in graph.models.items() if m.is_direct])
        return [model for model in self.plan.models if model.name not in direct]

    @cached_property
    def tables(self) -> dict[str, Place]:
        """Each is named after all that it is made from, so that a retry can tell what it has."""
        tables: dict[str, Place] = {}
        for model in self.models:
            content = fingerprint_of(
                sorted(self.plan.targets[model.name].items()),
                sorted(self.plan.writes(model) or ()),
                [tables.get(parent) for parent in model.parents],
                model.name in self.views,
            )
            name = f"{draft_prefix(self.pipeline)}{self.attempt}_{content[:8]}_{model.name}"
            tables[model.name] = Place(self.warehouse.schema_beside(model.place), name)
        return tables

    @cached_property
    def views(self) -> dict[str, Place]:
        """For each model that something reads beyond its draft: the table as it will be."""
        tested = {
            name
            for test in self.plan.tests
            for name in test.models
            if name != test.attached_to or self.plan.graph.models[name].is_custom
        }
        return {
            model.name: self.view_of(model)
            for model in self.models
            if self.shows_all
            or (model.name in tested and not self._is_whole_table(model))
            or any(model.name in c.parents and not self.covers(model, c) for c in self.models)
        }

    def view_of(self, model: Model) -> Place:
        """Under the model's own name, since people's SQL qualifies columns by it."""
        schema = self.warehouse.work_schema
        is_taken = model.place == (schema, model.name)
        return Place(schema, draft_prefix(self.pipeline) * is_taken + model.name)

    def failures_of(self, test: DataTest) -> Place:
        """For a preview, whose failing rows must not replace those that alerts point to."""
        name = f"{draft_prefix(self.pipeline)}{self.attempt}_{test.name}"
        return Place(self.warehouse.work_schema, name)

    def covers(self, parent: Model, child: Model) -> bool:
        """Whether the parent's draft alone holds all that the child reads of it."""
        if child.is_custom or child.shape == "view":
            return False
        if self._is_whole_table(parent):
            return True
        listers = {each.dates_listed_by for each in self.plan.graph.models.values()}
        if child.dates_listed_by or child.name in listers:
            return False  # A record's other versions may have arrived on any day.
        reads, writes = self.plan.reads(child), self.plan.writes(parent)
        return reads is not None and writes is not None and reads <= writes

    def leftovers(self, present: Collection[Place], *, of_this_attempt: bool) -> list[Place]:
        """The pipeline's drafts among these: those of other attempts, or all of them."""
        prefix = draft_prefix(self.pipeline)
        views = {self.view_of(model) for model in self.plan.graph.models.values()}
        own = [each for each in present if each.name.startswith(f"{prefix}{self.attempt}_")]
        if own and not of_this_attempt:
            return [p for p in present if p.name.startswith(prefix) and p not in {*own, *views}]
        return [each for each in present if each.name.startswith(prefix) or each in views]

    def _is_whole_table(self, model: Model) -> bool:
        return model.shape != "dated" or not self.plan.state.has_table(model)
