"""The queries of the report and of MetricFlow, through Google's client against the stand-in."""

from datetime import date

import pytest
import yaml

from latehits.facts import Load
from latehits.project.metricflow import MetricFlow
from latehits.report.facts import Facts
from latehits.report.overview import overviews
from latehits.report.page import render
from latehits.resources import resource
from latehits.run.status import status_of
from tests.bigquery.path_support import site_on
from tests.bigquery.standin import StandIn
from tests.support.site import ALL_MARTS

# Each has a row on the newest loaded day, and one from before the days that are shown.
TABLES = {
    "int_ga4__daily_counts": {"events": 7},
    "int_ga4__expected_events": {"expected_events": 200.5},
    "fct_sessions": {"transactions": 1},
    "fct_transactions": {"transaction_type": "purchase", "revenue_base": 9.5},
    "fct_campaign_daily": {"revenue_base": 9.5, "cost_base": 2},
    "fct_item_daily": {"quantity": 3},
    "fct_funnel_daily": {},
    "fct_cohorts": {},
}
_ANY = {"string": "'default'", "int64": "1", "float64": "1.0", "boolean": "false"}


def create(warehouse, model, given, must_prune=True):
    [file] = resource("dbt").glob(f"models/**/{model.name}.yml")
    columns = []
    for each in yaml.safe_load(file.read_text())["models"][0]["columns"]:
        name, kind = each["name"], each.get("data_type", "string")
        value = repr(given[name]) if name in given else _ANY.get(kind, "day")
        columns.append(f"{'day' if name == model.date_column else value} as {name}")
    warehouse.query(
        f"create table acme.latehits.{model.name}"
        + f" partition by {model.date_column} options (require_partition_filter = true)"
        * bool(model.date_column and must_prune)
        + f" as select {', '.join(columns)}"
        " from unnest([date '2023-03-01', date '2024-03-02']) as day"
    )


@pytest.mark.bigquery
def test_the_report_reads_only_its_days_and_metricflow_agrees(tmp_path, monkeypatch):
    with StandIn() as standin:
        google = {"export_dataset": "latehits"}
        pipeline = site_on(standin, monkeypatch, tmp_path, google, ga4=ALL_MARTS).pipeline()
        warehouse, reader = pipeline.warehouse, pipeline.graph.models["stg_ga4__events"]
        load = {"kind": "daily", "fingerprint": "v1", "loaded_rows": 7}
        load |= {"reader": reader.name, "definition": reader.definition}
        pipeline.ledger.write(
            Load(property_id="default", day=day, **load)
            for day in (date(2023, 3, 1), date(2024, 3, 2))
        )
        warehouse.query("create table acme.latehits.stg_ga4__events (event_date date)")
        for name, given in TABLES.items():
            create(warehouse, pipeline.graph.models[name], given)
        status = status_of(pipeline)
        [shown] = overviews(status, None)
        page, facts = render([status], [shown]), Facts(status)
        assert [row["events"] for row in facts.events] == [7]
        assert [row["usual"] for row in facts.expected_events] == [200.5]

        expected = {"users": 1, "conversion_rate": 1, "revenue": 9.5, "roas": 4.75}
        assert expected.items() <= shown.totals.lines[0].now.items()
        # latehits' own tables do not ask for a filter, and MetricFlow's may not prune.
        for name in ("fct_sessions", "fct_transactions", "fct_campaign_daily"):
            warehouse.query(f"drop table acme.latehits.{name}")
            create(warehouse, pipeline.graph.models[name], TABLES[name], must_prune=False)
        flow = MetricFlow(pipeline.project.compiled, "bigquery")
        sql = flow.sql(list(expected), ["channel"], period=shown.figures.period)
        assert warehouse.query(sql) == [{"channel": "default", **expected}]
    for part in (
        "events",
        "channels",
        "campaigns",
        "funnel",
        "landing-pages",
        "products",
        "cohorts",
    ):
        assert f' class="{part}"' in page
