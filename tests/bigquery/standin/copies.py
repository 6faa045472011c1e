"""Copies, clones and snapshots, by SQL or by a copy job. None of them bills bytes."""

from copy import deepcopy
from datetime import UTC, datetime

from . import wire
from .catalog import LAYOUT, Table
from .errors import ApiError

_MAX_CLONE_DEPTH = 3


def copy_of(source, table_id, operation, catalog):
    """With the source's columns, layout, rows and row access policies, but not its grants."""
    if source.type == "VIEW":
        raise ApiError("invalid", f"{source.id} is not allowed for this operation: it is a VIEW")
    table = Table(table_id, deepcopy(source.fields), list(source.rows), source.picked(LAYOUT))
    source.check_sees_all_rows()
    if source.row_policies:
        catalog.require("bigquery.rowAccessPolicies.create", table.dataset_id)
    table.row_policies = dict(source.row_policies)
    if len({catalog.dataset(t.dataset_id).location.lower() for t in (source, table)}) > 1:
        raise ApiError("invalid", "Cannot read and write in different locations")
    if operation != "COPY":
        table.clone_depth = source.clone_depth + 1
        if table.clone_depth > _MAX_CLONE_DEPTH:
            raise ApiError("invalid", "A chain of clones and snapshots can be at most 3 deep")
        kind = "snapshot" if operation == "SNAPSHOT" else "clone"
        table.properties[f"{kind}Definition"] = {
            "baseTableReference": wire.reference(source.id),
            f"{kind}Time": f"{datetime.fromtimestamp(catalog.clock(), UTC):%Y-%m-%dT%H:%M:%S.%fZ}",
        }
    return table


def run_copy_job(job, catalog):
    operation = job.get("operationType", "COPY")
    references = job.get("sourceTables") or [job["sourceTable"]]
    sources = [_source(wire.table_id(each), operation, catalog) for each in references]
    name, day = _decorated(wire.table_id(job["destinationTable"]))
    table = copy_of(sources[0], name, operation, catalog)
    for source in sources[1:]:
        _check_alike(source, table)
        table.rows += source.rows
    if day and {table.partition_of(row) for row in table.rows} - {day}:
        raise ApiError("invalid", f"Some rows belong to other partitions than {day:%Y%m%d}")
    if expiry := job.get("destinationExpirationTime"):
        table.properties["expirationTime"] = wire.millis(datetime.fromisoformat(expiry).timestamp())
    if existing := catalog.find(name):
        if operation == "SNAPSHOT":
            raise ApiError("duplicate", f"Already Exists: Table {name}")
        _write_into(existing, table, day, job.get("writeDisposition", "WRITE_EMPTY"), catalog)
    elif job.get("createDisposition") == "CREATE_NEVER":
        raise ApiError("notFound", f"Not found: Table {name}")
    else:
        catalog.require("bigquery.tables.create", table.dataset_id)
        catalog.create(table)


def _source(decorated_id, operation, catalog):
    name, day = _decorated(decorated_id)
    source = deepcopy(catalog.table(name))
    catalog.require("bigquery.tables.getData", source.dataset_id)
    if (source.type == "SNAPSHOT") != (operation == "RESTORE"):
        raise ApiError("invalid", f"{operation} cannot read {name}, which is a {source.type}")
    if day:
        if not source.partition_column or operation != "COPY":
            raise ApiError("invalid", f"Cannot {operation} a partition of {name}")
        source.rows = [row for row in source.rows if source.partition_of(row) == day]
    return source


def _write_into(existing, table, day, disposition, catalog):
    catalog.require("bigquery.tables.updateData", existing.dataset_id)
    existing.check_writable()
    replaces_all = disposition == "WRITE_TRUNCATE" and not day
    _check_alike(table, existing, with_columns=not replaces_all)
    held = [row for row in existing.rows if day in (None, existing.partition_of(row))]
    if held and disposition == "WRITE_EMPTY":
        raise ApiError("duplicate", f"Already Exists: Table {existing.id}")
    kept, days = existing.rows, set(map(table.partition_of, table.rows))
    if disposition == "WRITE_TRUNCATE":
        if day and held and not table.rows:
            raise ApiError("notImplemented", "Google does not say what an empty partition replaces")
        kept = [row for row in existing.rows if day not in (None, existing.partition_of(row))]
        existing.mutations += 1
    if replaces_all:
        existing.fields, existing.clone_depth = table.fields, table.clone_depth
    existing.rows = kept + table.rows
    catalog.touch(existing, days)


def _check_alike(source, target, with_columns=True):
    if source.picked(LAYOUT) != target.picked(LAYOUT):
        raise ApiError("invalid", f"Incompatible partitioning or clustering of {target.id}")
    ours, theirs = ({(f["name"], f["type"]) for f in t.fields} for t in (source, target))
    if with_columns and ours != theirs:
        raise ApiError("invalid", f"Provided Schema does not match Table {target.id}")


def _decorated(table_id):
    name, _, day = table_id.partition("$")
    return name, datetime.strptime(day, "%Y%m%d").date() if day else None
