"""Each model's reach is as long as it must be: a late day arrives amid data on every edge."""

import shutil
from dataclasses import dataclass, fields, replace
from datetime import date

import pytest

from latehits.cli.building import run_reprocess
from latehits.dates import DateRange
from latehits.plan.planning import plan_batch
from latehits.plan.request import Request
from latehits.project import runner
from latehits.project.bundled import BundledProject
from latehits.run.caller import Caller
from latehits.run.run import Run
from tests.flow.shop import CUSTOM
from tests.models.building import copy_of
from tests.promise.world import WITH_MARTS, day, differences, mart_edge_rows
from tests.support.events import page_view, write_shard
from tests.support.models import Models
from tests.support.site import Site

DAYS, LATE = 18, 8
SHRINKING = """
{% macro shrunk_window(date_column, earlier=0, later=0, for_parents={}) %}
  {{ return(date_window(date_column, earlier - EARLIER, later - LATER, for_parents)) }}
{% endmacro %}
"""


@dataclass(frozen=True, kw_only=True)
class ShrunkProject(BundledProject):
    model: str
    side: str

    def files(self):
        files = super().files()
        [name] = [name for name in files if name.endswith(f"/{self.model}.sql")]
        files[name] = files[name].replace(b"date_window(", b"shrunk_window(")
        macro = SHRINKING.replace(self.side.upper(), "1").replace("EARLIER", "0")
        return files | {"macros/shrunk.sql": macro.replace("LATER", "0").encode()}


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    models = tmp_path_factory.mktemp("models")
    (models / "buyers.sql").write_text(CUSTOM["buyers.sql"])
    return {"ga4": WITH_MARTS, "custom_models": models}


@pytest.fixture(scope="module")
def built(settings, tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("incremental"), **settings)
    for number in set(range(DAYS)) - {LATE}:
        write_shard(site.export, day(number), mart_edge_rows(number))
    site.reprocess(day(0), day(DAYS - 1))
    return site


@pytest.fixture(scope="module")
def after_late_day(built, settings, tmp_path_factory):
    """A function that builds the late day with some project, and compares with a rebuild."""
    site = copy_of(built, tmp_path_factory.mktemp("late"), **settings)
    before = shutil.copy(site.warehouse, site.folder / "before")
    # One event more than the other days have, so that it moves the average of its weekday.
    write_shard(site.export, day(LATE), [*mart_edge_rows(LATE), page_view(f"{day(LATE)} 09:00")])
    rebuild = Models(tmp_path_factory.mktemp("rebuild"), export=site.export, **settings)
    rebuilt = rebuild.load(day(0), day(DAYS - 1)).tables()

    def compare(change_project):
        shutil.copy(before, site.warehouse)
        pipeline = site.pipeline()
        pipeline = replace(pipeline, project=change_project(pipeline.project))
        pipeline.project.compile()
        run_reprocess(pipeline, Request(DateRange(day(LATE), day(LATE))), "", dry_run=False)
        return differences(site.tables(), rebuilt)

    return compare


def test_building_only_the_late_day_equals_a_rebuild(after_late_day):
    assert after_late_day(lambda project: project) == {}


@pytest.mark.slow
def test_no_reach_can_be_a_day_shorter(built, after_late_day):
    models = built.pipeline().graph.models.values()
    reaches = [(m.name, side) for m in models for side in ("earlier", "later") if getattr(m, side)]
    assert len(reaches) >= 8

    def shrunk(model, side):
        def change(project):
            given = {each.name: getattr(project, each.name) for each in fields(project)}
            return ShrunkProject(**given, model=model, side=side)

        return change

    unnoticed = [each for each in reaches if each[0] not in after_late_day(shrunk(*each))]
    assert set(unnoticed) == {
        # Only a month's 31st day is that far from its row, and these days hold none.
        ("fct_active_users", "earlier"),
        ("int_user_months", "earlier"),
        # Nor do they span nine weeks, as those of tests/tracking/test_breaks.py do.
        ("int_tracking__rates", "later"),
        # Nor do they hold an app store's event and the app's own on either side of midnight.
        ("int_ga4__transactions", "earlier"),
        ("int_ga4__transactions", "later"),
        # Its parents' longer reach rewrites the dates that the late day's orders alter.
        ("int_campaign_outcomes", "earlier"),
    }


def test_dbt_by_hand_writes_the_dates_that_the_planner_would(built, tmp_path):
    pipeline, dates = built.pipeline(), DateRange(day(3), day(4))
    run = Run(pipeline, Request(dates), Caller("test", "test"))
    plan = plan_batch(run.state(), *run.batches())
    windows = """{% for id, node in graph.nodes.items() if node.resource_type == 'model'
        and node.config.materialized != 'ephemeral' -%}
        {{ node.name }} {{ window_of(id).writes }}; {% endfor %}"""
    compiled = runner.run_command(
        pipeline.project,
        ["compile", "--inline", windows, "--log-level", "none"],
        run_vars={"start_date": str(dates.start), "end_date": str(dates.end)},
        credentials=pipeline.warehouse.dbt_credentials(),
        target=tmp_path,
    )
    by_hand = dict(each.split(None, 1) for each in compiled.sql["inline_query"].split(";")[:-1])
    planned = {m.name: plan.writes(m) for m in plan.models if m.shape != "seed"}
    ends = {name: sorted(days or [date.min, date.max]) for name, days in planned.items()}
    assert by_hand == {n: f"between date '{d[0]}' and date '{d[-1]}'" for n, d in ends.items()}
    assert planned["buyers"] is None
    assert len(planned["int_ga4__identity"]) > len(planned["stg_ga4__events"]) == 2
