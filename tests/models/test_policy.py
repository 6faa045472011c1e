"""What holds for every GA4 model, checked on the demo's clean data."""

import re

import pytest
import yaml

from latehits.demo.export import write_export
from latehits.demo.spend import write_spend
from latehits.resources import resource
from tests.models.building import on, values
from tests.support.models import Models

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
    for name in site.names():
        described = site.described[name]
        documented = [each["name"] for each in described["columns"] if each.get("description")]
        assert described.get("description"), name
        stored = [row["column_name"] for row in site.rows(f"describe {name}")]
        assert sorted(documented) == sorted(stored), name


def test_the_definitions_page_names_every_table_setting_and_alarm(site):
    defaults = yaml.safe_load((DBT / "dbt_project.yml").read_text())["vars"]["latehits_defaults"]
    names = {*site.names(), *site.alarms(), *defaults, *defaults["thresholds"]} - {"properties"}
    page = "".join((DBT.parent / "docs" / n).read_text() for n in ("definitions.md", "marts.md"))
    assert {name for name in names if name not in page} == set()


def test_no_model_asks_for_its_engine_or_the_time():
    forbidden = (
        r"\btarget\.(type|name)|adapter\.type|current_(date|timestamp)|\bnow\(|run_started_at"
    )
    models = list(DBT.glob("models/**/*.sql"))
    assert models
    assert [path.name for path in models if re.search(forbidden, path.read_text())] == []
