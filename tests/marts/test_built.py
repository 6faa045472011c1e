"""What takes a real build of every mart: its graph, its blocking tests and its report."""

import json
from dataclasses import replace

import pytest

from latehits.project import runner
from tests.cli.browser import opened
from tests.cli.calling import latehits
from tests.marts import world
from tests.marts.conftest import modelled, settings
from tests.models.building import contents, copy_of, on
from tests.support.site import Site

LAST_DAY = on(25)


@pytest.fixture(scope="module")
def otherwise(site, tmp_path_factory):
    return Site(tmp_path_factory.mktemp("other"), ga4=settings(site.folder, **world.OTHERWISE))


def test_a_real_build_equals_the_models_run_directly(site, tmp_path):
    direct = modelled(tmp_path)
    assert set(direct.names()) == set(site.pipeline().graph.models)
    assert contents(site, direct.names()) == contents(direct, direct.names())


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
    whole = (["dim_users"], ["fct_cohorts"], ["dim_user_exports"])
    assert passing(on(200)) == {test.name for test in tests if test.models not in whole}


@pytest.fixture(scope="module")
def page(site, tmp_path_factory):
    file = tmp_path_factory.mktemp("analyses") / "report.html"
    called = latehits("report", "--config", site.config, "--output", file)
    assert called.status == 0, called.err
    with opened(file) as seen:
        seen.page.set_viewport_size({"width": 390, "height": 800})
        yield seen.page


def rows(table):
    lines = table.locator("tr").all()[1:]
    return [[cell.strip() for cell in row.locator("td").all_inner_texts()] for row in lines]


def test_a_funnel_shows_each_step_against_the_first_and_the_one_before(page):
    assert rows(page.locator("table.funnel").first) == [
        ["A", "6", "100.0%", ""],
        ["B", "4", "66.7%", "66.7%"],
        ["C", "4", "66.7%", "100.0%"],
    ]
    assert page.get_by_text("Funnel: it's {{ A }} twice").count() == 1


def test_cohorts_leave_an_unfinished_week_blank(page):
    assert rows(page.locator("table.cohorts").last) == [
        [str(on(3)), "4", "50.0%", "50.0%", "", "", "", "", "4.38"],
        [str(on(17)), "1", "", "", "", "", "", "", "0.00"],
    ]


def test_the_attribution_models_stand_side_by_side(page):
    credited = {channel: usd for channel, *usd in rows(page.locator("table.attribution").first)}
    # Of 100, 60, 8 and 10: the last touch of each, and the first of none.
    assert credited["Organic Search"][:4] == ["0", "178", "72", "79"]


def test_each_table_fits_the_screen(page):
    edges = page.locator("table.analysis").evaluate_all(
        "all => all.map(table => table.getBoundingClientRect().right)"
    )
    assert len(edges) >= 5
    assert max(edges) <= 390
