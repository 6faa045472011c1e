"""Splitting a job's text into statements, and finding the tables that each one names."""

from zetasql.wasi._pb2.zetasql.local_service import local_service_pb2 as service

from .language import LANGUAGE
from .runtime import call
from .tree import Node


class Statement:
    """One statement's text, with its syntax tree."""

    def __init__(self, script, tree):
        self._script = script
        self.tree = tree
        self.sql = self.text(tree)

    def text(self, node):
        place = node.parse_location_range
        return self._script[place.start : place.end].decode()


def statements(sql, project):
    """The script's statements, each table in them spelled as one quoted `project.dataset.table`.

    ZetaSQL's evaluator takes rows only for tables at the top of its catalog.
    """
    script = sql.encode()
    edits = [
        edit
        for tree in _parse(sql)
        for edit in _respellings(tree, _named_paths(Statement(script, tree).sql), project)
    ]
    for start, end, spelling in sorted(edits, reverse=True):
        script = script[:start] + spelling.encode() + script[end:]
    return [Statement(script, tree) for tree in _parse(script.decode())]


def table_id(path, project):
    name = ".".join(path)
    parts = name.split(".")
    has_project = len(parts) > (3 if "INFORMATION_SCHEMA" in parts else 2)
    return name if has_project or len(parts) == 1 else f"{project}.{name}"


def tables_named(sql):
    return {".".join(path) for path in _named_paths(sql)}


def _parse(sql):
    request = service.ParseRequest(sql_statement=sql, options=LANGUAGE, allow_script=True)
    parsed = call("Parse", request, service.ParseResponse).parsed_script
    return Node(parsed).statement_list_node.statement_list


def _named_paths(sql):
    request = service.ExtractTableNamesFromStatementRequest(sql_statement=sql, options=LANGUAGE)
    reply = call(
        "ExtractTableNamesFromStatement", request, service.ExtractTableNamesFromStatementResponse
    )
    return {tuple(name.table_name_segment) for name in reply.table_name}


def _respellings(tree, named, project):
    for node in tree.walk():
        if node.kind == "TablePathExpression":
            path, needs_alias = node.path_expr, node.alias is None
        elif node.kind in ("MergeStatement", "UpdateStatement", "DeleteStatement"):
            path, needs_alias = node.target_path, node.alias is None
        elif node.kind == "InsertStatement":
            path, needs_alias = node.target_path, False
        elif node.kind == "AlterTableStatement":
            path, needs_alias = node.path, False
        else:
            continue
        parts = tuple(name.id_string for name in path.names) if path else ()
        if parts in named or node.kind == "AlterTableStatement":
            alias = f" as `{parts[-1]}`" if needs_alias else ""
            place = path.parse_location_range
            yield place.start, place.end, f"`{table_id(parts, project)}`{alias}"
