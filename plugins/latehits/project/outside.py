"""What a model of the user's reads beside its parents. It is part of the model's definition."""

import hashlib
import os
import re
from dataclasses import replace
from functools import cache

from latehits.plan.graph import Graph, Model
from latehits.shards import fingerprint_of
from latehits.warehouses.base import Warehouse

_ENV_VAR = re.compile(r"""\benv_var\(\s*['"](\w+)['"]\s*[,)]""")
_JINJA = re.compile(r"\{\{.*?\}\}|\{%.*?%\}", re.DOTALL)
_NAME = r"""(?:`[^`\n]+`|"[^"\n]+"|[\w-]+)"""
_TABLE = re.compile(rf"\b(?:from|join)\s+({_NAME}(?:\.{_NAME}){{0,2}})(?![\w.-]|\s*\()", re.I)
_CTE = re.compile(r"(\w+)\s+as\s*(?:not\s+)?(?:materialized\s*)?\(", re.I)
# The clock, chance, a file, or a name that is worked out while running.
_UNKNOWABLE = re.compile(
    r"\b(?:current_(?:date|datetime|timestamp)|run_started_at)\b"
    r"|\b(?:now|today|rand|random|uuid|generate_uuid|read_\w+|external_query|get_relation)\s*\("
    r"""|\b(?:from|join)\s+'[^'\n]*[./][^'\n]*'|\benv_var\((?!\s*['"]\w+['"]\s*[,)])"""
    r"|\b(?:from|join)\s+[`\"]?[\w.-]*\{\{\s*(?:target|var|env_var)\b",
    re.I,
)


def env_vars_in(code: str) -> list[str]:
    return sorted(set(_ENV_VAR.findall(code)))


def tables_in(code: str) -> list[str]:
    """The names after `from` or `join`. Those that are no table of the warehouse do no harm."""
    sql = _JINJA.sub("()", code)
    return sorted(set(_TABLE.findall(sql)) - set(_CTE.findall(sql)))


def reads_the_unknowable(code: str) -> bool:
    return bool(_UNKNOWABLE.search(code))


def with_outside(graph: Graph, warehouse: Warehouse) -> Graph:
    """With today's variables and tables in each definition."""
    version_of = cache(warehouse.version_of)

    def reading(model: Model) -> Model:
        # A name in full is surely a table, even if it is out of sight.
        tables = [e for e in model.outside_tables if e.count(".") > 1 or version_of(e) != ""]
        parts = {f"table {each}": str(version_of(each)) for each in tables if version_of(each)}
        is_volatile = model.is_volatile or len(parts) < len(set(tables))
        parts |= {f"variable {e}": _digest(e, os.environ.get(e)) for e in model.env_vars}
        definition = fingerprint_of(model.definition, sorted(parts.items()))[:8]
        return replace(
            model,
            definition=definition if parts else model.definition,
            parts=model.parts | parts,
            is_volatile=is_volatile,
            outside_tables=tables,
        )

    changed = [reading(m) for m in graph.models.values() if m.env_vars or m.outside_tables]
    return graph.replacing(changed)


@cache
def _digest(name: str, value: str | None) -> str:
    """The value may be a secret, so its hash is slow to try, and too short to confirm a guess."""
    return hashlib.pbkdf2_hmac("sha256", repr(value).encode(), name.encode(), 20_000).hex()[:6]
