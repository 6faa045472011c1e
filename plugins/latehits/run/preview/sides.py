"""A draft beside the published rows that it would replace."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from latehits.plan.graph import Model, Place
from latehits.run.building import Building
from latehits.warehouses.base import on_dates


@dataclass(frozen=True)
class Sides:
    building: Building
    model: Model

    @cached_property
    def places(self) -> dict[bool, Place]:
        """By whether it is the draft."""
        is_new = not self.building.plan.state.has_table(self.model)
        published = {} if is_new else {False: self.model.place}
        return published | {True: self.building.drafts.tables[self.model.name]}

    @cached_property
    def columns(self) -> dict[bool, list[str]]:
        return {side: self.building.warehouse.columns(place) for side, place in self.places.items()}

    @cached_property
    def shared(self) -> list[str]:
        return [each for each in self.columns[True] if each in self.columns.get(False, [each])]

    @property
    def key(self) -> str | None:
        return self.model.key if self.model.key in self.shared else None

    def select(self, is_draft: bool, expressions: Iterable[str]) -> str:
        """Of that side's rows, on the dates that would be written."""
        dates = self.building.plan.writes(self.model)
        written = "true" if dates is None else on_dates(str(self.model.date_column), dates)
        table = self.building.warehouse.quoted(self.places[is_draft])
        return f"select {', '.join(expressions)} from {table} as compared where {written}"


def compared(building: Building) -> dict[str, Sides]:
    """The tables that were drafted, even if a test of theirs then failed."""
    results = building.outcome.results
    return {
        model.name: Sides(building, model)
        for model in building.drafts.models
        if model.shape != "view" and not model.name.startswith("ops_")
        if model.name in results and results[model.name].status == "success"
    }
