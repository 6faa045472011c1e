"""Rows, query parameters and pages, as the REST API spells them in JSON."""

import base64
from datetime import timedelta

from .sql import values

PAGE_SIZE = 50  # The API may return fewer items than asked for, so callers must follow pages.


def page(items, query):
    """One page of items, and the token of the next page if there is one."""
    start = int(query.get("pageToken") or query.get("startIndex") or 0)
    end = start + min(int(query.get("maxResults", PAGE_SIZE)), PAGE_SIZE)
    return items[start:end], str(end) if start < end < len(items) else None


def listing(key, items, query):
    shown, token = page(items, query)
    return without_nulls({key: shown or None, "nextPageToken": token})


def row_page(fields, rows, query):
    shown, token = page(rows, query)
    in_micros = str(query.get("formatOptions.useInt64Timestamp")).lower() == "true"
    spelled = [_record(row, fields, in_micros) for row in shown]
    return without_nulls({"rows": spelled or None, "pageToken": token, "totalRows": str(len(rows))})


def reference(table_id):
    return dict(zip(("projectId", "datasetId", "tableId"), table_id.split("."), strict=True))


def table_id(table_reference):
    return "{projectId}.{datasetId}.{tableId}".format(**table_reference)


def millis(seconds):
    return str(int(seconds * 1000))


def without_nulls(resource):
    return {key: value for key, value in resource.items() if value is not None}


def parameter(spelled):
    """A named query parameter, as a (field, value) pair."""
    described = _parameter_field(spelled["name"], spelled["parameterType"])
    return described, _parameter_value(spelled.get("parameterValue") or {}, described)


def _parameter_field(name, spelled):
    if spelled["type"] == "ARRAY":
        return {**_parameter_field(name, spelled["arrayType"]), "mode": "REPEATED"}
    members = [_parameter_field(m["name"], m["type"]) for m in spelled.get("structTypes", [])]
    return values.field(name, spelled["type"], fields=members)


def _parameter_value(spelled, described):
    if described["mode"] == "REPEATED":
        element = values.element_of(described)
        return [_parameter_value(one, element) for one in spelled.get("arrayValues", [])]
    if described["type"] == "RECORD":
        members = spelled["structValues"]
        return {f["name"]: _parameter_value(members[f["name"]], f) for f in described["fields"]}
    value = spelled.get("value")
    return None if value is None else values.from_text(str(value), described["type"])


def _record(row, fields, in_micros):
    return {"f": [{"v": _cell(row.get(f["name"]), f, in_micros)} for f in fields]}


def _cell(value, described, in_micros):
    if described["mode"] == "REPEATED":
        return [{"v": _cell(one, values.element_of(described), in_micros)} for one in value or []]
    if value is None:
        return None
    match described["type"]:
        case "RECORD":
            return _record(value, described["fields"], in_micros)
        case "TIMESTAMP":
            micros = (value - values.EPOCH) // timedelta(microseconds=1)
            return str(micros if in_micros else micros / 1e6)
        case "BOOLEAN":
            return str(value).lower()
        case "BYTES":
            return base64.b64encode(value).decode()
        case "DATETIME":
            return value.isoformat()
    return str(value)
