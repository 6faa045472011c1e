"""The little that planning needs to know of a dbt project, readable without importing dbt."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from graphlib import TopologicalSorter
from typing import Literal, NamedTuple, Self

from latehits.errors import BadInput, suggestion

# Stands for the pipeline's source among the inputs of a model.
SOURCE = "@source"
Shape = Literal["dated", "whole", "view", "seed"]


def is_model(name: str) -> bool:
    """Of an input, which may also be the source or a feed."""
    return not name.startswith("@")


class Place(NamedTuple):
    """Where a table or a view is."""

    schema: str
    name: str


def place_in(relation: str) -> Place:
    """Of a quoted database, schema and table."""
    return Place(*(each.strip('"`') for each in relation.rsplit(".", 2)[1:]))


class Input(NamedTuple):
    """A change to `name` on a date can alter rows from `earlier` days before to `later` after."""

    name: str
    earlier: int
    later: int


@dataclass(frozen=True)
class Model:
    """A dbt model or seed."""

    name: str
    # dbt is told the file, since it would also take the name for a package or a folder.
    file_name: str
    relation: str | None
    parents: list[str]
    sources: list[str]
    groups: list[str]
    date_column: str | None
    earlier: int
    later: int
    # A hash of all that can change its rows, other than its parents' rows.
    definition: str
    # What went into that hash, by label, so that a change can be named.
    parts: dict[str, str] = field(default_factory=dict)
    # What a ledger of format 1 calls this same definition.
    former_definition: str | None = None
    # For a parent that reaches less far: its `earlier`, its `later` or both.
    for_parents: dict[str, dict[str, int]] = field(default_factory=dict)
    shape: Shape = "dated"
    database: str = ""
    schema: str = ""
    table: str = ""
    is_custom: bool = False
    # dbt writes it in place, since it cannot be drafted.
    is_direct: bool = False
    # It reads something that has no fingerprint, such as the clock.
    is_volatile: bool = False
    # What else it may read, beside its parents: variables, and tables that no model writes.
    env_vars: list[str] = field(default_factory=list)
    outside_tables: list[str] = field(default_factory=list)
    # It is a view, unless the warehouse holds it as a table that is to stay.
    may_be_view: bool = False
    # It is a view in the place of a whole table.
    is_view_of_history: bool = False
    # It carries its published rows over where it reads no shard.
    keeps_rows: bool = False
    # Of a reader that stages only the properties of one format.
    format: str | None = None
    # For a model that files rows under other dates than they arrive on: the model that lists those.
    dates_listed_by: str | None = None
    grants: dict[str, list[str]] = field(default_factory=dict)
    is_mart: bool = False
    # The column that a test holds to be unique.
    key: str | None = None
    # For staging that erasure filters: its columns by role, as dbt/macros/window/erasure.sql says.
    erasure: dict[str, str] = field(default_factory=dict)
    description: str = ""
    # The description of each column that has one.
    columns: dict[str, str] = field(default_factory=dict)
    # The feed that it stages. Such a model has no other input.
    feed: str | None = None

    @property
    def place(self) -> Place:
        return Place(self.schema, self.table)

    @property
    def source_input(self) -> str:
        """Stands for the sources that it stages."""
        return f"{SOURCE}/{self.feed or self.format}" if self.feed or self.format else SOURCE

    def stages(self, format: str | None, feed: str = "") -> bool:
        """Of a staging model: whether it reads that feed, or the events of that format."""
        if feed or self.feed:
            return feed.partition("/")[0] == self.feed
        return self.format is None or format in (None, self.format)

    @property
    def spans_history(self) -> bool:
        """Whether any day can alter any of its rows, so that it needs all of its parents' dates."""
        return self.shape == "whole" or self.is_view_of_history

    @property
    def only_passes_on(self) -> bool:
        """Whether it is a view that is right on each date that its parents have."""
        return self.shape == "view" and not self.spans_history

    def reaching(self, source: Input, through: str = "") -> Input:
        """With its own reach added, which is that for the parent `through`."""
        reach = {"earlier": self.earlier, "later": self.later} | self.for_parents.get(through, {})
        return Input(source.name, source.earlier + reach["earlier"], source.later + reach["later"])

    def as_view(self) -> "Model":
        return replace(self, shape="view", is_view_of_history=self.shape == "whole")

    @property
    def fails_alone(self) -> bool:
        """Whether its failure holds back only itself and what depends on it."""
        return self.is_custom or self.is_direct

    @property
    def output(self) -> str:
        """The name under which the ledger keeps the dates that hold its rows."""
        return f"{self.name}/rows" if self.dates_listed_by else self.name


