"""Condenses dbt's manifest.json into a `Graph`."""

from collections.abc import Collection, Iterator, Mapping
from functools import cache
from pathlib import PurePath
from typing import Any

from latehits.errors import BadInput
from latehits.plan.graph import DataTest, Graph, Model, Shape
from latehits.project import outside
from latehits.project.definitions import (
    Node,
    code_behind,
    definition_of,
    format_1_digest,
    path_of,
    sources_behind,
)

_BUILT = ("model", "seed", "snapshot")
# What dbt can build under another name, to the same effect.
_DRAFTABLE = ("replace_window", "table", "view", "seed")


def graph_of(
    manifest: Node,
    settings: Mapping[str, Any],
    variables: Mapping[str, Any] | None = None,
    *,
    is_bundled: bool = True,
) -> Graph:
    """`settings` are what the macro `setting` returns, and `variables` what `var` does."""
    nodes = manifest["nodes"]
    built = {
        unique_id: node
        for unique_id, node in nodes.items()
        if node["resource_type"] in _BUILT and not _is_inlined(node)
    }

    def direct_inputs(node: Node) -> list[Node]:
        return [nodes.get(i) or manifest["sources"][i] for i in node["depends_on"].get("nodes", [])]

    def inputs(node: Node) -> Iterator[Node]:
        for parent in direct_inputs(node):
            yield from inputs(parent) if _is_inlined(parent) else [parent]

    def parents(node: Node) -> list[str]:
        return sorted({each["name"] for each in inputs(node) if each["unique_id"] in built})

    def reach(node: Node, side: str) -> int:
        inlined = (reach(each, side) for each in direct_inputs(node) if _is_inlined(each))
        return int(_window(node).get(side, 0)) + max(inlined, default=0)

    @cache
    def follows_all_history(unique_id: str) -> bool:
        return any(
            shape(each) == "whole" or (shape(each) == "view" and follows_all_history(i))
            for each in inputs(built[unique_id])
            if (i := each["unique_id"]) in built
        )

    def shape(node: Node) -> Shape:
        kind = node["config"]["materialized"]
        if kind in ("seed", "view"):
            return "seed" if kind == "seed" else "view"
        if kind == "table" or node["config"]["meta"].get("all_history"):
            return "whole"
        # Any day can alter any row of such a parent, and so any date of its child.
        is_whole = kind == "replace_window" and follows_all_history(node["unique_id"])
        return "whole" if is_whole else "dated"

    keys = {
        node["attached_node"]: node["column_name"]
        for kind in ("unique", "key")  # Ours comes last, and wins over a user's test of a mart.
        for node in nodes.values()
        if (node.get("test_metadata") or {}).get("name") == kind and node["column_name"]
    }

    def model(node: Node) -> Model:
        config, path = node["config"], PurePath(node["original_file_path"])
        sources = sorted({each["source_name"] for each in inputs(node) if "source_name" in each})
        is_custom = is_bundled and _is_users(path_of(node, manifest))
        is_draftable = config["materialized"] in _DRAFTABLE and node.get("language") != "python"
        definition, parts = definition_of(node, manifest, settings, variables or {})
        pieces = code_behind(node, manifest) if is_custom else []
        own_code = "\n".join(text for file, text in pieces if _is_users(file))
        tables = [s["relation_name"] for s in sources_behind(node, manifest)] if is_custom else []
        return Model(
            name=node["name"],
            file_name=path.name,
            relation=node["relation_name"],
            parents=parents(node),
            sources=sources,
            groups=sorted(node["tags"]),
            date_column=_window(node).get("date_column"),
            earlier=reach(node, "earlier"),
            later=reach(node, "later"),
            for_parents=_shorter_reaches(node, parents(node)),
            definition=definition,
            parts=parts,
            former_definition=None if is_bundled else format_1_digest(node, manifest),
            shape=shape(node),
            database=node["database"],
            schema=node["schema"],
            table=node["alias"],
            is_custom=is_custom,
            is_direct=not (is_bundled and is_draftable),
            is_volatile=not is_bundled or outside.reads_the_unknowable(own_code),
            env_vars=outside.env_vars_in("\n".join(text for _, text in pieces)),
            outside_tables=[*tables, *outside.tables_in(own_code)],
            # Whoever is granted a view must also be granted all that it reads.
            may_be_view=bool(config["meta"].get("may_be_view"))
            and not (shape(node) == "whole" and config.get("grants")),
            format=config["meta"].get("format"),
            keeps_rows=bool({"kept_by", "feed"} & config["meta"].keys()),
            dates_listed_by=config["meta"].get("dates_listed_by"),
            feed=config["meta"].get("feed"),
            erasure=config["meta"].get("erasure", {}),
            key=keys.get(node["unique_id"]),
            grants=config.get("grants") or {},
            is_mart=node["resource_type"] == "model" and node["fqn"][1] in ("marts", "custom"),
            description=node["description"].strip(),
            columns=_described_columns(node, settings),
        )

    def tested(node: Node) -> list[str]:
        """A user's test that names no model runs with one: that reads its source, if any does."""
        if parents(node) or not (is_bundled and _is_users(path_of(node, manifest))):
            return parents(node)
        sources = {each["source_name"] for each in inputs(node)}
        ranked = (
            (
                sources.isdisjoint(m.sources),
                not m.is_custom,
                not m.is_mart,
                m.shape != "dated",
                m.name,
            )
            for m in models
        )
        return [min(ranked)[-1]]

    def test(node: Node) -> DataTest:
        attached = built.get(node.get("attached_node") or "")
        return DataTest(
            name=node["name"],
            unique_id=node["unique_id"],
            models=tested(node),
            level=_level(node),
            stored_in=node["relation_name"],
            attached_to=attached["name"] if attached else None,
            later=node["config"]["meta"].get("later", 0),
            column=node.get("column_name"),
        )

    models = [model(each) for each in built.values()]
    # dbt leaves the tests of a disabled model among the nodes, and only marks them.
    enabled = [node for node in nodes.values() if node["config"]["enabled"]]
    tests = [
        test(node)
        for node in enabled
        if node["resource_type"] == "test" and tested(node)
        if not node["config"]["meta"].get("is_for_preview")
    ]
    return Graph(models, tests)


