"""What takes a real build of every mart: its graph and its blocking tests."""

import json
from dataclasses import replace

import duckdb
import pytest

from latehits.project import runner
from tests.marts import world
from tests.marts.conftest import modelled, settings
from tests.models.building import contents, copy_of, on, values
from tests.support.site import Site

LAST_DAY = on(25)


@pytest.fixture(scope="module")
def otherwise(site, tmp_path_factory):
    return Site(tmp_path_factory.mktemp("other"), ga4=settings(site.folder, **world.OTHERWISE))


def test_a_real_build_equals_the_models_run_directly(site, tmp_path):
    direct = modelled(tmp_path)
    assert set(direct.names()) == set(site.pipeline().graph.models)
    assert contents(site, direct.names()) == contents(direct, direct.names())


def test_the_views_work_in_a_file_that_is_attached_under_another_name(site):
    with duckdb.connect() as reader:
        reader.execute(f"attach '{site.warehouse}' as other (read_only)")
        [(sessions,)] = reader.sql("select sum(sessions) from other.dim_users").fetchall()
    assert [sessions] == values(site, "select count(*) from fct_sessions") != [0]


def test_a_group_that_is_off_has_no_model_no_test_and_no_feed(site, otherwise):
    on_, off = site.pipeline(), otherwise.pipeline()
    assert set(on_.graph.models) - set(off.graph.models) == {
        *["fct_traffic_daily", "fct_campaign_daily", "int_ad_sessions", "stg_ad_clicks"],
        *[
            "int_campaign_outcomes",
            "int_spend",
            "stg_spend",
            "dim_user_exports",
            "stg_ga4__user_exports",
        ],
    }
    assert "traffic_matches_sessions" in on_.graph.tests.keys() - off.graph.tests.keys()
    assert [each.feeds for each in off.properties] == [{}, {}]


def test_a_setting_makes_only_the_marts_that_it_shapes_stale(site, otherwise):
    before, after = (each.pipeline().graph.models for each in (site, otherwise))
    assert {name for name in after if after[name].definition != before[name].definition} == {
        *["fct_attribution", "fct_active_users", "fct_cohorts"],
        *["int_item_interest", "fct_item_daily"],
    }


def test_every_mart_has_an_enforced_contract(site):
    manifest = json.loads((site.pipeline().project.compiled / "manifest.json").read_text())
    models = [node for node in manifest["nodes"].values() if node["resource_type"] == "model"]
    assert {node["contract"]["enforced"] for node in models if "marts" in node["fqn"]} == {True}


def test_every_blocking_test_fires_on_a_corrupt_table_on_the_written_dates_only(site, tmp_path):
    corrupt = copy_of(site, tmp_path, ga4=settings(site.folder))
    pipeline = corrupt.pipeline()
    tests = [test for test in pipeline.graph.tests.values() if test.level == "block"]
    tested = {name: pipeline.graph.models[name] for test in tests for name in test.models}
    assert {name for name in pipeline.graph.models if name.startswith(("fct_", "dim_"))} - set(
        tested
    ) == {
        "fct_content_events",
        "dim_dates",
        "dim_users",
        "fct_cohorts",
        "dim_user_exports",
    }  # Views

    # In each table: a row twice over, and a row with nothing but its date.
    for name, model in tested.items():
        corrupt.rows(
            f"insert into {name} select * from {name} where {model.date_column} = '{LAST_DAY}';"
            f" insert into {name} by name select date '{LAST_DAY}' as {model.date_column}"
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
    assert passing(on(200)) == {test.name for test in tests}
