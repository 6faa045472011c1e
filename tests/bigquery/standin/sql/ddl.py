"""CREATE, ALTER and DROP, with the rules that BigQuery adds to the analyzer's."""

from ..catalog import Table
from ..errors import ApiError
from . import values
from .engine import decode_row, function_name
from .runtime import SqlError

_MAX_CLUSTER_COLUMNS = 4
_RESERVED_PREFIXES = ("_table_", "_file_", "_partition", "_row_timestamp", "__root__")


def create(table_id, statement, resolved, engine, catalog):
    existing = catalog.find(table_id)
    if existing and resolved.create_mode == "CREATE_IF_NOT_EXISTS":
        return
    table = declared_table(table_id, statement, resolved, engine)
    if existing and resolved.create_mode == "CREATE_OR_REPLACE":
        _check_replaceable(existing, table)
    if resolved.kind == "CreateTableAsSelectStmt":
        rows = engine.evaluate(statement.text(statement.tree.query))[1]
        table.rows = [decode_row(row, table.fields) for row in rows]
    catalog.create(table, replace=resolved.create_mode == "CREATE_OR_REPLACE")


def declared_table(table_id, statement, resolved, engine):
    fields = [_column(definition) for definition in resolved.column_definition_list]
    table = Table(table_id, fields, properties=_options(resolved.option_list, engine))
    if resolved.kind == "CreateViewStmt":
        table.properties["view"] = {"query": statement.text(statement.tree.query)}
        return table
    for expression in resolved.partition_by_list:
        table.properties["timePartitioning"] = _partitioning(expression, table)
        query = statement.tree.query
        if query and resolved.query.is_ordered:
            raise SqlError("Result of ORDER BY queries cannot be partitioned by field")
    if resolved.cluster_by_list:
        table.properties["clustering"] = _clustering(resolved.cluster_by_list, table)
    return table


def alter(table_id, _statement, resolved, _engine, catalog):
    table = catalog.table(table_id)
    catalog.count_metadata_update(table)
    for action in resolved.alter_action_list:
        if action.kind != "AddColumnAction":
            raise ApiError("notImplemented", f"The stand-in has no {action.kind}")
        if action.column_definition.name not in [f["name"] for f in table.fields]:
            added = _column(action.column_definition)
            if added["mode"] == "REQUIRED":
                raise SqlError("Cannot add required fields to an existing schema")
            table.fields = [*table.fields, added]


def set_options(table_id, _statement, resolved, engine, catalog):
    table = catalog.table(table_id)
    catalog.count_metadata_update(table)
    table.properties.update(_options(resolved.option_list, engine))


def drop(table_id, _statement, resolved, _engine, catalog):
    if catalog.find(table_id) or not resolved.is_if_exists:
        catalog.drop(table_id)


def _column(definition):
    if definition.name.lower().startswith(_RESERVED_PREFIXES):
        raise SqlError(f'Invalid field name "{definition.name}": its prefix is reserved')
    described = values.field_of(definition.name, definition.type)
    if definition.annotations and definition.annotations.not_null:
        described["mode"] = "REQUIRED"
    return described


def _options(options, engine):
    properties = {}
    for option in options:
        if option.name == "expiration_timestamp":
            expiry = engine.constant(option.value).timestamp()
            properties["expirationTime"] = str(int(expiry * 1000))
        elif option.name == "description":
            properties["description"] = engine.constant(option.value)
        elif option.name == "require_partition_filter":
            properties["requirePartitionFilter"] = engine.constant(option.value)
        elif option.name != "labels":
            raise ApiError("notImplemented", f"The stand-in has no table option {option.name}")
    return properties


def _partitioning(expression, table):
    is_call = expression.kind == "FunctionCall"
    column = expression.argument_list[0] if is_call else expression
    name = column.column.name if column.kind == "ColumnRef" else None
    column_type = next((f["type"] for f in table.fields if f["name"] == name), None)
    allowed = {(None, "DATE"), ("date", "TIMESTAMP"), ("timestamp_trunc", "TIMESTAMP")}
    if (function_name(expression) if is_call else None, column_type) not in allowed:
        raise SqlError("PARTITION BY expression must be a DATE column or DATE(<timestamp_column>)")
    return {"type": "DAY", "field": name}


def _clustering(expressions, table):
    names = [expression.column.name for expression in expressions]
    if len(names) > _MAX_CLUSTER_COLUMNS:
        raise SqlError(f"{len(names)} clustering fields specified, exceeding the limit of 4")
    for f in table.fields:
        if f["name"] in names and (
            f["type"] in ("FLOAT", "RECORD", "JSON") or f["mode"] == "REPEATED"
        ):
            raise SqlError(f"CLUSTER BY cannot use {f['name']}, of type {f['type']}")
    return {"fields": names}


def _check_replaceable(existing, table):
    for aspect in ("timePartitioning", "clustering"):
        if existing.properties.get(aspect) != table.properties.get(aspect):
            raise SqlError("Cannot replace a table with a different partitioning spec")
    if bool(existing.view_query) != bool(table.view_query):
        raise SqlError(f"{table.id} is not allowed for this operation: it is of another type")