def _described_columns(node: Node, settings: Mapping[str, Any]) -> dict[str, str]:
    """Those of its YAML, and those that the settings add, as the macro `check_contract` does."""
    meta = node["config"]["meta"]
    columns = {name: each["description"].strip() for name, each in node["columns"].items()}
    for each in settings.get("custom_columns", []) if "custom_columns" in meta else []:
        if each["scope"] in meta["custom_columns"]:
            text = f"A custom column of the {each['scope']}, from latehits.yml."
            columns[each["column"]] = columns.get(each["column"]) or text
    for statistic in meta.get("metrics", []):
        for each in settings.get("telemetry", {}).get("metrics", []):
            if statistic == "last" or each["type"] in ("int", "float"):
                text = f"The {statistic} value of the metric {each['name']}, from latehits.yml."
                name = f"{statistic}_{each['name']}"
                columns[name] = columns.get(name) or text
    return {name: text for name, text in columns.items() if text}


def _is_users(path: str) -> bool:
    return path.startswith("dbt_packages/") or "custom" in PurePath(path).parts


def _is_inlined(node: Node) -> bool:
    return bool(node["config"].get("materialized") == "ephemeral")


def _window(node: Node) -> Mapping[str, Any]:
    window: Mapping[str, Any] = node["config"]["meta"].get("window", {})
    return window


def _shorter_reaches(node: Node, parents: Collection[str]) -> dict[str, dict[str, int]]:
    """A longer one would write dates for which the model has not read enough."""
    window = _window(node)
    for name, reach in window.get("for_parents", {}).items():
        allowed = [
            (side, days) for side in ("earlier", "later") for days in range(window[side] + 1)
        ]
        if name not in parents or not all(each in allowed for each in reach.items()):
            raise BadInput(
                f"{node['name']}: for_parents cannot take {name}: {reach}. Name a parent, with an"
                " `earlier` or a `later` that is no longer than the model's own."
            )
    return dict(window.get("for_parents", {}))


def _level(test: Node) -> str:
    if test["config"]["severity"].lower() == "error":
        return "block"
    return "page" if test["config"]["meta"].get("level") == "page" else "warn"
