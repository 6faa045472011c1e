"""dbt takes one YAML entry for each model. So the user's entry for a built-in one joins ours."""

from collections.abc import Collection, Mapping
from pathlib import PurePath
from typing import Any

import yaml

from latehits.errors import BadInput, suggestion

# What leaves a model's rows and types as they are.
_OF_MODEL = {"name", "description", "columns", "data_tests", "config", "meta", "docs"}
_OF_CONFIG = {"meta", "tags", "grants", "labels", "docs"}
_OF_COLUMN = {"name", "description", "data_tests", "config", "meta", "tags"}


def with_entries_joined(
    files: Mapping[str, bytes], added_columns: Collection[str]
) -> dict[str, bytes]:
    """`added_columns` are those that the settings add, which no YAML of ours lists."""
    joined = dict(files)
    described = [PurePath(name) for name in files if name.endswith((".yml", ".yaml"))]
    own = sorted(str(each) for each in described if each.parts[1:2] == ("custom",))
    ours = {
        each.stem: str(each)
        for each in described
        if each.parts[0] == "models" and str(each) not in own
        if str(each.with_suffix(".sql")) in files
    }
    for name in own:
        label = name.partition("/custom/")[2]
        document = loaded(label, files[name])
        entries = document.get("models")
        for entry in list(entries) if isinstance(entries, list) else []:
            if isinstance(entry, dict) and (home := ours.get(str(entry.get("name")))):
                built_in = loaded(home, joined[home])
                [model] = (each for each in built_in["models"] if each["name"] == entry["name"])
                _join(model, entry, f"custom_models: {label}: {entry['name']}", added_columns)
                document["models"].remove(entry)
                joined |= {home: dumped(built_in), name: dumped(document)}
    return joined


def _join(model: dict[str, Any], entry: Any, where: str, added_columns: Collection[str]) -> None:
    entry = _limited_to(_OF_MODEL, entry, where)
    _limited_to(_OF_CONFIG, entry.get("config", {}), where)
    columns = {each["name"]: each for each in model["columns"]}
    for given in entry.pop("columns", []):
        column = _limited_to(_OF_COLUMN | {"data_type"}, given, where)
        name = str(column.pop("name", "")).lower()
        if name not in (known := {*columns, *added_columns}):
            raise BadInput(f"{where} has no column {name}. {suggestion(name, known)}")
        column.pop("data_type", None)
        ours = columns.get(name, {"name": name})
        if any("key" in each for each in ours.get("data_tests", [])):
            # Our test of the key checks this already, and under the same name.
            column["data_tests"] = [
                each for each in column.get("data_tests", []) if each != "unique"
            ]
        columns[name] = merged(ours, column)
    model |= merged(model, entry) | {"columns": list(columns.values())}


def _limited_to(keys: Collection[str], given: Any, where: str) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise BadInput(f"{where}: {given!r} should be a mapping, such as `- name: channel`.")
    entry = {"data_tests" if k == "tests" else k: v for k, v in given.items() if v is not None}
    for key in (each for each in entry if each not in keys):
        raise BadInput(
            f"{where} is built in, so `{key}` cannot be set. {suggestion(str(key), keys)}"
        )
    return entry


def merged(base: Any, added: Any) -> Any:
    """Mappings by key, and lists one after the other. Otherwise the added value wins."""
    if isinstance(base, dict) and isinstance(added, dict):
        return base | {key: merged(base.get(key), value) for key, value in added.items()}
    if isinstance(base, list):
        return base + [e for e in (added if isinstance(added, list) else [added]) if e not in base]
    return added


def loaded(name: str, content: bytes) -> dict[Any, Any]:
    try:
        document = yaml.load(content, yaml.CSafeLoader)
    except (yaml.YAMLError, ValueError) as error:
        raise BadInput(f"custom_models: {name} is not valid YAML. {error}") from None
    return document if isinstance(document, dict) else {}


def dumped(document: Mapping[str, Any]) -> bytes:
    return yaml.dump(document, Dumper=yaml.CSafeDumper, sort_keys=False, encoding="utf-8")