@dataclass(frozen=True)
class DataTest:
    name: str
    unique_id: str
    models: list[str]
    level: str
    stored_in: str | None
    # The model whose written dates it reads. None for a test that reads those of all its models.
    attached_to: str | None = None
    # A changed date can alter its verdict on this many days after.
    later: int = 0
    # Of a generic test.
    column: str | None = None

    @property
    def judged_models(self) -> list[str]:
        return [self.attached_to] if self.attached_to else self.models


class Graph:
    def __init__(self, models: Iterable[Model], tests: Iterable[DataTest]) -> None:
        named = {model.name: model for model in models}
        order = TopologicalSorter({name: named[name].parents for name in sorted(named)})
        self.models = {name: named[name] for name in order.static_order()}
        self.tests = {test.name: test for test in tests}

    @classmethod
    def from_json(cls, text: str) -> Self:
        stored = json.loads(text)
        return cls((Model(**m) for m in stored["models"]), (DataTest(**t) for t in stored["tests"]))

    def to_json(self) -> str:
        parts = {"models": list(self.models.values()), "tests": list(self.tests.values())}
        return json.dumps(parts, default=asdict)

    @cached_property
    def readers(self) -> list[str]:
        """The models that read the events."""
        declared = [name for name, m in self.models.items() if m.sources and not m.is_custom]
        return declared or [name for name, m in self.models.items() if not (m.parents or m.feed)]

    @cached_property
    def staging(self) -> list[Model]:
        """The readers, and the models that stage a feed."""
        return [model for name, model in self.models.items() if name in self.readers or model.feed]

    @cached_property
    def inputs(self) -> dict[str, list[Input]]:
        """Whose dates each model is made from. Views are seen through, and seeds are definition."""
        found: dict[str, list[Input]] = {}
        whole = {name for name, model in self.models.items() if model.shape == "whole"}
        for name, model in self.models.items():
            is_staging = name in self.readers or model.feed
            own = [model.reaching(Input(model.source_input, 0, 0))] if is_staging else []
            for parent in (self.models[each] for each in model.parents):
                if parent.shape == "view":
                    own += [model.reaching(each, parent.name) for each in found[parent.name]]
                elif parent.shape != "seed":
                    own.append(model.reaching(Input(parent.output, 0, 0), parent.name))
            if model.shape == "dated":  # Only a model of the user's own project reads a whole one.
                own = [each for each in own if each.name not in whole]
                own = own or [model.reaching(Input(SOURCE, 0, 0))]
            found[name] = sorted(set(own))
        return found

    def as_stored(self, tables: Collection[Place]) -> "Graph":
        """With each model that may be a view as one, unless it is among these tables."""
        views = (m for m in self.models.values() if m.may_be_view and m.place not in tables)
        return self.replacing([each.as_view() for each in views])

    def replacing(self, models: Collection[Model]) -> "Graph":
        return Graph([*self.models.values(), *models], self.tests.values()) if models else self

    def downstream(self, names: Collection[str]) -> list[str]:
        """These models and all that depend on them, in an order that they can be built in."""
        found: list[str] = []
        for name, model in self.models.items():
            if name in names or any(parent in found for parent in model.parents):
                found.append(name)
        return found

    def upstream(self, names: Collection[str]) -> set[str]:
        found = set(names)
        for name in reversed(self.models):
            if name in found:
                found.update(self.models[name].parents)
        return found

    def select(self, words: Collection[str]) -> list[str]:
        """The named groups and models with what is downstream of them; all if none is named."""
        known = {group for model in self.models.values() for group in model.groups}
        known |= set(self.models)
        for word in words:
            if word not in known:
                raise BadInput(f"{word!r} is no group or model. {suggestion(word, known)}")
        return self.downstream(
            [n for n, m in self.models.items() if not words or {n, *m.groups} & set(words)]
        )

    def owner(self, test: DataTest) -> str:
        """A test counts towards the last of its models, and a custom one before any other."""
        order = list(self.models)
        return max(test.models, key=lambda name: (self.models[name].is_custom, order.index(name)))

    def tests_of(self, names: Collection[str]) -> list[DataTest]:
        return [test for test in self.tests.values() if self.owner(test) in names]

    def only(self, names: Collection[str]) -> "Graph":
        return Graph(
            (self.models[name] for name in names),
            (test for test in self.tests.values() if set(test.models) <= set(names)),
        )

    def with_levels(self, levels: Mapping[str, str]) -> "Graph":
        for name in levels:
            if name not in self.tests:
                raise BadInput(f"test_levels: {name!r} is no test. {suggestion(name, self.tests)}")
        return Graph(
            self.models.values(),
            (
                replace(test, level=levels.get(name, test.level))
                for name, test in self.tests.items()
            ),
        )
