"""Each model's reach is as long as it must be: a late day arrives amid data on every edge."""

import shutil
from dataclasses import dataclass, replace

import pytest

from latehits.cli.building import run_reprocess
from latehits.dates import DateRange
from latehits.plan.request import Request
from latehits.project.bundled import BundledProject
from tests.promise.world import WITH_MARTS, day, differences, mart_edge_rows
from tests.support.events import page_view, write_shard
from tests.support.site import Site

DAYS, LATE = 18, 8
SHRINKING = """
{% macro shrunk_window(date_column, earlier=0, later=0) %}
  {{ return(date_window(date_column, earlier - EARLIER, later - LATER)) }}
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
def after_late_day(tmp_path_factory):
    """A function that builds the late day with some project, and compares with a rebuild."""
    site = Site(tmp_path_factory.mktemp("incremental"), ga4=WITH_MARTS)
    for number in set(range(DAYS)) - {LATE}:
        write_shard(site.export, day(number), mart_edge_rows(number))
    site.reprocess(day(0), day(DAYS - 1))
    before = shutil.copy(site.warehouse, site.folder / "before")
    # One event more than the other days have, so that it moves the average of its weekday.
    write_shard(site.export, day(LATE), [*mart_edge_rows(LATE), page_view(f"{day(LATE)} 09:00")])
    rebuild = Site(tmp_path_factory.mktemp("rebuild"), export=site.export, ga4=WITH_MARTS)
    rebuild.reprocess(day(0), day(DAYS - 1))

    def compare(change_project):
        shutil.copy(before, site.warehouse)
        pipeline = site.pipeline()
        pipeline = replace(pipeline, project=change_project(pipeline.project))
        pipeline.project.compile()
        run_reprocess(pipeline, Request(DateRange(day(LATE), day(LATE))), "", dry_run=False)
        return differences(site.tables(), rebuild.tables())

    compare.graph = site.pipeline().graph
    return compare


def test_building_only_the_late_day_equals_a_rebuild(after_late_day):
    assert after_late_day(lambda project: project) == {}


@pytest.mark.slow
def test_no_reach_can_be_a_day_shorter(after_late_day):
    models = after_late_day.graph.models.values()
    reaches = [(m.name, side) for m in models for side in ("earlier", "later") if getattr(m, side)]
    assert len(reaches) >= 8

    def shrunk(model, side):
        def change(project):
            given = {name: value for name, value in vars(project).items() if name != "compiled"}
            return ShrunkProject(**given, model=model, side=side)

        return change

    unnoticed = [each for each in reaches if each[0] not in after_late_day(shrunk(*each))]
    # Only a month's 31st day is that far from its row, and these days hold none.
    # Nor do they span nine weeks, as those of tests/tracking/test_breaks.py do.
    assert set(unnoticed) == {("fct_active_users", "earlier"), ("int_tracking__rates", "later")}
