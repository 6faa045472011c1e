"""dbt/ as a package of examples/host_project."""

import json
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import duckdb
import pytest

from latehits.project.dbt_process import ask_dbt
from latehits.project.metricflow import MetricFlow
from latehits.settings import DbtSettings
from tests.support.events import event, page_view, write_days

ROOT = Path(__file__).parents[2]
OLD, RECENT = "2024-03-01", datetime.now(UTC).date() - timedelta(2)
SEARCH = {"search_term": "mugs", "results": "3", "price": 1.5, "on": OLD}
EVENTS = [
    event("view_search_results", f"{OLD} 10:00", **SEARCH),
    event("subscribe", f"{OLD} 10:01"),
    page_view(f"{RECENT} 10:00", session=2),
]
# A host with names and vars that latehits has too.
OWN = {
    "macros/own.sql": "{% macro text(a) %}broken{% endmacro %}{% macro setting(a) %}{% endmacro %}",
    "models/plain.sql": """
        {{ config(materialized='table') }}
        select 1 as n, current_setting('default_null_order') as nulls
    """,
    "models/plain.yml": """
        models:
          - name: plain
            columns:
              - name: n
                data_tests:
                  - not_null
                  - unique: {config: {where: n > 0}}
                  - accepted_values: {arguments: {values: [1]}}
    """,
}
OWN_METRIC = """
    metrics:
      - name: views_per_session
        label: Views per session
        type: ratio
        type_params: {numerator: pageviews, denominator: sessions}
"""
WITH_MACROS = """
    select
      {{ latehits.sum_exact(latehits.get_param_float('price')) }} as price,
      max({{ latehits.get_param_int('results') }}) as results,
      max({{ latehits.get_param_date_from_string('on') }}) as on_date
    from ({{ latehits.deduplicate(ref('stg_ga4__events'), 'event_key', 'event_at') }})
"""


def dbt(host, *arguments, succeeds=True, **variables):
    """In the process that the other tests have started. Returns the manifest."""
    request = {
        "command": "run",
        "compiled": str(host.parent),
        "arguments": arguments,
        "variables": variables,
        "target": str(host / "target"),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(host)
        answer = ask_dbt(DbtSettings(), request, {})
    assert answer["success"] == succeeds, answer["error"]
    return json.loads((host / "target/manifest.json").read_text())


def rows(host, sql):
    with duckdb.connect(host / "shop.duckdb", read_only=True) as connection:
        return connection.sql(sql).fetchall()


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    root = tmp_path_factory.mktemp("package")
    shutil.copytree(ROOT / "dbt", root / "dbt")
    host = shutil.copytree(ROOT / "examples/host_project", root / "examples/dbt")
    for name, text in {
        **OWN,
        "models/with_macros.sql": WITH_MACROS,
        "models/m.yml": OWN_METRIC,
    }.items():
        (host / name).parent.mkdir(exist_ok=True)
        (host / name).write_text(text)
    write_days(host / "export", EVENTS)
    subprocess.run([Path(sys.executable).with_name("dbt"), "deps"], cwd=host, check=True)
    dbt(host, "build")
    return host


def test_the_host_builds_the_exports_history_on_the_package(host):
    assert rows(host, "select sessions from weekly_sessions") == [(1,), (1,)]
    assert rows(host, "select search_term from searches") == [("mugs",)]
    assert rows(host, "select property_id, event_name from main_ga4.fct_conversions") == [
        ("shop", "subscribe")
    ]
    assert rows(host, "select price, results, on_date::text from with_macros") == [(1.5, 3, OLD)]
    comments = "select comment from duckdb_columns() where table_name = 'fct_sessions'"
    assert all(comment for (comment,) in rows(host, comments))


@pytest.mark.slow
def test_later_builds_take_the_last_days_and_the_host_is_itself_unchanged(host, tmp_path):
    added = [page_view(f"{day} 12:00", session=3) for day in (OLD, RECENT)]
    write_days(host / "export", [*EVENTS, *added])
    sessions = (
        "select count(*) from main_ga4.fct_sessions group by session_date order by session_date"
    )
    dbt(host, "parse")
    installed = dbt(host, "build", start_date="the first of the month")
    assert rows(host, sessions) == [(1,), (2,)]
    dbt(host, "run", "--select=+fct_sessions", latehits_start_date=OLD, latehits_end_date=OLD)
    assert rows(host, sessions) == [(2,), (2,)]
    assert rows(host, "select search_term from searches") == [("mugs",)]
    assert rows(host, "select nulls from plain") == [("NULLS_LAST",)]
    assert rows(host, "select name from (show tables)") == [
        (name,) for name in ("plain", "searches", "weekly_sessions", "with_macros")
    ]

    metrics = MetricFlow(host / "target", "duckdb").sql(["views_per_session"])
    assert rows(host, metrics) == [(0.5,)]

    alone = tmp_path / "dbt"
    for name in [*OWN, "dbt_project.yml", "profiles.yml"]:
        (alone / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(host / name, alone / name)
    nodes = dbt(alone, "build")["nodes"]
    assert len(nodes) == 4
    for name, node in nodes.items():
        for part in ("compiled_code", "config", "depends_on", "relation_name"):
            assert installed["nodes"][name][part] == node[part], (name, part)
