"""The dbt project's Jinja as DuckDB's SQL, in milliseconds where dbt takes seconds to parse.

It has only as much of dbt as the models use. tests/marts/test_built.py holds it to a real build.
"""

import datetime
import re
from functools import cache, partial
from types import SimpleNamespace

import jinja2

_JINJA = jinja2.Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
_MACRO = re.compile(r"(\{%-?\s*)(macro|test) (\w+)")
_MATERIALIZATION = re.compile(r"\{% materialization.*?endmaterialization %\}", re.DOTALL)
_template = cache(_JINJA.from_string)


class _Returned(Exception):
    pass


class Renderer:
    """`given` adds to what Jinja sees, and replaces the macros of its names."""

    def __init__(self, macro_files, variables, **given):
        self.names = names = dict(_JINJA.globals)
        for text in macro_files:
            module = _template(_as_plain_jinja(text)).make_module(names, shared=True)
            names |= {
                name.removeprefix("raw_"): partial(_call, macro)
                for name, macro in vars(module).items()
                if name.startswith("raw_")
            }
        names |= {
            "execute": True,
            "project_name": "latehits",
            "latehits": names,
            "return": _return,
            "var": variables.get,
            "modules": {"re": re, "datetime": datetime},
            "exceptions": {"raise_compiler_error": _refuse},
            "target": {"type": "duckdb"},
            "source": lambda *_: "",
            "dbt": {
                "hash": lambda text: f"md5({text})",
                "datediff": lambda start, end, part: f"date_diff('{part}', {start}, {end})",
                "date_trunc": lambda part, day: f"date_trunc('{part}', {day})",
            },
            "adapter": SimpleNamespace(
                dispatch=lambda name, _: names[f"duckdb__{name}"],
                quote=lambda name: f'"{name}"',
                get_columns_in_relation=lambda table: names["query_columns"](f"from {table}"),
            ),
            **given,
        }

    def render(self, text):
        template = _template(text)
        return "".join(template.root_render_func(template.new_context(self.names, shared=True)))


def _as_plain_jinja(text):
    """Renamed as dbt does it, so that a macro's neighbours too call it through `_call`."""
    text = _MATERIALIZATION.sub("", text).replace("endtest", "endmacro")
    return _MACRO.sub(lambda m: f"{m[1]}macro raw_{'test_' * (m[2] == 'test')}{m[3]}", text)


def _call(macro, /, *arguments, **options):
    try:
        return macro(*arguments, **options)
    except _Returned as returned:
        return returned.args[0]


def _return(value):
    raise _Returned(value)


def _refuse(message):
    raise ValueError(message)
