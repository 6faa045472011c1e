"""`latehits metrics`."""

import csv
import sys
from datetime import datetime

from latehits.cli.console import say
from latehits.cli.options import Target
from latehits.dates import DateRange
from latehits.errors import BadInput
from latehits.plan.request import split_names
from latehits.text_table import aligned


def print_metrics(
    target: Target, names: str, by: str, where: str, period: DateRange | None, *, only_sql: bool
) -> None:
    try:
        from latehits.project.metricflow import MetricFlow
    except ModuleNotFoundError as error:
        raise BadInput(f"{error}. Install latehits with its extra `metrics`.") from None

    if not target.settings.ga4.marts.metrics:
        raise BadInput("The metrics are switched off. Set ga4.marts.metrics to true.")
    pipeline = target.compiled_pipeline("ga4")
    flow = MetricFlow(pipeline.project.compiled, pipeline.project.env["LATEHITS_DBT_TARGET"])
    if not names:
        say("\n".join(aligned(sorted(flow.descriptions.items()))))
        return
    asked, groups = split_names(names), split_names(by)
    sql = flow.sql(asked, groups, where, period)
    if only_sql:
        print(sql)
        return
    warehouse = pipeline.warehouse.for_readers()
    if not warehouse.tables({pipeline.graph.models["fct_sessions"].schema}):
        raise BadInput("Nothing is built yet. `latehits status` gives the command that builds it.")
    rows = warehouse.query(sql)
    columns = [each for each in (rows[0] if rows else groups) if each not in asked] + asked
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_cell(row[each]) for each in columns] for row in rows)


def _cell(value: object) -> object:
    """MetricFlow gives a day as its midnight, and a sum of floats ends in noise."""
    if isinstance(value, datetime):
        return value.date()
    return round(value, 6) if isinstance(value, float) else value
