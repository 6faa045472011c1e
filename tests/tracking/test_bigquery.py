"""Breaks and their explanation on the BigQuery stand-in, from the same counts as on DuckDB."""

import pytest
from google.auth.credentials import AnonymousCredentials
from google.cloud import bigquery

from latehits.explain.advice import advice_from, first_plan
from latehits.explain.days import Days
from latehits.explain.tables import Tables
from tests.bigquery import rules
from tests.bigquery.standin import StandIn
from tests.bigquery.standin.arrow import table_from_arrow
from tests.models.building import on
from tests.support.events import purchase, write_days
from tests.support.models import Models
from tests.tracking.shop import without_value

GIVEN = ["int_tracking__counts", "fct_event_daily", "fct_sessions", "fct_item_daily"]
BUILT = ["int_tracking__rates", "int_tracking__plan_faults", "fct_tracking_breaks"]


def orders(day, **params):
    at = f"{on(day)} 10:00"
    return [purchase(at, f"{day}-{n}", 5.0, device=str(n), **params) for n in range(4)]


def said(query, prefix, ga4):
    tables = Tables(query, "'{}'".format, str, {name: prefix + name for name in GIVEN + BUILT})
    days = Days(tables, [on(8)])
    found = [days.explain("default", on(8), metric) for metric in (None, "events", "purchase")]
    return found, first_plan(tables, ga4, [on(1)]), list(advice_from(tables, ga4, [on(1)]))


@pytest.mark.slow
@pytest.mark.bigquery
def test_both_engines_find_and_say_the_same(tmp_path):
    plan = [{"event": "purchase", "params": {"tier": "string"}}]
    site = Models(tmp_path, ga4={"tracking_plan": plan})
    rows = [row for day in range(1, 8) for row in orders(day, tier="a")]
    write_days(site.export, rows + without_value(orders(8, Tier="a"), lambda row: True))
    site.load(on(1), on(8))
    breaks = "select * from {}fct_tracking_breaks order by kind"
    expected = site.rows(breaks.format(""))
    assert [row["kind"] for row in expected] == ["off_plan", "renamed", "vanished"]

    with StandIn() as standin:
        options = {"api_endpoint": standin.url}
        client = bigquery.Client("acme", AnonymousCredentials(), client_options=options)
        client.create_dataset("shop")

        def query(sql):
            return [dict(row) for row in client.query(sql, job_retry=None).result()]

        for name in GIVEN:
            standin.catalog.create(table_from_arrow(f"acme.shop.{name}", site.arrow(name)))
        for name in BUILT:
            query(f"create table shop.{name} as ({site.bigquery_sql(name, 'shop')}\n)")
        assert query(breaks.format("shop.")) == expected
        assert said(query, "shop.", site.settings.ga4) == said(site.rows, "", site.settings.ga4)
        assert rules.too_complex(standin.jobs) == []
