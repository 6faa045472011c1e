"""The JSON Schema of latehits.yml, for editors. To renew the shipped copy:

python -m latehits.settings.schema > include/latehits.schema.json
"""

import ast
import inspect
import json
from itertools import pairwise
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from latehits.settings.base import Block
from latehits.settings.root import Settings

SCHEMA_FILE = "latehits.schema.json"


class _AsEditorsReadYaml(GenerateJsonSchema):
    def str_schema(self, schema: Any) -> JsonSchemaValue:
        # A property id such as 123456789 is a number to an editor.
        return {"type": ["string", "number"]}

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        block = super().model_schema(schema)
        for name, text in _docstrings(schema["cls"]).items():
            block["properties"][name]["description"] = text
        # A block whose lines are all commented out is null.
        return block if "required" in block else block | {"type": ["object", "null"]}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _docstrings(block: type[Block]) -> dict[str, str]:
    """By setting. pydantic could read them, but at each import, which every Airflow task pays."""
    found = {}
    for owner in (each for each in reversed(block.__mro__) if issubclass(each, Block)):
        [definition] = ast.parse(inspect.getsource(owner)).body
        assert isinstance(definition, ast.ClassDef)
        for pair in pairwise(definition.body):
            match pair:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    found[name] = inspect.cleandoc(text)
    return found


def settings_schema() -> dict[str, Any]:
    schema = Settings.model_json_schema(schema_generator=_AsEditorsReadYaml)
    # A validator fills it in from the name.
    schema["$defs"]["Metric"]["required"].remove("path")
    return {"$schema": _AsEditorsReadYaml.schema_dialect, **schema, "title": "latehits.yml"}


if __name__ == "__main__":
    print(json.dumps(settings_schema(), indent=2))
