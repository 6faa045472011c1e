"""What holds for every GA4 model and every blocking test, checked on the demo's clean data."""

import json
import re
from dataclasses import replace

import pytest
import yaml

from latehits.demo.export import write_export
from latehits.project import runner
from latehits.resources import resource
from tests.models.building import copy_of, on, values
from tests.support.site import ALL_MARTS, Site

DBT = resource("dbt")
FIRST_DAY, LAST_DAY = on(1), on(16)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("clean"), ga4=ALL_MARTS)
    write_export(site.export, FIRST_DAY, LAST_DAY)
    site.reprocess(FIRST_DAY, LAST_DAY)
    return site


@pytest.fixture(scope="module")
def described():
    """The YAML entry of each model and seed."""
    files = [yaml.safe_load(path.read_text()) for path in DBT.glob("[ms]*s/**/*.yml")]
    return {e["name"]: e for file in files for e in file.get("models", []) + file.get("seeds", [])}


def test_no_data_test_fires_on_clean_data(site):
    assert site.checks() == []
    # Large and long enough for the volume tests to have judged it.
    [(baseline, sessions)] = values(
        site,
        "select min(expected_events), (select count(*) from fct_sessions"
        f" where session_date = '{LAST_DAY}') from int_ga4__expected_events",
    )
    assert min(baseline, sessions) >= 100


def test_every_model_and_every_column_is_documented(site, described):
    stored = dict(
        values(site, "select table_name, list(column_name) from duckdb_columns() group by 1")
    )
    for name in site.pipeline().graph.models:
        documented = [c["name"] for c in described[name]["columns"] if c.get("description")]
        assert described[name].get("description"), name
        assert sorted(documented) == sorted(stored[name]), name


def test_the_definitions_page_names_every_table_setting_and_alarm(site):
    graph = site.pipeline().graph
    defaults = yaml.safe_load((DBT / "dbt_project.yml").read_text())["vars"]["latehits_defaults"]
    names = {*graph.models, *defaults, *defaults["thresholds"]} - {"properties"}
    names |= {test.name for test in graph.tests.values() if test.level != "block"}
    page = "".join((DBT.parent / "docs" / n).read_text() for n in ("definitions.md", "marts.md"))
    assert {name for name in names if name not in page} == set()


def test_every_mart_has_an_enforced_contract(site):
    manifest = json.loads((site.pipeline().project.compiled / "manifest.json").read_text())
    models = [node for node in manifest["nodes"].values() if node["resource_type"] == "model"]
    assert {node["contract"]["enforced"] for node in models if "marts" in node["fqn"]} == {True}


def test_no_model_asks_for_its_engine_or_the_time():
    forbidden = (
        r"\btarget\.(type|name)|adapter\.type|current_(date|timestamp)|\bnow\(|run_started_at"
    )
    models = list(DBT.glob("models/**/*.sql"))
    assert models
    assert [path.name for path in models if re.search(forbidden, path.read_text())] == []


def test_every_blocking_test_fires_on_a_corrupt_table_on_the_written_dates_only(site, tmp_path):
    corrupt = copy_of(site, tmp_path, ga4=ALL_MARTS)
    pipeline = corrupt.pipeline()
    tests = [test for test in pipeline.graph.tests.values() if test.level == "block"]
    tested = {name: pipeline.graph.models[name] for test in tests for name in test.models}
    assert {name for name in pipeline.graph.models if name.startswith(("fct_", "dim_"))} - set(
        tested
    ) == {"fct_content_events"}

    # In each table: a row twice over, and a row with nothing but its date.
    for name, model in tested.items():
        dated = f"select date '{LAST_DAY}' as {model.date_column}"
        corrupt.rows(
            f"insert into {name} select * from {name}"
            + (f" where {model.date_column} = '{LAST_DAY}'" if model.date_column else "")
            + f"; insert into {name} by name "
            + (dated if model.date_column else "select 'default' as property_id")
        )
    corrupt.rows(
        "update int_ga4__daily_counts set events = events - 1"
        f" where event_date = '{LAST_DAY}';"
        f" update int_ga4__sessions set channel = 'Pigeon' where session_date = '{LAST_DAY}'"
    )

    def passing(day):
        dates = {"start_date": str(day), "end_date": str(day)}
        outcome = runner.build(
            pipeline.project,
            [],
            # As warnings, or the first failure would skip the rest.
            [replace(test, level="warn") for test in tests],
            run_vars=dates,
            credentials=pipeline.warehouse.dbt_credentials(),
            on_log=print,
        )
        return {test.name for test in tests if outcome.results[test.name].status != "warn"}

    assert passing(LAST_DAY) == set()
    whole = (["dim_users"], ["fct_cohorts"])
    assert passing(on(200)) == {test.name for test in tests if test.models not in whole}
