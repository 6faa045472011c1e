"""A property's end_date."""

from dataclasses import replace

import pytest
import yaml

from latehits.alerts.notices import all_open, missing_days
from latehits.errors import BadInput
from latehits.report.operations import operations
from latehits.report.words import verdict
from latehits.run.status import Health, PropertyStatus
from latehits.settings import Freshness
from tests.cli.calling import latehits
from tests.flow.drawn import drawn, march, span, state, timeline
from tests.models.building import modelled, values
from tests.support.events import page_view, write_shard
from tests.support.site import Site
from tests.support.small import Small, day


@pytest.mark.parametrize(
    ("drawing", "last", "health", "notices", "states"),
    [
        ("BB........", 2, Health.GREEN, [], "final final"),
        ("BB..", 2, Health.GREEN, [], "provisional provisional"),
        # The export stopped early. That pages until the time for late data is over.
        ("BB...", 3, Health.RED, [("page", span(3, 3))], "final provisional missing"),
        ("BB........", 3, Health.GREEN, [("warn", span(3, 3))], "final final empty"),
        # The runs stopped early.
        ("Bn........", 2, Health.RED, [], "final new"),
        # Until its end, an export is awaited as ever.
        ("B...", 30, Health.RED, [("page", span(2, 3))], "provisional" + " missing" * 3),
    ],
)
def test_only_the_days_up_to_the_end_can_be_missing(drawing, last, health, notices, states):
    whole = state(drawn(drawing, end_date=march(last)))
    [own] = whole.events
    status = PropertyStatus(own, {each: whole.day_state(own, each) for each in own.days})
    assert status.freshness(Freshness()) == health
    assert [(each.level, each.dates) for each in missing_days(own, Freshness())] == notices
    assert " ".join(status.states.values()) == states


def test_the_sensor_waits_for_the_last_day_and_for_no_later_one():
    assert timeline("BBB.", end_date=march(4)).is_awaited(march(4))
    assert not timeline("BBB.", end_date=march(3)).is_awaited(march(4))


class Finished(Small):
    def pipeline(self, **settings):
        pipeline = super().pipeline(**settings)
        old, *others = pipeline.properties
        return replace(pipeline, properties=[replace(old, end_date=day(2)), *others])


@pytest.mark.parametrize("names", [["old"], ["old", "new"]])
def test_a_daily_run_loads_up_to_the_end_and_all_is_green(tmp_path, names):
    site = Finished(tmp_path, {name: name for name in names})
    for number in (1, 2, 3):
        site.write(number, f"d,s,u,old {number}", of="old")
    site.write(9, "d,s,u,new", of="new")
    site.run()
    assert site.pages() == [*names[1:], "old 1", "old 2"]
    status = site.status()
    assert status.health == Health.GREEN
    assert verdict(status).startswith(f"Newest loaded day: {day(2)} (the export's last)")
    assert all_open(status.pipeline, status.state) == []
    grid = operations(status)["grid"]
    assert {grid["texts"][each[1]] for each in grid["sources"][0]["stretches"]} <= {
        "up to date",
        "empty",
    }


def test_the_setting_hides_later_shards_and_cannot_precede_the_start(tmp_path):
    site = Site(tmp_path, ga4={"properties": [{"end_date": "2024/03/01"}]})
    for each in span(1, 2):
        write_shard(site.export, each, [page_view(f"{each} 10:00")])
    assert list(site.pipeline().list_events()[0].shards) == [march(1)]
    [source] = yaml.safe_load(latehits("sources", "--config", site.config).out)["sources"]
    assert source["tables"][0]["config"] == {"freshness": None}
    site.configure(ga4={"properties": [{"start_date": march(2), "end_date": march(1)}]})
    with pytest.raises(BadInput, match="end_date, 2024-03-01, is before start_date"):
        site.pipeline()


def test_dbt_by_hand_stops_at_the_end_too(tmp_path):
    rows = [page_view(f"{each} 10:00") for each in span(1, 3)]
    models = modelled(tmp_path, rows, ga4={"properties": [{"end_date": march(2)}]})
    assert sorted(values(models, "select event_date from stg_ga4__events")) == list(span(1, 2))
