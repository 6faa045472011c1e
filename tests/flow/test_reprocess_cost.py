"""What a day and a reprocess of a loaded year cost, planned on the real models."""

from collections import Counter
from datetime import UTC, date, datetime

import pytest

from latehits.dates import DateRange
from latehits.facts import Facts
from latehits.plan.batches import batches_of
from latehits.plan.request import Request
from latehits.plan.state import State
from latehits.run.dry_run import plans_of, published
from latehits.shards import Shard
from latehits.timeline import Timeline
from tests.support.site import ALL_MARTS, Site

YEAR = DateRange(date(2023, 1, 1), date(2023, 12, 31))


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    pipeline = Site(tmp_path_factory.mktemp("year"), ga4=ALL_MARTS).pipeline()
    shards = {day: Shard(day, "daily", "v1", 1, "name") for day in YEAR}
    listed = Timeline(*pipeline.properties, shards, YEAR, datetime(2024, 1, 1, tzinfo=UTC))
    empty = State(pipeline.graph.as_stored(()), [listed], Facts(), ())
    [first_load] = plans_of(empty, batches_of(Request(YEAR, len(YEAR)), empty))
    return published(first_load)


def test_a_restated_day_reads_and_writes_a_bounded_stretch_of_every_table(loaded):
    [plan] = plans_of(loaded, batches_of(Request(DateRange(YEAR.end, YEAR.end)), loaded))
    tables = [each for each in plan.models if each.shape not in ("view", "seed")]
    days_written = {each.name: len(plan.writes(each) & {*YEAR}) for each in tables}
    # Yesterday's sessions may go on, and a sign-in names the sessions of ten days before them.
    assert (days_written["fct_pageviews"], days_written["fct_sessions"]) == (2, 12)
    # Identity looks 90 days back from those.
    assert max(len(plan.reads(each) & {*YEAR}) for each in tables) == 102
    views = {each.name for each in plan.models if each.spans_history}
    assert views >= {"dim_users", "fct_cohorts"}
    assert not [each.name for each in plan.tests if views.intersection(each.models)]


def test_each_date_of_a_reprocess_is_written_about_once(loaded):
    assert not loaded.days_to_build(loaded.graph.models, is_named=True)
    plans, writes = list(plans_of(loaded, batches_of(Request(YEAR), loaded))), Counter()
    for plan in plans:
        for model in plan.models:
            dates = plan.writes(model)
            writes[model.name] += 1 if dates is None else len(dates & {*YEAR}) / len(YEAR)
    assert len(plans) == 13
    assert (writes["dim_users"], writes["fct_cohorts"]) == (1, 1)
    assert round(writes["stg_ga4__events"], 6) == 1
    assert 1 < writes["fct_sessions"] <= 1.5
    assert not published(plans[-1]).days_to_build(loaded.graph.models, is_named=True)
