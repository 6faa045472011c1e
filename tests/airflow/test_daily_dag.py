"""The daily and undo DAGs on a real scheduler. The tests share one history, and run in order."""

from itertools import pairwise

import pytest

from tests.airflow.deployment import (
    asset_events,
    clear,
    log_of,
    logs,
    runs,
    states,
)
from tests.airflow.shop import settings, write_day
from tests.promise.world import differences
from tests.support.events import event, page_view, purchase
from tests.support.orders import ago
from tests.support.site import Site

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("daily_dag")]


@pytest.fixture(scope="module")
def busy_morning(site, airflow):
    """A daily run and a reprocess start together, after a restatement and two tracking faults."""
    site.reprocess(ago(10), ago(5))
    write_day(site.export, 10, page_view(f"{ago(10)} 13:00", device="late"))
    write_day(site.export, 2, event("page_view", f"{ago(2)} 13:00", device="no-url"))
    write_day(site.export, 1, purchase(f"{ago(1)} 13:00", "t1", 9.0, session=None))
    daily = airflow.api.trigger("ga4_daily")
    airflow.api.trigger("ga4_reprocess", start_date=str(ago(5)), end_date=str(ago(3)), batch_days=2)
    assert airflow.api.wait(daily)["state"] == "success"
    last_two = runs(airflow.api, "ga4_reprocess")[-2:]
    assert [airflow.api.wait(run)["state"] for run in last_two] == ["success", "success"]
    return daily


def test_a_daily_run_and_a_reprocess_never_write_at_once(site, busy_morning):
    writes = site.rows("select * from ops_batches order by started_at")
    assert {row["operation"] for row in writes} == {"scheduled", "reprocessing"}
    assert all(first["finished_at"] <= second["started_at"] for first, second in pairwise(writes))


def test_the_daily_run_heals_an_old_day_and_leaves_what_a_rebuild_gives(
    site, airflow, busy_morning, tmp_path
):
    assert states(airflow.api, busy_morning, "heal_older_days") == ["success"]
    healed = site.rows("select start_date, end_date from ops_batches where reason = 'healing'")
    assert healed == [{"start_date": ago(10), "end_date": ago(10)}]
    rebuild = Site(tmp_path, export=site.export, **settings(site.folder))
    rebuild.reprocess(ago(10), ago(1))
    assert differences(site.tables(), rebuild.tables()) == {}


def test_each_alert_reaches_its_place(airflow, busy_morning):
    pages = [each.triggers for each in airflow.pagerduty.open.values()]
    assert sorted(page["payload"]["summary"] for [page] in pages) == [
        f"latehits ga4: Data of stalled is missing: {ago(4)} to {ago(2)}",
        f"latehits ga4: The test purchase_without_session fails for shop: {ago(1)}",
    ]
    [digest] = airflow.slack.texts
    assert f"pageview_without_landing_page fails for shop: {ago(2)}" in digest
    assert airflow.heartbeat.pings == 1


def test_a_successful_run_updates_the_asset(airflow, busy_morning):
    events = asset_events(airflow.api)
    assert {each["name"] for each in events} == {"latehits_ga4"}
    assert sorted(each["source_dag_id"] for each in events) == ["ga4_daily"] + ["ga4_reprocess"] * 2


def test_no_secret_is_logged(airflow, busy_morning):
    text = logs(airflow.home)
    assert "PAGE latehits ga4" in text
    for secret in (airflow.pagerduty.routing_key, airflow.slack.path, airflow.heartbeat.path):
        assert secret not in text


def batches_of(site, run):
    query = f"select status from ops_batches where run_id like '%{run.rpartition('/')[2]}'"
    return [row["status"] for row in site.rows(f"{query} order by started_at")]


def test_with_nothing_changed_all_is_green_and_only_the_heartbeat_is_sent(
    site, airflow, busy_morning
):
    api, pings, events = airflow.api, airflow.heartbeat.pings, asset_events(airflow.api)
    run = api.trigger("ga4_daily")
    assert api.wait(run)["state"] == "success"
    found = api.call("GET", f"{run}/taskInstances?limit=100")["task_instances"]
    assert [each["task_id"] for each in found if each["state"] != "success"] == ["heal_older_days"]
    assert "nothing has changed" in log_of(api, run, "plan_dates")
    assert batches_of(site, run) == []
    assert (airflow.heartbeat.pings, asset_events(api)) == (pings + 1, events)


def test_a_truncated_shard_is_red_until_a_cleared_task_loads_what_undo_takes_back(
    site, airflow, busy_morning
):
    api, before, incidents = airflow.api, site.tables(), set(airflow.pagerduty.open)
    staging, events = "build_models.stg_ga4__events", asset_events(api)
    shard = write_day(site.export, 1)
    shard.write_bytes(shard.read_bytes()[:-100])
    run = api.trigger("ga4_daily")

    assert api.wait(run)["state"] == "failed"
    shown = ["build_and_publish", staging, "build_models.fct_sessions"]
    assert [states(api, run, each)[0] for each in shown] == ["failed", "failed", "skipped"]
    for task in ("build_and_publish", staging, "record_and_alert"):
        assert shard.name in log_of(api, run, task)
    assert differences(site.tables(), before) == {}
    assert asset_events(api) == events
    [opened] = set(airflow.pagerduty.open) - incidents

    write_day(site.export, 1, page_view(f"{ago(1)} 13:00", device="repaired"))
    clear(api, run, task_ids=[staging], include_downstream=True, only_failed=False)
    assert api.wait(run)["state"] == "success"
    assert "and published" in log_of(api, run, "build_models.fct_sessions")
    assert len(site.rows("from fct_sessions where user_pseudo_id = 'repaired'")) == 1
    assert len(asset_events(api)) == len(events) + 1
    assert opened not in airflow.pagerduty.open

    look = api.trigger("ga4_undo")
    assert api.wait(look)["state"] == "success"
    assert states(api, look, "undo") == ["skipped"]
    assert differences(site.tables(), before) != {}
    undo = api.trigger("ga4_undo", confirm=True)
    assert api.wait(undo)["state"] == "success"
    assert differences(site.tables(), before) == {}
    assert len(asset_events(api)) == len(events) + 2

    clear(api, undo, only_failed=False)
    assert api.wait(undo)["state"] == "success"
    assert "undoes no other" in log_of(api, undo, "undo")
    assert differences(site.tables(), before) == {}
