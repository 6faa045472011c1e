"""Google's analyzer and reference engine, over a few tables and query parameters."""

from functools import cached_property

from zetasql.wasi._pb2.zetasql.local_service import local_service_pb2 as service

from . import values
from .language import FUNCTIONS_BIGQUERY_LACKS, LANGUAGE
from .runtime import SqlError, call
from .tree import Node

ROW_NUMBER = "_standin_row"  # A pseudo-column, by which DML finds the rows that it changes.
_ROW_NUMBER_FIELD = values.field(ROW_NUMBER, "INTEGER")


class Engine:
    def __init__(self, tables, parameters=()):
        """`parameters` are (field, value) pairs."""
        self.tables = {table.id: table for table in sorted(tables, key=lambda table: table.id)}
        self.parameters = parameters

    def over(self, *tables):
        return Engine(tables, self.parameters)

    def analyze(self, sql):
        request = service.AnalyzeRequest(sql_statement=sql, options=self._options())
        reply = call("Analyze", request, service.AnalyzeResponse, self._catalog)
        resolved = Node(reply.resolved_statement)
        for node in resolved.walk():
            if (
                node.kind.endswith("FunctionCall")
                and function_name(node) in FUNCTIONS_BIGQUERY_LACKS
            ):
                raise SqlError(f"Function not found: {function_name(node)}")
        return resolved

    def evaluate(self, sql):
        """The query's schema fields, and its rows as lists of ZetaSQL values."""
        request = service.EvaluateQueryRequest(
            sql=sql,
            options=self._options(),
            params=[{"name": f["name"], "value": values.encode(v, f)} for f, v in self.parameters],
        )
        reply = call("EvaluateQuery", request, service.EvaluateQueryResponse, self._catalog)
        fields = [
            values.field_of(_output_name(column.name, position), column.type)
            for position, column in enumerate(reply.prepared.columns)
        ]
        return fields, [list(row.cell) for row in reply.content.table_data.row]

    def query(self, sql):
        fields, rows = self.evaluate(sql)
        return fields, [decode_row(row, fields) for row in rows]

    def constant(self, expression):
        """The value of a resolved expression that reads no column."""
        if expression.kind == "Literal":
            return values.scalar(expression.value.value)
        request = service.BuildSqlRequest(
            resolved_expression=expression.wrapper,
            descriptor_pool_list={"definitions": [{"builtin": {}}]},  # Holds date parts' enum.
        )
        sql = call("BuildSql", request, service.BuildSqlResponse, self.over()._catalog).sql
        return values.scalar(self.over().evaluate(f"select {sql}")[1][0][0])

    def _options(self):
        declared = [{"name": f["name"], "type": values.type_of(f)} for f, _ in self.parameters]
        # ZetaSQL's own default is Los Angeles.
        return {
            "language_options": LANGUAGE,
            "query_parameters": declared,
            "default_timezone": "UTC",
        }

    @cached_property
    def _catalog(self):
        declared = {
            "name": "bigquery",
            "builtin_function_options": {"language_options": LANGUAGE},
            "table": [_declaration(table) for table in self.tables.values()],
        }
        rows = {name: _content(table) for name, table in self.tables.items()}
        request = service.RegisterCatalogRequest(simple_catalog=declared, table_content=rows)
        return request.SerializeToString(deterministic=True)


def decode_row(cells, fields):
    return {f["name"]: values.decode(cell, f) for cell, f in zip(cells, fields, strict=True)}


def function_name(function_call):
    return function_call.function.name.rpartition(":")[2]


def _output_name(name, position):
    return f"f{position}_" if not name or name.startswith("$") else name


def _declaration(table):
    columns = [
        {"name": f["name"], "type": values.type_of(f), "is_writable_column": True}
        for f in table.fields
    ]
    hidden = {"name": ROW_NUMBER, "type": values.type_of(_ROW_NUMBER_FIELD)}
    return {"name": table.id, "column": [*columns, {**hidden, "is_pseudo_column": True}]}


def _content(table):
    rows = [
        [*(values.encode(row.get(f["name"]), f) for f in table.fields), {"int64_value": number}]
        for number, row in enumerate(table.rows)
    ]
    return {"table_data": {"row": [{"cell": cells} for cells in rows]}}
