"""Lists that have a default. A plain list replaces it, and `{add: […], remove: […]}` changes it."""

from typing import Any

from pydantic import GetJsonSchemaHandler, ValidationInfo, field_validator
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import to_jsonable_python

from latehits.settings.base import Block


class Extendable:
    """Marks such a list in a `ListsBlock`."""

    @classmethod
    def __get_pydantic_json_schema__(
        cls, schema: Any, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        items = handler(schema)
        changes = {"add": items, "remove": {"type": "array"}}
        return {
            "anyOf": [
                items,
                {"type": "object", "properties": changes, "additionalProperties": False},
            ]
        }


class ListsBlock(Block):
    @field_validator("*", mode="before")
    @classmethod
    def _change_the_default(cls, given: Any, info: ValidationInfo) -> Any:
        field = cls.model_fields[str(info.field_name)]
        if Extendable not in field.metadata or not isinstance(given, dict):
            return given
        added, removed = given.get("add") or [], given.get("remove") or []
        if set(given) - {"add", "remove"} or not all(isinstance(x, list) for x in (added, removed)):
            raise ValueError("write a list, or {add: [...], remove: [...]} to change the default.")
        kept = to_jsonable_python(field.default)
        for entry in removed:
            if not any(_is_named(each, entry) for each in kept):
                raise ValueError(f"{entry!r} is not in the default list, so it cannot be removed.")
        return [each for each in kept if not any(_is_named(each, x) for x in removed)] + added


def _is_named(default: Any, entry: Any) -> bool:
    """A default that is a mapping, such as a click id, also goes by its first value."""
    name = next(iter(default.values())) if isinstance(default, dict) else default
    return bool(entry == default or str(entry).strip().lower() == name)
