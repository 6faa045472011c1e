"""What holds for every GA4 model, checked on the demo's clean data."""

import ast
import re

import duckdb
import pytest
import yaml
from dbt.compilation import InjectedCTE, inject_ctes_into_sql

from latehits.demo.export import write_export
from latehits.demo.spend import write_spend
from latehits.resources import resource
from tests.models.building import on, values
from tests.support.models import Models
from tests.support.rendering import Renderer

DBT = resource("dbt")
FIRST_DAY, LAST_DAY = on(1), on(16)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Models(tmp_path_factory.mktemp("clean"), ga4={"spend": "spend.csv"})
    write_export(site.export, FIRST_DAY, LAST_DAY)
    write_spend(site.folder / "spend.csv", FIRST_DAY, LAST_DAY)
    return site.load(FIRST_DAY, LAST_DAY)


def test_no_data_test_fires_on_clean_data(site):
    assert [test for test in site.alarms() if site.failures(test)] == []
    # Large and long enough for the volume tests to have judged it.
    [(baseline, sessions)] = values(
        site,
        "select min(expected_events), (select count(*) from fct_sessions"
        f" where session_date = '{LAST_DAY}') from int_ga4__expected_events",
    )
    assert min(baseline, sessions) >= 100


def test_every_model_and_every_column_is_documented(site):
    for name in [*site.names(), "int_events"]:
        described = site.described[name]
        documented = [each["name"] for each in described["columns"] if each.get("description")]
        assert described.get("description"), name
        stored = [row["column_name"] for row in site.rows(f"describe {name}")]
        assert sorted(documented) == sorted(stored), name


def test_the_definitions_page_names_every_table_setting_and_alarm(site):
    defaults = yaml.safe_load((DBT / "dbt_project.yml").read_text())["vars"]["latehits_defaults"]
    names = {*site.names(), *site.alarms(), *defaults, *defaults["thresholds"]} - {"properties"}
    pages = ("definitions.md", "marts.md", "tracking.md")
    page = "".join((DBT.parent / "docs" / each).read_text() for each in pages)
    assert {name for name in names if name not in page} == set()


def test_every_ephemeral_model_but_the_events_is_private(site):
    """It holds the dates of the model that it is a step of, which would be wrong for any other."""
    steps = {path.stem for path in DBT.glob("models/**/*.sql") if "'ephemeral'" in path.read_text()}
    public = {name for name in steps if "access" not in site.described[name].get("config", {})}
    assert public == {"int_events"}


@pytest.mark.parametrize("engine", ["duckdb", "bigquery"])
@pytest.mark.parametrize("value", ["a\\", "a\\'b", "\\\\", "'\\\n\\", "\\\\''"])
def test_dbt_splices_an_ephemeral_model_in_whatever_text_the_settings_hold(engine, value):
    macros = [(DBT / "macros/dialect/text.sql").read_text()]
    literal = Renderer(macros, {"value": value}, target={"type": engine}).render(
        "{{ text(var('value')) }}"
    )
    sql = f"select {literal}, ';' as after"
    assert inject_ctes_into_sql(sql, [InjectedCTE("x", "x as (select 1)")]).endswith(sql)
    if engine == "duckdb":
        assert duckdb.sql(sql).fetchall() == [(value, ";")]
    else:  # These escapes mean the same in Python.
        assert ast.literal_eval(literal) == value


def test_no_model_asks_for_its_engine_or_the_time():
    forbidden = (
        r"\btarget\.(type|name)|adapter\.type|current_(date|timestamp)|\bnow\(|run_started_at"
    )
    models = list(DBT.glob("models/**/*.sql"))
    assert models
    assert [path.name for path in models if re.search(forbidden, path.read_text())] == []
