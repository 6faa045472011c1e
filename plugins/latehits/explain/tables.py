"""The built tables, as far as explanations need them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

from latehits.plan.state import State
from latehits.warehouses.base import Row, Warehouse

IS_UNFLAGGED = "not coalesce(is_bot or is_internal, false)"


@dataclass(frozen=True)
class Tables:
    query: Callable[[str], list[Row]]
    literal: Callable[[str], str]
    identifier: Callable[[str], str]
    # By model, for those that have been built.
    names: Mapping[str, str]

    @classmethod
    def of(cls, warehouse: Warehouse, state: State) -> Self:
        built = filter(state.has_table, state.graph.models.values())
        names = {each.name: warehouse.quoted(each.place) for each in built}
        return cls(warehouse.query, warehouse.literal, warehouse.identifier, names)

    def rows(self, model: str, select: str, rest: str) -> list[Row]:
        """None of a model that is off, or not built yet."""
        table = self.names.get(model)
        return self.query(f"select {select} from {table} {rest}") if table else []
