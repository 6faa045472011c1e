"""The same stories and feeds through the BigQuery stand-in give DuckDB's tables."""

import json

import duckdb
import pytest

from latehits.builtin.pipelines import builtin_pipeline
from latehits.cli.building import run_daily, run_reprocess
from latehits.dates import DateRange
from latehits.plan.request import Request
from latehits.settings import load_settings
from tests.bigquery import rules
from tests.bigquery.engines import bigquery_tables, copy_shards, differences, duckdb_tables
from tests.bigquery.standin import StandIn
from tests.bigquery.standin.arrow import table_from_arrow
from tests.marts import world
from tests.marts.conftest import settings
from tests.models.building import copy_of, on, values


def fill(standin, site):
    for name in ("shop", "club"):
        copy_shards(site.folder / name, standin, f"acme.{name}")
    standin.catalog.add_dataset("acme.ads")
    queries = {f"acme.ads.{name}": f"from ads.{name}" for name in world.TABLES}
    for file in (site.folder / "shop").glob("*.json"):
        queries[f"acme.shop.{file.stem}"] = f"from read_json('{file}')"
    with duckdb.connect(site.warehouse, read_only=True) as connection:
        for name, query in queries.items():
            standin.catalog.create(table_from_arrow(name, connection.sql(query).to_arrow_table()))


def tables_that_differ(standin, embedded):
    """The stand-in stores no rows for a view."""
    views = values(embedded, "select view_name from duckdb_views() where not internal")
    found = differences(bigquery_tables(standin), duckdb_tables(embedded.warehouse))
    return {name: each for name, each in found.items() if name not in views}


@pytest.mark.slow
def test_a_first_build_and_a_restatement_equal_duckdbs(site, tmp_path, monkeypatch):
    from latehits.airflow.google import HookIdentity

    embedded = copy_of(site, tmp_path, ga4=settings(site.folder))
    google = {"project": "acme", "connection": "marts"}
    properties = [{"id": name, "dataset": name} for name in ("shop", "club")]
    given = load_settings(embedded.config, {"bigquery": google, "ga4": {"properties": properties}})
    connection = {"conn_type": "google_cloud_platform", "extra": {"is_anonymous": True}}
    monkeypatch.setenv("AIRFLOW_CONN_MARTS", json.dumps(connection))
    with StandIn() as standin:
        monkeypatch.setenv("BIGQUERY_EMULATOR_HOST", standin.url)
        fill(standin, site)
        pipeline = builtin_pipeline("ga4", given, HookIdentity(given.bigquery))
        pipeline.project.compile()
        request = Request(DateRange(on(1), on(32)), batch_days=32)
        run_reprocess(pipeline, request, "", dry_run=False)
        assert tables_that_differ(standin, embedded) == {}

        (tmp_path / "spend.csv").write_text(world.SPEND.replace("10.00", "11.00"))
        embedded.run(on(32))
        run_daily(pipeline, on(32))
        assert tables_that_differ(standin, embedded) == {}
        jobs = standin.jobs
        assert rules.refused(jobs) + rules.too_complex(jobs) + rules.unpruned(jobs) == []
