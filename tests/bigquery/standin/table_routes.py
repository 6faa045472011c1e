"""The API's `datasets`, `tables` and `tabledata` resources."""

from . import wire
from .billing import logical_bytes
from .catalog import LAYOUT, Table
from .errors import ApiError
from .labels import check_labels
from .routing import PROJECT, route
from .sql.executor import Executor
from .sql.runtime import SqlError
from .sql.script import statements
from .sql.values import normalized

DATASET = PROJECT + "/datasets/{dataset}"
TABLE = DATASET + "/tables/{table}"
_WRITABLE = (
    "clustering",
    "description",
    "encryptionConfiguration",
    "expirationTime",
    "friendlyName",
    "labels",
    "requirePartitionFilter",
    "timePartitioning",
    "view",
)
_LISTED = ("tableReference", "id", "type", "creationTime", "expirationTime", "labels", *LAYOUT)
_MAX_DESCRIPTION_CHARACTERS = 16_384


@route("GET", PROJECT + "/datasets")
def list_datasets(standin, request, project):
    visible = [
        _dataset_resource(dataset)
        for name, dataset in sorted(standin.catalog.datasets.items())
        if name.startswith(f"{project}.") and not name.startswith(f"{project}._")
    ]
    return wire.listing("datasets", visible, request.query)


@route("POST", PROJECT + "/datasets")
def insert_dataset(standin, request, project):
    standin.catalog.require("bigquery.datasets.create")
    body = request.body
    name = f"{project}.{body['datasetReference']['datasetId']}"
    return _dataset_resource(standin.catalog.add_dataset(name, body.get("location") or "US", body))


@route("GET", DATASET)
def get_dataset(standin, _request, project, dataset):
    standin.catalog.require("bigquery.datasets.get", f"{project}.{dataset}")
    return _dataset_resource(standin.catalog.dataset(f"{project}.{dataset}"))


@route("PATCH", DATASET)
def patch_dataset(standin, request, project, dataset):
    standin.catalog.require("bigquery.datasets.update", f"{project}.{dataset}")
    found = standin.catalog.dataset(f"{project}.{dataset}")
    found.properties = wire.without_nulls(found.properties | request.body)
    return _dataset_resource(found)


@route("DELETE", DATASET)
def delete_dataset(standin, request, project, dataset):
    name = f"{project}.{dataset}"
    standin.catalog.require("bigquery.datasets.delete", name)
    if standin.catalog.tables(name) and request.query.get("deleteContents") != "true":
        raise ApiError("resourceInUse", f"Dataset {name} is still in use")
    del standin.catalog.datasets[name]


@route("GET", DATASET + "/tables")
def list_tables(standin, request, project, dataset):
    standin.catalog.require("bigquery.tables.list", f"{project}.{dataset}")
    listed = wire.listing("tables", standin.catalog.tables(f"{project}.{dataset}"), request.query)
    resources = map(_summary, listed.get("tables", []))
    return {**listed, "tables": [{k: r[k] for k in _LISTED if k in r} for r in resources]}


@route("GET", DATASET + "/routines")
def list_routines(standin, _request, project, dataset):
    standin.catalog.require("bigquery.routines.list", f"{project}.{dataset}")
    standin.catalog.dataset(f"{project}.{dataset}")
    return {}


@route("GET", DATASET + "/routines/{routine}")
def get_routine(_standin, _request, project, dataset, routine):
    raise ApiError("notFound", f"Not found: Routine {project}:{dataset}.{routine}")


@route("POST", DATASET + "/tables")
def insert_table(standin, request, project, dataset):
    standin.catalog.require("bigquery.tables.create", f"{project}.{dataset}")
    table = Table(wire.table_id(request.body["tableReference"]), [])
    _write(table, request.body, standin.catalog)
    return _table_resource(standin.catalog.create(table))


@route("GET", TABLE)
def get_table(standin, _request, project, dataset, table):
    standin.catalog.require("bigquery.tables.get", f"{project}.{dataset}")
    found = standin.catalog.table(f"{project}.{dataset}.{table}")
    return {
        **_table_resource(found),
        "location": standin.catalog.dataset(found.dataset_id).location,
    }


@route("PATCH", TABLE)
def patch_table(standin, request, project, dataset, table):
    standin.catalog.require("bigquery.tables.update", f"{project}.{dataset}")
    found = standin.catalog.table(f"{project}.{dataset}.{table}")
    if request.headers.get("If-Match", found.etag) != found.etag:
        raise ApiError("conditionNotMet", "Precondition check failed.")
    standin.catalog.count_metadata_update(found)
    _write(found, request.body, standin.catalog)
    return _table_resource(found)


