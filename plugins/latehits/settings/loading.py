"""Reads the settings: the file, under the environment, under the command line."""

import os
import reprlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from latehits.errors import BadInput
from latehits.settings.root import Settings

FILE_IN_PROJECT = Path("include/latehits.yml")
_PREFIX = "LATEHITS_"
_LARGEST_FILE = 2**20
# A tag on a value that it does not fit, as in `!!int x`, raises Python's own errors.
_YAML_ERRORS = (yaml.YAMLError, RecursionError, ValueError, LookupError, AttributeError)


class _Loader(yaml.SafeLoader):
    """Leaves values as text for pydantic: YAML's own guesses turn `no` and `0123` into others."""

    yaml_implicit_resolvers = {
        first: [each for each in resolvers if each[0].endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value]
        for position, (key, _) in enumerate(node.value):
            if key.value in keys[:position]:
                raise yaml.MarkedYAMLError(
                    problem=f"{key.value} is given twice; merge the two",
                    problem_mark=key.start_mark,
                )
        return super().construct_mapping(node, deep)


def find_settings(project: Path | None = None) -> Path | None:
    """LATEHITS_CONFIG, else include/latehits.yml in `project` or the working folder."""
    if named := os.environ.get("LATEHITS_CONFIG"):
        return Path(os.path.expanduser(named))  # noqa: PTH111 (Path.expanduser can raise)
    usual = (project or Path.cwd()) / FILE_IN_PROJECT
    return usual if usual.exists() else None


def load_settings(file: Path | None, overrides: Mapping[str, Any] | None = None) -> Settings:
    """Relative paths start at the file's folder. Raises `BadInput`, naming each fault."""
    from_environment = _environment()
    given = _merged(_merged(_read(file) if file else {}, from_environment), overrides or {})
    try:
        return Settings.model_validate(
            given, context={"folder": file.resolve().parent if file else Path.cwd()}
        )
    except ValidationError as error:
        origin = str(file or "the command line")
        if from_environment:
            origin += f", with the {_PREFIX}* variables"
        faults = "".join(f"\n  {_explain(each)}" for each in error.errors())
        raise BadInput(f"Fix the settings ({origin}):{faults}") from None


def _read(file: Path) -> dict[str, Any]:
    try:
        if file.stat().st_size > _LARGEST_FILE:
            raise BadInput(f"{file} is over 1 MB, so it is no settings file. Check the path.")
        with file.open("rb") as stream:
            given = yaml.load(stream, _Loader) or {}
    except OSError as error:
        raise BadInput(
            f"Cannot read {file}: {error.strerror}. Check the path, or run `latehits init`."
        ) from None
    except yaml.reader.ReaderError:
        raise BadInput(f"{file} is not plain UTF-8 text. Save it as UTF-8.") from None
    except _YAML_ERRORS as error:
        raise BadInput(
            f"{file} is not valid YAML. Use plain spaces, not tabs or no-break spaces, and put"
            f" single quotes around a value that starts with * or @ or holds a backslash.\n{error}"
        ) from None
    if not isinstance(given, dict):
        raise BadInput(f"{file} must hold `key: value` lines. `latehits init` writes an example.")
    return given


def _environment() -> dict[str, Any]:
    """LATEHITS_GA4__LOOKBACK_DAYS=5 sets ga4.lookback_days. Lists are written as [a, b]."""
    given: dict[str, Any] = {}
    for name, text in sorted(os.environ.items()):
        keys = name.removeprefix(_PREFIX).lower().split("__")
        is_setting = len(keys) > 1 or keys[0] in Settings.model_fields
        # Compose and CI pass on a variable that is not set as an empty one.
        if name.startswith(_PREFIX) and is_setting and (text := text.strip()):
            try:
                is_yaml = text.startswith(("[", "{")) or text == "null"
                value: Any = yaml.load(text, _Loader) if is_yaml else text
            except _YAML_ERRORS:
                raise BadInput(f"{name} is not valid YAML. Write a list as [a, b].") from None
            for key in reversed(keys):
                value = {key: value}
            given = _merged(given, value)
    return given


def _merged(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(under)
    for key, value in over.items():
        both_blocks = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = _merged(merged[key], value) if both_blocks else value
    return merged


def _explain(error: ErrorDetails) -> str:
    place = ".".join(str(part) for part in error["loc"] if part != "[key]") or "top level"
    match error["type"]:
        case "value_error":
            return f"{place}: {error['msg'].removeprefix('Value error, ')}"
        case "missing":
            return f"{place}: is required. Add it."
        case "list_type":
            return f"{place}: must be a list. Write it as [a, b]."
        case "too_short":
            return f"{place}: is empty. Add an entry, or remove the key."
        case "string_type" | "path_type":
            return f"{place}: must be one value. Put quotes around it if it holds [, {{ or `: `."
        case "model_type" | "dict_type":
            return f"{place}: must be a block of indented `key: value` lines."
    expected = error["msg"].removeprefix("Input ").partition(", unable to")[0]
    return f"{place}: {expected}, not {reprlib.repr(error['input'])}."
