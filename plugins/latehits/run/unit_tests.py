"""Unit tests. dbt takes a fixture's types from its input's table, so those are built empty."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import duckdb

from latehits.errors import BadInput, LatehitsError, suggestion
from latehits.plan.graph import Graph
from latehits.project import runner
from latehits.project.dbt_project import DbtProject
from latehits.project.definitions import Node
from latehits.run.plan_var import vars_without_data
from latehits.warehouses.duckdb import DuckDBWarehouse

_DAY = date(2024, 1, 1)
_QUOTED = re.compile(r"""['"]([^'"]+)['"]""")
_TYPES = {bool: "boolean", int: "bigint", float: "double"}
_BIGQUERY_TYPES = {"float64": "double", "bignumeric": "double", "bytes": "blob"}


def unit_tests_of(project: DbtProject, select: Sequence[str]) -> list[Node]:
    """Of the named models or groups, or by their own names. All if none is named."""
    graph, tests = project.graph(), _manifest(project)["unit_tests"].values()

    def names(test: Node) -> set[str]:
        model = graph.models.get(test["model"])
        return {test["name"], test["model"], *(model.groups if model else ())}

    known = set(graph.models).union(*map(names, tests), *(m.groups for m in graph.models.values()))
    if unknown := [word for word in select if word not in known]:
        raise BadInput(
            f"{unknown[0]!r} is no group, model or test. {suggestion(unknown[0], known)}"
        )
    return [each for each in tests if not select or names(each).intersection(select)]


def prepare_inputs(project: DbtProject, warehouse: DuckDBWarehouse, tests: Sequence[Node]) -> None:
    """A fixture in SQL has its own types, and needs no table."""
    graph, manifest = project.graph(), _manifest(project)
    fixtures = [
        (_QUOTED.findall(each["input"]) or [test["model"]], each)
        for test in tests
        for each in test["given"]
        if each["format"] != "sql"
    ]
    named = {names[-1] for names, each in fixtures if "source(" not in each["input"]}
    nodes = [
        e for e in manifest["nodes"].values() if e["name"] in named and e["resource_type"] != "test"
    ]
    ephemeral = [each["name"] for each in nodes if each["name"] not in graph.models]
    needed = graph.upstream({name for each in nodes for name in _built_for(each, manifest)})
    for source in manifest["sources"].values():
        names = [source["source_name"], source["name"]]
        own = [each["rows"] or [] for given, each in fixtures if given == names]
        is_read = any(
            names[0] in graph.models[n].sources for n in needed if graph.models[n].is_custom
        )
        if own or is_read:
            _create(warehouse, source, [row for rows in own for row in rows])
    if not nodes:
        return
    outcome = runner.build(
        project,
        [graph.models[name] for name in needed],
        [],
        run_vars=vars_without_data(graph, _DAY),
        credentials=warehouse.dbt_credentials(),
        on_log=lambda _: None,
        as_views=ephemeral,
    )
    for failure in outcome.failures(Graph(graph.models.values(), ()), needed):
        raise LatehitsError(
            f"{failure.model} cannot be built empty on DuckDB, so the tests' inputs have no types."
            f" Mend it, or write what depends on it with `format: sql`. {failure.message}"
        )


def run_unit_tests(
    project: DbtProject, warehouse: DuckDBWarehouse, tests: Sequence[Node], target: Path
) -> bool:
    """Whether all passed. dbt prints how each one differs."""
    selection = [f"unit_test:{each['package_name']}.{each['name']}" for each in tests]
    result = runner.run_command(
        project,
        ["test", "--no-write-json", "--indirect-selection", "empty", "--select", *selection],
        run_vars=vars_without_data(project.graph(), _DAY),
        credentials=warehouse.dbt_credentials(),
        target=target,
    )
    return result.success


def _built_for(node: Node, manifest: Node) -> Iterator[str]:
    """Itself or, if it is ephemeral, the models that it reads."""
    if node["config"]["materialized"] != "ephemeral":
        yield node["name"]
        return
    for parent in manifest["nodes"].keys() & set(node["depends_on"]["nodes"]):
        yield from _built_for(manifest["nodes"][parent], manifest)


def _create(warehouse: DuckDBWarehouse, source: Node, rows: Sequence[Mapping[str, Any]]) -> None:
    """With the columns that its YAML or a fixture names. An undeclared type is the fixture's."""
    types = dict.fromkeys([*source["columns"], *(name for row in rows for name in row)], "varchar")
    types |= {k: _TYPES[type(v)] for row in rows for k, v in row.items() if type(v) in _TYPES}
    types |= {k: v["data_type"].lower() for k, v in source["columns"].items() if v["data_type"]}
    if not types or source["database"] != warehouse.database:
        return
    columns = [f"{warehouse.identifier(k)} {_BIGQUERY_TYPES.get(v, v)}" for k, v in types.items()]
    try:
        with duckdb.connect(warehouse.path) as connection:
            connection.execute(
                f"create schema if not exists {warehouse.identifier(source['schema'])};"
                f" create table if not exists {source['relation_name']} ({', '.join(columns)})"
            )
    except duckdb.Error as error:
        raise BadInput(f"Correct the data_type in the source {source['name']}. {error}") from None


def _manifest(project: DbtProject) -> Node:
    return dict(json.loads((project.compiled / "manifest.json").read_bytes()))
