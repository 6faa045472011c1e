"""A new project with a seed and a model of its own, as BI tools and other dbt projects see it."""

import json
import re
import shlex
import subprocess
from datetime import UTC, datetime, timedelta
from textwrap import dedent

import pytest
import yaml

from latehits.facts import DayRow
from latehits.ledger.store import Ledger
from latehits.project import runner
from latehits.run.status import status_of
from latehits.warehouses.duckdb import DuckDBWarehouse
from tests.cli.calling import latehits
from tests.models.building import copy_of, values
from tests.project.test_manual import ROOT, blocks
from tests.project.test_package import dbt
from tests.support.events import event, page_view, write_days
from tests.support.site import Site

NEWEST = datetime.now(UTC).date() - timedelta(5)
SETTINGS = {
    "ga4": {
        "properties": [{"timezone": "America/New_York"}],
        "custom_columns": [{"name": "author"}],
    },
    "custom_models": "sql",
    "separate_ops_schema": True,
}
MANUAL = ROOT / "docs/extending.md"
[OF_A_MART, UNIT_TEST, WORKFLOW, *_] = blocks("yaml", [MANUAL])
OWN = {
    "models/marts.yml": OF_A_MART,
    "models/fct_searches.yml": UNIT_TEST,
    "models/author.yml": """
        models:
          - name: fct_pageviews
            columns:
              - {name: event_key, tests: [unique]}
              - {name: author, description: Who wrote it., data_tests: [short]}
    """,
    "dbt_project.yml": "{name: ours, vars: {mark: '!'}, models: {ours: {loud: {+tags: noisy}}}}",
    "packages.yml": "packages: [local: vendor/text]",
    "vendor/text/dbt_project.yml": "name: strings",
    "vendor/text/macros/up.sql": "{% macro up(text) %}upper({{ text }}){% endmacro %}",
    "vendor/text/seeds/marks.csv": "mark\n?\n",
    "macros/shout.sql": """
        {% macro shout(text) %}{{ strings.up(text) }} || '{{ var('mark') }}'{% endmacro %}
    """,
    "models/loud/fct_loud.sql": """
        {% set window = date_window('event_date') %}
        select event_date, {{ shout('team') }} || mark as team from {{ ref('fct_mine') }}
        cross join {{ ref('marks') }} where event_date {{ window.reads }}
    """,
    "tests/generic/short.sql": """
        {% test short(model, column_name) %}
        select * from {{ model }} where length({{ column_name }}) > 50
        {% endtest %}
    """,
    "tests/is_quiet.sql": "{{ config(severity='warn') }} select * from {{ ref('fct_loud') }}",
    "tests/of_no_model.sql": "{{ config(severity='warn') }} select 1 as n",
    "fct_mine.sql": """
        {% set window = date_window('event_date') %}
        select event_date, team from {{ ref('fct_pageviews') }}
        inner join {{ ref('teams') }} using (page_path) where event_date {{ window.reads }}
    """,
    "mine.yml": """
        models:
          - name: fct_mine
            description: "{{ '{{ 1 + 1 }} {% x' }}"
            columns:
              - name: team
                description: "Who's paged; -- first."
                data_tests:
                  - not_null: {name: has_team}
                  - unique: {name: team_once, config: {where: "event_date > '2000-01-01'"}}
                  - relationships: {name: to_itself, arguments: {to: ref('fct_mine'), field: team}}
                  - relationships: {name: to_a_seed, arguments: {to: ref('teams'), field: team}}
    """,
    "fct_searches.sql": blocks("sql", [MANUAL])[0],
    "lists/teams.csv": "\ufeffpage_path;team\r\n/;web\r\n",
    "old notes (1).csv": "",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("extended"), **SETTINGS)
    for name, text in OWN.items():
        (site.folder / "sql" / name).parent.mkdir(parents=True, exist_ok=True)
        (site.folder / "sql" / name).write_text(text)
    search = event("search", f"{NEWEST} 15:01", search_term="mugs")
    days = write_days(site.export, [page_view(f"{NEWEST} 15:00", url="/"), search])
    site.reprocess(*days)
    site.reprocess(*days, select="fct_mine")  # Which replaces rows, where the first made tables.
    return site


def state(site):
    called = latehits("status", "--json", "--config", site.config)
    return json.loads(called.out)["pipelines"][0]["properties"][0]["days"][str(NEWEST)]