@route("DELETE", TABLE)
def delete_table(standin, _request, project, dataset, table):
    standin.catalog.require("bigquery.tables.delete", f"{project}.{dataset}")
    standin.catalog.drop(f"{project}.{dataset}.{table}")


@route("GET", TABLE + "/data")
def list_rows(standin, request, project, dataset, table):
    standin.catalog.require("bigquery.tables.getData", f"{project}.{dataset}")
    found = standin.catalog.table(f"{project}.{dataset}.{table}")
    if found.type == "VIEW":
        raise ApiError("invalid", "Cannot list a table of type VIEW.")
    found.check_sees_all_rows()
    return wire.row_page(found.fields, found.rows, request.query)


@route("POST", TABLE + ":testIamPermissions")
def granted_permissions(standin, request, project, dataset, table):
    found = standin.catalog.table(f"{project}.{dataset}.{table}")
    held = [p for p in request.body["permissions"] if standin.catalog.allows(p, found.dataset_id)]
    return {"permissions": held} if held else {}


@route("POST", TABLE + ":getIamPolicy")
def iam_policy(standin, _request, project, dataset, table):
    standin.catalog.require("bigquery.tables.getIamPolicy", f"{project}.{dataset}")
    grants = sorted(standin.catalog.table(f"{project}.{dataset}.{table}").grants)
    return {"bindings": [{"role": role, "members": [member]} for role, member in grants]}


@route("GET", TABLE + "/rowAccessPolicies")
def list_row_policies(standin, request, project, dataset, table):
    standin.catalog.require("bigquery.rowAccessPolicies.list", f"{project}.{dataset}")
    names = standin.catalog.table(f"{project}.{dataset}.{table}").row_policies
    policies = [{"rowAccessPolicyReference": {"policyId": name}} for name in names]
    return wire.listing("rowAccessPolicies", policies, request.query)


def _columns_of_view(view, project, catalog):
    if view.get("useLegacySql", True):
        raise ApiError("notImplemented", "The stand-in has no legacy SQL")
    try:
        [query] = statements(view["query"])
        return Executor(catalog, project, "nobody", dry_run=True).run(query).fields
    except SqlError as error:
        raise ApiError("invalid", str(error)) from None


def _write(table, body, catalog):
    fields = normalized(body["schema"].get("fields", [])) if "schema" in body else table.fields
    if table.fields:
        _check_evolution(table.fields, fields)
    if "view" in body:
        fields = _columns_of_view(body["view"], table.id.partition(".")[0], catalog)
    changed = {key: body[key] for key in _WRITABLE if key in body}
    if len(changed.get("description") or "") > _MAX_DESCRIPTION_CHARACTERS:
        raise ApiError("invalid", "The description of the table is too long.")
    if "labels" in changed:
        changed["labels"] = wire.without_nulls(table.properties.get("labels", {}) | body["labels"])
        check_labels(changed["labels"])
    table.fields, table.properties = fields, wire.without_nulls(table.properties | changed)


def _check_evolution(before, after):
    """A schema can gain columns that are not required, and a required one can be relaxed."""
    new = {f["name"]: f for f in after}
    for old in before:
        f = new.pop(old["name"], {})
        modes = {old["mode"], "NULLABLE"} if old["mode"] == "REQUIRED" else {old["mode"]}
        if f.get("type") != old["type"] or f["mode"] not in modes:
            raise ApiError("invalid", f"Provided Schema does not match Table: {old['name']}")
        _check_evolution(old.get("fields", []), f.get("fields", []))
    if any(f["mode"] == "REQUIRED" for f in new.values()):
        raise ApiError("invalid", "Cannot add required fields to an existing schema.")


def _dataset_resource(dataset):
    project, name = dataset.id.split(".")
    return {
        **dataset.properties,
        "id": f"{project}:{name}",
        "datasetReference": {"projectId": project, "datasetId": name},
        "location": dataset.location,
    }


def _summary(table):
    return {
        **table.properties,
        "id": table.id.replace(".", ":", 1),
        "tableReference": wire.reference(table.id),
        "type": table.type,
        "creationTime": wire.millis(table.created),
    }


def _table_resource(table):
    return {
        **_summary(table),
        "etag": table.etag,
        "schema": {"fields": table.fields} if table.fields else {},
        "numRows": str(len(table.rows)),
        "numBytes": str(logical_bytes(table.rows, table.fields)),
        "lastModifiedTime": wire.millis(table.modified),
    }
