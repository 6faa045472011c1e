"""`latehits sources`: the marts as the sources of another dbt project."""

import re
from datetime import UTC, datetime, timedelta
from math import ceil
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import yaml

from latehits.cli.console import say
from latehits.cli.files import writing
from latehits.cli.options import Target
from latehits.errors import BadInput
from latehits.pipeline import Pipeline
from latehits.warehouses.base import OPS_SUFFIX

_HEADER = "# Written by `latehits sources`. Write it again after an upgrade or new settings.\n"
_JINJA = re.compile(r"\{[{%#]")


def write_sources(target: Target, output: Path | None) -> None:
    marts = [
        (model, _freshness(pipeline, target.settings.separate_ops_schema))
        for pipeline in target.compiled_pipelines()
        for model in pipeline.graph.models.values()
        if model.is_mart
    ]
    first = marts[0][0]
    source = {
        "name": "latehits",
        "description": "The marts that latehits builds.",
        "database": first.database,
        "schema": first.schema,
        "tables": [
            {
                "name": table.table,
                "description": _as_text(table.description),
                "config": freshness,
                "columns": [
                    {"name": name, "description": _as_text(text)}
                    for name, text in table.columns.items()
                ],
            }
            for table, freshness in marts
            if (table.database, table.schema) == (first.database, first.schema)
        ],
    }
    text = _HEADER + yaml.safe_dump({"version": 2, "sources": [source]}, sort_keys=False, width=100)
    if output is None:
        print(text, end="")
        return
    with writing(output):
        if output.exists() and not output.read_bytes().startswith(_HEADER.strip().encode()):
            raise BadInput(f"{output} was not written by this command. Choose another --output.")
        output.write_text(text)
    say(f"Wrote {output}, with {len(source['tables'])} tables.", "green")


def _freshness(pipeline: Pipeline, is_ledger_apart: bool) -> dict[str, Any]:
    """From the ledger: a mart may have no rows on a quiet day, and scanning it would cost."""
    limits = pipeline.settings.freshness
    winter_and_summer = [datetime(2025, month, 1) for month in (1, 7)]
    offsets = [
        ZoneInfo(each.timezone).utcoffset(moment) or timedelta()
        for each in pipeline.properties
        for moment in winter_and_summer
    ]
    # dbt counts from the start, in UTC, of the newest built day. The next day ends this much later.
    next_day_ends = 48 - min(offsets) / timedelta(hours=1)
    hours = {"warn_after": limits.warn_after_hours, "error_after": limits.page_after_hours}
    schema = f"this.schema ~ '{OPS_SUFFIX}'" if is_ledger_apart else "this.schema"
    # A finished export is never late.
    now = datetime.now(UTC)
    live = [each for each in pipeline.properties if each.last_day >= each.today(now)]
    if not live:
        return {"freshness": None}
    owners = ", ".join(f"'{each.id}'" for each in live)
    return {
        "loaded_at_query": (
            "select cast(min(newest) as timestamp) from (select max(day) as newest"
            f" from {{{{ this.replace_path(schema={schema}, identifier='ops_ledger') }}}}"
            f" where pipeline = '{pipeline.name}' and property_id in ({owners})"
            " and status = 'built' and shard_kind in ('daily', 'partial')"
            " group by property_id) as properties"
        ),
        "freshness": {
            name: {"count": ceil(next_day_ends + after), "period": "hour"}
            for name, after in hours.items()
            if after is not None
        },
    }


def _as_text(description: str) -> str:
    """dbt renders a description as Jinja."""
    return _JINJA.sub(lambda opening: f"{{{{ '{opening[0]}' }}}}", description.strip())
