"""A small project, and what its models mean, with no word of plans or ledgers.

A row names all that it was made from: the SQL on its way, and a shard's content with its place.
"""

from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import NamedTuple

from latehits.plan.graph import DataTest, Graph, Model

ALL = "all dates"
BAD = "bad"


class Row(NamedTuple):
    property_id: str
    day: object
    content: str
    sql: tuple


@dataclass(frozen=True)
class Spec:
    parents: tuple = ()
    earlier: int = 0
    later: int = 0
    shape: str = "dated"
    is_custom: bool = False
    edition: int = 0
    # Of a view: whether it stands for a table of all history.
    spans_history: bool = False
    # The parents whose later dates it does not read, whatever `earlier` says.
    same_day: tuple = ()


def first_specs():
    return {
        "categories": Spec(shape="seed"),
        "staging": Spec(),
        "sessions": Spec(("staging", "categories"), earlier=1, later=1),
        "identity": Spec(("sessions",), earlier=2, later=1),
        "pages": Spec(("staging",)),
        "facts": Spec(("sessions", "identity"), earlier=1, same_day=("identity",)),
        "lifetime": Spec(("facts",), shape="view", spans_history=True),
        "users": Spec(("lifetime",), shape="whole"),
        "recent": Spec(("pages",), shape="view", is_custom=True),
        "trend": Spec(("recent",), later=2, is_custom=True),
    }


def rows_of(name, spec, parents, day):
    """`parents` holds each one's table, and for a seed its edition."""
    sql = (name, spec.edition, *(each for each in parents if isinstance(each, int)))
    if day == ALL:
        read = [rows for table in parents for rows in table.values()]
    else:
        read = [
            table.get(day + timedelta(n), ())
            for parent, table in zip(spec.parents, parents, strict=True)
            if not isinstance(table, int)
            for n in range(-spec.later, 1 if parent in spec.same_day else spec.earlier + 1)
        ]
    return frozenset(Row(*row[:3], row.sql + sql) for rows in read for row in rows)


def rebuild(specs, staged):
    """Every table, from the staged rows of each day."""
    tables = {}
    for name, spec in specs.items():
        parents = [tables[each] for each in spec.parents]
        if spec.shape == "seed":
            tables[name] = spec.edition
        elif name == "staging":
            tables[name] = staged
        else:
            reached = {
                day + timedelta(n)
                for table in parents
                if not isinstance(table, int) and spec.shape != "whole"
                for day in table
                for n in range(-spec.earlier, spec.later + 1)
            }
            days = [ALL] if spec.shape == "whole" else reached
            tables[name] = {d: rows for d in days if (rows := rows_of(name, spec, parents, d))}
    return {name: tables[name] for name, spec in specs.items() if spec.shape in ("dated", "whole")}


@dataclass
class Project:
    specs: dict = field(default_factory=first_specs)
    # A model, and the side on which the planner is told of a day less than the model reaches.
    understated: tuple | None = None

    def change(self, name, **changes):
        self.specs[name] = replace(self.specs[name], **changes)

    def graph(self):
        tests = [
            DataTest("is_sound", "test.is_sound", ["facts"], "block", None, "facts"),
            DataTest("adds_up", "test.adds_up", ["trend"], "block", None, "trend"),
        ]
        return Graph(map(self._model, self.specs), tests)

    def _definition(self, name):
        spec = self.specs[name]
        code = (p for p in spec.parents if self.specs[p].shape in ("view", "seed"))
        return "-".join(
            map(str, [spec.edition, spec.earlier, spec.later, *map(self._definition, code)])
        )

    def _model(self, name):
        spec = self.specs[name]
        model = Model(
            name=name,
            file_name=name,
            relation=name,
            parents=list(spec.parents),
            sources=["export"] * (name == "staging"),
            groups=[],
            date_column="day" if spec.shape == "dated" else None,
            earlier=spec.earlier - (self.understated == (name, "earlier")),
            later=spec.later - (self.understated == (name, "later")),
            definition=self._definition(name),
            for_parents={parent: {"earlier": 0} for parent in spec.same_day},
            shape="whole" if spec.spans_history else spec.shape,
            database="memory",
            schema="main",
            table=name,
            is_custom=spec.is_custom,
            keeps_rows=name == "staging",
        )
        return model.as_view() if spec.spans_history else model
