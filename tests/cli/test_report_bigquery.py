"""The report's queries, through Google's client against the stand-in."""

from datetime import date

import pytest

from latehits.facts import Load
from latehits.report.facts import Facts
from latehits.report.page import render
from latehits.run.status import status_of
from tests.bigquery.path_support import site_on
from tests.bigquery.standin import StandIn

# Each has a row on the newest loaded day, and one from before the days that are charted.
TABLES = {
    "int_ga4__daily_counts": ("event_date", "7 as events"),
    "int_ga4__expected_events": ("event_date", "200.5 as expected_events"),
    "fct_channel_daily": ("date_day", "'Email' as channel, 3 as sessions, 9.5 as revenue_usd"),
}


@pytest.mark.bigquery
def test_the_report_reads_only_the_charted_days(tmp_path, monkeypatch):
    with StandIn() as standin:
        pipeline = site_on(
            standin, monkeypatch, tmp_path, {"export_dataset": "latehits"}
        ).pipeline()
        warehouse, reader = pipeline.warehouse, pipeline.graph.models["stg_ga4__events"]
        load = {"kind": "daily", "fingerprint": "v1", "loaded_rows": 7}
        load |= {"reader": reader.name, "definition": reader.definition}
        pipeline.ledger.write(
            Load(property_id="default", day=day, **load)
            for day in (date(2023, 3, 1), date(2024, 3, 1))
        )
        warehouse.query("create table acme.latehits.stg_ga4__events (event_date date)")
        for name, (day, columns) in TABLES.items():
            warehouse.query(
                f"create table acme.latehits.{name} partition by {day}"
                f" options (require_partition_filter = true) as select 'default' as property_id,"
                f" {day}, {columns} from unnest([date '2023-03-01', date '2024-03-01']) as {day}"
            )
        status = status_of(pipeline)
        page, facts = render([status]), Facts(status)
        assert [row["events"] for row in facts.events] == [7]
        assert [row["usual"] for row in facts.expected_events] == [200.5]
        assert [(row["sessions"], row["revenue"]) for row in facts.channels] == [(3, 9.5)]
    assert '<figure class="events"' in page
    assert '<figure class="channels"' in page
