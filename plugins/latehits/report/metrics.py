"""The dbt project's metrics as plain SQL, so that the report needs no MetricFlow."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import yaml

from latehits.resources import resource

_AGGREGATES = {"sum": "sum({})", "average": "avg({})", "count_distinct": "count(distinct {})"}
_DIMENSION = re.compile(r"\{\{ Dimension\('\w+__(\w+)'\) \}\}")


@dataclass(frozen=True)
class Source:
    """The rows that a metric adds up."""

    model: str
    date: str
    condition: str


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    description: str
    source: Source
    sql: str
    # Its value where there are no rows.
    empty: int | None = None


@cache
def metrics() -> dict[str, Metric]:
    found: dict[str, Metric] = {}
    for file in sorted((resource("dbt") / "models/metrics").glob("*.yml")):
        content = yaml.safe_load(file.read_bytes())
        for each in content.get("metrics", []):
            [model] = content["semantic_models"]
            is_ratio = each["type"] == "ratio"
            found[each["name"]] = _ratio(each, found) if is_ratio else _simple(each, model)
    return found


def _simple(metric: Mapping[str, Any], model: Mapping[str, Any]) -> Metric:
    parts = {each["name"]: each for each in (*model["dimensions"], *model["measures"])}

    def sql(name: str) -> str:
        return str(parts[name].get("expr", name))

    given = metric["type_params"]["measure"]
    measure = given if isinstance(given, dict) else {"name": given}
    source = Source(
        model=model["model"].split("'")[1],
        date=sql(model["defaults"]["agg_time_dimension"]),
        condition=_DIMENSION.sub(lambda found: f"({sql(found[1])})", metric["filter"]),
    )
    total = _AGGREGATES[parts[measure["name"]]["agg"]].format(sql(measure["name"]))
    empty = measure.get("fill_nulls_with")
    return Metric(metric["name"], metric["label"], metric["description"], source, total, empty)


def _ratio(metric: Mapping[str, Any], known: Mapping[str, Metric]) -> Metric:
    part, whole = (known[metric["type_params"][side]] for side in ("numerator", "denominator"))
    words = {key: metric[key] for key in ("name", "label", "description")}
    return replace(part, **words, sql=f"{part.sql} / nullif({whole.sql}, 0)", empty=None)
