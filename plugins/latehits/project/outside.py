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
_COMMENT = re.compile(r"--[^\n]*|/\*.*?\*/|('[^'\n]*')", re.DOTALL)
_STATEMENT = re.compile(r"\{%.*?%\}", re.DOTALL)
# With the macro that it calls, and the text that is its first argument.
_EXPRESSION = re.compile(
    r"""\{\{-?\s*(?:latehits\.)?(?:(\w+)\s*\(\s*(?:['"]([^'"]*))?|(this)\b)?.*?\}\}""", re.DOTALL
)
# Stands for what Jinja works out while running.
_COMPUTED = "__computed__"
_PART = r"""(?:`[^`\n]+`|"[^"\n]+"|[\w-]+)"""
_TOKEN = re.compile(rf"'[^']*'|{_PART}(?:\.{_PART})*|\S")
_ENDS_FROM = {"select", "where", "group", "having", "qualify", "window", "order", "limit"}
# The clock, chance, a file, or a query of Jinja's own.
_UNKNOWABLE = re.compile(
    r"\b(?:current_(?:date|datetime|timestamp)|run_started_at)\b"
    r"|\b(?:now|today|rand|random|uuid|generate_uuid|read_\w+|external_query)\s*\("
    r"""|\b(?:get_relation|run_query|load_result)\(|\benv_var\((?!\s*['"]\w+['"]\s*[,)])""",
    re.I,
)


def env_vars_in(code: str) -> list[str]:
    return sorted(set(_ENV_VAR.findall(code)))


def tables_in(code: str) -> list[str]:
    """A name that turns out to be no table of the warehouse does no harm."""
    return sorted(name for name in _read_by_name(code) if not _is_unknowable(name))


def reads_the_unknowable(code: str) -> bool:
    return bool(_UNKNOWABLE.search(code)) or any(map(_is_unknowable, _read_by_name(code)))


def _is_unknowable(name: str) -> bool:
    return _COMPUTED in name or name.startswith("'")


def _read_by_name(code: str) -> set[str]:
    """What its `from` clauses list, but for its parents and its own CTEs."""
    computing = {None, "var", "env_var", *re.findall(r"\bmacro\s+(\w+)", code)}

    def as_sql(jinja: re.Match[str]) -> str:
        if jinja[1] == "deduplicate" and jinja[2]:
            return f"(from {jinja[2]})"
        return _COMPUTED if (jinja[1] or jinja[3]) in computing else "()"

    sql = _STATEMENT.sub(" ", _EXPRESSION.sub(as_sql, code))
    words = ["(", *_TOKEN.findall(_COMMENT.sub(r"\1 ", sql)), "", ""]
    # For each open bracket, the clause. None is no query's, as in `extract(day from x)`.
    clauses: list[str | None] = ["select"]
    names, ctes = set(), set()
    for before, word, after, then in zip(words, words[1:], words[2:], words[3:], strict=False):
        before, keyword = before.lower(), word.lower()
        if word in "([{":
            clauses.append(None)
        elif word in ")]}":
            clauses = clauses[:-1] or ["select"]
        elif keyword in _ENDS_FROM:
            clauses[-1] = "select"
        elif keyword == "from" and before != "distinct" and (clauses[-1] or before == "("):
            clauses[-1] = "from"
        elif before == "join" or (clauses[-1] == "from" and before in ("from", ",")):
            names |= set() if after == "(" else {word}
        elif after.lower() == "as" and then.lower() in ("(", "not", "materialized"):
            ctes.add(word)
    return names - ctes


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