def test_the_manuals_model_builds_and_is_vouched_for(site):
    assert values(site, "select search_term from fct_searches") == ["mugs"]
    assert status_of(site.pipeline()).is_up_to_date


def test_macros_packages_vars_and_each_kind_of_data_test_work_as_in_dbt(site):
    assert values(site, "select team from fct_loud") == ["WEB!?"]
    assert site.pipeline().graph.select(["noisy"]) == ["fct_loud"]
    failing = {each.test for each in site.checks()}
    assert {"is_quiet", "of_no_model", "not_null_fct_pageviews_page_title"} <= failing
    assert values(site, "select count(*) from main_ops.ops_short_fct_pageviews_author") == [0]


def test_the_manuals_workflow_runs(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    steps = yaml.safe_load(WORKFLOW)["jobs"]["preview"]["steps"]
    said = []
    for line in (each["run"] for each in steps if each.get("run", "").startswith("latehits ")):
        _, *words = shlex.split(subprocess.check_output(["bash", "-c", f"echo {line}"], text=True))
        said.append(called := latehits(*words, "--config", site.config))
        assert called.status == 0, called.out + called.err
    assert "1 unit test(s) passed." in said[0].out
    comment = (tmp_path / steps[-1]["run"].split()[-1]).read_text()
    assert "\n| fct_loud | 0 | 0 | - |\n" in comment
    assert "- fct_pageviews: author is always null on these days." in comment


FAILING = """
    sources: [{name: crm, tables: [{name: prices, columns: [{name: price, data_type: float64}]}]}]
    unit_tests:
      - name: is_doubled
        model: doubled
        given: [{input: "source('crm', 'prices')", rows: [{sku: mug, price: 2}]}]
        expect: {rows: [{sku: mug, price: 5}]}
      - name: of_an_ephemeral_input
        model: halved
        given: [{input: "ref('doubled')", rows: [{price: 5}]}]
        expect: {rows: [{price: 2.5}]}
"""


def test_a_unit_test_fails_with_its_rows_and_needs_no_export_or_warehouse(site, tmp_path):
    edited = copy_of(site, tmp_path, **SETTINGS)
    edited.warehouse.unlink()
    edited.export.rename(tmp_path / "gone")
    (tmp_path / "sql/doubled.yml").write_text(dedent(FAILING))
    (tmp_path / "sql/doubled.sql").write_text(
        "{{ config(materialized='ephemeral') }}"
        " select sku, price * 2 as price from {{ source('crm', 'prices') }}"
    )
    (tmp_path / "sql/halved.sql").write_text(
        "{{ config(materialized='view') }} select price / 2 as price from {{ ref('doubled') }}"
    )
    called = latehits("test", "--select", "doubled,halved", "--config", edited.config)
    assert called.status == 1
    assert re.search(r"mug.*5\.0.+4\.0", called.out)
    assert "PASS=1 WARN=0 ERROR=1" in called.out
    assert not edited.warehouse.exists()
    misspelt = latehits("test", "--select", "dubled", "--config", edited.config)
    assert (misspelt.status, "Did you mean doubled?" in misspelt.err) == (2, True)


def test_a_csv_is_a_seed_and_an_edit_makes_its_dependants_stale(site, tmp_path):
    assert values(site, "select team from fct_mine") == ["web"]
    assert state(site) != "stale"
    edited = copy_of(site, tmp_path, **SETTINGS)
    (tmp_path / "sql/lists/teams.csv").write_text("page_path,team\n/,shop\n")
    assert state(edited) == "stale"
    edited.reprocess(NEWEST, NEWEST, select="teams")
    assert values(edited, "select team from fct_mine") == ["shop"]
    assert state(edited) != "stale"


def test_a_generic_test_reads_the_written_dates_unless_it_compares_its_model_with_itself(
    site, tmp_path
):
    pipeline, names = site.pipeline(), ["has_team", "team_once", "to_itself", "to_a_seed"]
    compiled = runner.run_command(
        pipeline.project,
        ["compile", "--quiet", "--select", *names],
        run_vars={"start_date": "2020-05-05", "end_date": "2020-05-05"},
        credentials=pipeline.warehouse.dbt_credentials(),
        target=tmp_path,
    ).sql
    assert [compiled[name].count("event_date between") for name in names] == [1, 1, 0, 1]
    assert "(select team from" in compiled["has_team"]


def test_the_warehouse_describes_every_column_of_every_mart(site):
    marts = "regexp_matches(table_name, '^(fct|dim)_')"
    comments = {
        (table, column): comment
        for table, column, comment in values(
            site, f"select table_name, column_name, comment from duckdb_columns() where {marts}"
        )
    }
    bare = [
        key
        for key, comment in comments.items()
        if not comment and key[0] not in ("fct_searches", "fct_loud")
    ]
    assert bare == [("fct_mine", "event_date")]
    assert comments["fct_mine", "team"] == "Who's paged; -- first."
    assert comments["fct_pageviews", "author"] == "Who wrote it."
    assert comments["fct_pageviews", "page_title"] == "The headline, as the newsroom wrote it."
    tables = dict(values(site, f"select table_name, comment from duckdb_tables() where {marts}"))
    assert tables["fct_pageviews"].startswith("One row per page view")


def test_the_ops_tables_are_apart_and_the_ledger_is_found_whatever_the_setting(site):
    schemas = "select distinct schema_name from duckdb_tables() where table_name like '{}'"
    assert values(site, schemas.format("fct_%")) == ["main"]
    for name in ("ops_ledger", "ops_batches", "ops_unique_%"):
        assert values(site, schemas.format(name)) == ["main_ops"]
    beside_marts = "select name from (show tables) where name ^@ 'ops_' and not name ^@ 'ops_kept'"
    assert values(site, beside_marts) == []
    [found] = Ledger(DuckDBWarehouse(site.warehouse), "ga4").read(DayRow)
    assert found.key == ("default", NEWEST)


def test_a_ledger_that_began_beside_the_marts_stays_there(tmp_path):
    file = tmp_path / "w.duckdb"
    for day, separates_ops in [(NEWEST, False), (NEWEST + timedelta(1), True)]:
        ledger = Ledger(DuckDBWarehouse(file, separates_ops=separates_ops), "ga4")
        ledger.write([DayRow(property_id="default", day=day, status="built")])
    assert ledger.warehouse.query("select count(*) as n from main.ops_ledger") == [{"n": 2}]


def test_another_project_reads_the_marts_with_their_descriptions_and_freshness(site, tmp_path):
    host = tmp_path / "dbt"
    for _ in range(2):
        called = latehits("sources", "--config", site.config, "--output", host / "models/in.yml")
        assert called.status == 0, called.err
    (host / "models/own.sql").write_text("select * from {{ source('latehits', 'fct_sessions') }}")
    (host / "dbt_project.yml").write_text("{name: host, profile: host}")
    output = {"type": "duckdb", "path": str(site.warehouse), "schema": "analysis"}
    (host / "profiles.yml").write_text(json.dumps({"host": {"outputs": {"default": output}}}))
    dbt(host, "run")
    assert site.rows("select count(*) as n from analysis.own") == [{"n": 1}]

    select = ["--select", "source:latehits.fct_transactions"]
    dbt(host, "source", "freshness", *select, succeeds=False)
    [fresh] = json.loads((host / "target/sources.json").read_text())["results"]
    assert fresh["max_loaded_at"].startswith(f"{NEWEST}T00:00")
    # The next day ends at 05:00 UTC, 53 hours later. Then it has 24 and 48 hours to arrive.
    limits = [fresh["criteria"][name]["count"] for name in ("warn_after", "error_after")]
    assert limits == [77, 101]
    assert fresh["status"] == "error"

    manifest = json.loads((host / "target/manifest.json").read_text())
    tables = {each["name"]: each for each in manifest["sources"].values()}
    assert {"fct_sessions", "dim_users", "fct_mine"} < set(tables)
    assert all(name.startswith(("fct_", "dim_")) for name in tables)
    assert tables["fct_pageviews"]["description"].startswith("One row per page view")
    assert "author" in tables["fct_pageviews"]["columns"]
    assert all(each["description"] for each in tables["fct_sessions"]["columns"].values())
    assert tables["fct_mine"]["description"] == "{{ 1 + 1 }} {% x"

    printed = latehits("sources", "--config", site.config).out
    assert yaml.safe_load(printed) == yaml.safe_load((host / "models/in.yml").read_text())
    refused = latehits("sources", "--config", site.config, "--output", host / "profiles.yml")
    assert (refused.status, "Choose another --output" in refused.err) == (2, True)
