"""What reprocessing a loaded year writes, planned on the real models."""

from collections import Counter
from datetime import UTC, date, datetime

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


def test_each_date_is_written_about_once_and_all_history_once(tmp_path):
    pipeline = Site(tmp_path, ga4=ALL_MARTS).pipeline()
    shards = {day: Shard(day, "daily", "v1", 1, "name") for day in YEAR}
    listed = Timeline(*pipeline.properties, shards, YEAR, datetime(2024, 1, 1, tzinfo=UTC))
    empty = State(pipeline.graph.as_stored(()), [listed], Facts(), ())
    [first_load] = plans_of(empty, batches_of(Request(YEAR, len(YEAR)), empty))
    loaded = published(first_load)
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
