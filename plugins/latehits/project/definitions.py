"""A model's definition: all that can change its rows, other than its parents' rows."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from latehits.shards import fingerprint_of

Node = Mapping[str, Any]
_COMMENT = re.compile(r"\{#.*?#\}|^\s*--[^\n]*", re.DOTALL | re.MULTILINE)
_PACKAGE = re.compile(r"\blatehits\.(?=\w+\()")
_SETTING = re.compile(r"""\bsetting\(\s*['"](\w+)""")
_VAR = re.compile(r"""\bvar\(\s*['"](?!latehits|start_date\b|end_date\b)(\w+)""")
# These macros choose the dates and the table that rows go to, and shape no row.
_PLUMBING = "macros/window/"
_DRAFT_HOOK = "expose_draft"


def code_behind(node: Node, manifest: Node) -> list[tuple[str, str]]:
    """Each piece of SQL or Jinja that shapes its rows, after the path of its file."""
    nodes = list(_with_parents_that_are_code(node, manifest["nodes"]))
    pieces = [(path_of(each, manifest), text) for each in nodes for text in _code_of(each)]
    pieces += [(path_of(m, manifest), m["macro_sql"]) for m in _called_macros(nodes, manifest)]
    return [(path, _PACKAGE.sub("", _COMMENT.sub("", text))) for path, text in pieces]


def path_of(node: Node, manifest: Node) -> str:
    package, path = node["package_name"], str(node["original_file_path"])
    is_installed = package != manifest["metadata"]["project_name"]
    return f"dbt_packages/{package}/{path}" if is_installed else path


def sources_behind(node: Node, manifest: Node) -> list[Node]:
    nodes = _with_parents_that_are_code(node, manifest["nodes"])
    named = {unique_id for each in nodes for unique_id in each["depends_on"].get("nodes", [])}
    return [manifest["sources"][each] for each in sorted(named & manifest["sources"].keys())]


def definition_of(
    node: Node, manifest: Node, settings: Mapping[str, Any], variables: Mapping[str, Any]
) -> tuple[str, dict[str, str]]:
    """The hash, and each file, setting and var that went into it."""
    pieces = code_behind(node, manifest)
    code = "\n".join(text for _, text in pieces)
    used = {name: settings.get(name) for name in _SETTING.findall(code)}
    used_vars = {f"var {name}": variables.get(name) for name in _VAR.findall(code)}
    facts = json.dumps(used | used_vars, sort_keys=True, default=str)

    files: dict[str, list[str]] = {}
    for path, text in pieces:
        files.setdefault(f"file {path}", []).extend(text.split())
    parts = {label: fingerprint_of(words)[:8] for label, words in files.items()}
    for name, value in used.items():
        block = value.items() if isinstance(value, dict) else [("", value)]
        parts |= {f"setting {name}.{key}".rstrip("."): _written(each) for key, each in block}
    parts |= {label: _written(value) for label, value in used_vars.items()}
    return fingerprint_of(code.split(), facts)[:8], parts


def format_1_digest(node: Node, manifest: Node) -> str:
    """The first release's narrower hash, by which an unchanged model of one's own is recognized."""
    macros = _called_macros([node], manifest)
    own = [each["macro_sql"] for each in macros if each["package_name"] == node["package_name"]]
    code = _COMMENT.sub("", "\n".join([_code_of(node)[0], *own]))
    return fingerprint_of(code.split(), "{}")[:8]


def _with_parents_that_are_code(node: Node, nodes: Mapping[str, Node]) -> Iterator[Node]:
    """A view, an ephemeral model or a seed has no dates of its own by which to pass a change on."""
    yield node
    for unique_id in sorted(set(node["depends_on"].get("nodes", [])) & set(nodes)):
        config = nodes[unique_id]["config"]
        is_code = config["materialized"] in ("ephemeral", "view", "seed")
        if is_code or config["meta"].get("may_be_view"):
            yield from _with_parents_that_are_code(nodes[unique_id], nodes)


def _code_of(node: Node) -> list[str]:
    hooks = [each["sql"] for kind in ("pre-hook", "post-hook") for each in node["config"][kind]]
    own = node["raw_code"] or node["checksum"]["checksum"]
    if types := node["config"].get("column_types"):
        own += json.dumps(types, sort_keys=True)
    return [own, *(hook for hook in hooks if _DRAFT_HOOK not in hook and hook not in own)]


def _called_macros(nodes: list[Node], manifest: Node) -> list[Node]:
    dbts_own = ("dbt", f"dbt_{manifest['metadata']['adapter_type']}")
    called: dict[str, Node] = {}
    unseen = [unique_id for node in nodes for unique_id in node["depends_on"]["macros"]]
    while unseen:
        macro = manifest["macros"][unseen.pop()]
        is_plumbing = macro["original_file_path"].startswith(_PLUMBING)
        if not (is_plumbing or macro["package_name"] in dbts_own or macro["unique_id"] in called):
            called[macro["unique_id"]] = macro
            unseen += macro["depends_on"]["macros"]
    return sorted(called.values(), key=lambda each: (each["name"], each["package_name"]))


def _written(value: object) -> str:
    return json.dumps(value, sort_keys=True, default=str, ensure_ascii=False)
