"""Schedules, waits, kills and timeouts on a real scheduler, over the small example project."""

import os
import shutil
import signal
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.airflow.deployment import clear, deployed, logs, runs, states, tasks, until
from tests.support.orders import EXAMPLE, Orders, ago

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("scheduler")]
# Beside the example's own DAGs: the same pipeline with little patience, and with a short timeout.
VARIANTS = """
    from dataclasses import replace
    from latehits.settings import AirflowSettings, PipelineSettings

    def variant(name, settings, **airflow):
        settings = PipelineSettings(schedule=None, lookback_days=0, **settings)
        airflow = AirflowSettings(retries=0, retry_delay_seconds=0, **airflow)
        pipeline_dags(replace(pipeline, name=name, settings=settings, airflow=airflow))

    variant("quick", {"intraday_schedule": "0 0 1 1 *", "freshness": {"check_every_minutes": 0.1}})
    variant("hasty", {"freshness": {"wait_hours": 0}}, run_timeout_hours=0.005)
"""
# Each build first reads this file. As a pipe that nobody writes to, it holds the build.
GATE = """
on-run-start: select * from read_csv('{{ env_var("ORDERS_DATA") }}/gate')
"""


@pytest.fixture(scope="module")
def orders(tmp_path_factory):
    orders = Orders(tmp_path_factory.mktemp("orders"))
    for days_ago in range(1, 7):
        orders.write(days_ago, days_ago, 10)
    return orders


@pytest.fixture(scope="module")
def airflow(orders, tmp_path_factory):
    project = shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("project") / "own")
    dag_file = project / "dags/orders.py"
    dag_file.write_text(dag_file.read_text() + VARIANTS)
    dbt_project = project / "orders/dbt_project.yml"
    dbt_project.write_text(dbt_project.read_text() + GATE)
    (orders.folder / "gate").write_text("open")
    env = {"ORDERS_DATA": str(orders.folder)}
    subprocess.run([sys.executable, dag_file], env=os.environ | env, check=True)
    with deployed(project / "airflow", Path(), env, dags=dag_file.parent) as running:
        running.api.wait_for_dag("orders_daily")
        yield running


def test_a_scheduled_run_loads_its_window_and_hands_the_history_over(orders, airflow):
    airflow.api.call("PATCH", "dags/orders_daily", is_paused=False)
    [run] = until(lambda: runs(airflow.api, "orders_daily"))
    ended = airflow.api.wait(run)
    assert (ended["run_type"], ended["state"]) == ("scheduled", "success")
    [healing] = until(lambda: runs(airflow.api, "orders_reprocess"))
    assert airflow.api.wait(healing)["state"] == "success"
    # Before 06:00 UTC, the latest scheduled run is yesterday's.
    newest = 1 + (ago(0) - datetime.fromisoformat(ended["run_after"]).date()).days
    assert orders.sales() == {days_ago: days_ago + 10 for days_ago in range(newest, 7)}
    assert airflow.pagerduty.incidents == []


def test_the_sensor_waits_without_a_worker_until_the_day_lands(orders, airflow):
    orders.file(1).unlink()
    run = airflow.api.trigger("quick_daily")
    until(lambda: states(airflow.api, run, "wait_for_data") == ["up_for_reschedule"])
    assert states(airflow.api, run, "plan_dates") == [None]
    orders.write(1, 500)
    assert airflow.api.wait(run)["state"] == "success"
    assert orders.sales()[1] == 500
    assert airflow.api.wait(runs(airflow.api, "quick_reprocess")[-1])["state"] == "success"


def test_a_single_cleared_model_task_waits_for_its_turn(orders, airflow):
    run = runs(airflow.api, "quick_daily")[-1]
    lease = orders.warehouse.lease("quick")
    assert lease.try_acquire()
    waits = logs(airflow.home).count("Waiting for a turn")
    clear(airflow.api, run, task_ids=["build_models.orders"], only_failed=False)
    until(lambda: logs(airflow.home).count("Waiting for a turn") > waits)
    lease.release()
    assert airflow.api.wait(run)["state"] == "success"
    own = f"select status from ops_batches where run_id like '%{run.rpartition('/')[2]}'"
    assert orders.warehouse.query(own) == [{"status": "succeeded"}] * 2


def test_intraday_builds_today_and_then_skips_until_something_changes(orders, airflow):
    pings = airflow.heartbeat.pings
    airflow.api.call("PATCH", "dags/quick_intraday", is_paused=False)
    airflow.api.wait(until(lambda: runs(airflow.api, "quick_intraday"))[0])
    orders.write(0, 7)
    changed = airflow.api.trigger("quick_intraday")
    assert airflow.api.wait(changed)["state"] == "success"
    assert orders.sales()[0] == 7
    unchanged = airflow.api.trigger("quick_intraday")
    assert airflow.api.wait(unchanged)["state"] == "success"
    assert states(airflow.api, unchanged, "build_models.orders") == ["skipped"]
    assert airflow.heartbeat.pings == pings


def test_clearing_the_failed_tasks_goes_on_and_resolves_the_incident(orders, airflow):
    orders.write(4, 1, 2, order_id="twice")
    dates = {"start_date": str(ago(6)), "end_date": str(ago(1))}
    run = airflow.api.trigger("orders_reprocess", **dates, batch_days=2)
    assert airflow.api.wait(run)["state"] == "failed"
    assert states(airflow.api, run, "build_batch") == ["success", "failed", "failed"]
    [incident] = airflow.pagerduty.open.values()
    assert "unique_orders_order_id" in incident.triggers[0]["payload"]["summary"]

    orders.write(4, 1, 2)
    clear(airflow.api, run, only_failed=True)
    assert airflow.api.wait(run)["state"] == "success"
    assert [each["try_number"] for each in tasks(airflow.api, run, "build_batch")] == [1, 2, 2]
    assert orders.sales()[4] == 3
    assert incident.status == "resolved"


def test_a_dry_run_writes_nothing(orders, airflow):
    before = orders.warehouse.query("select * from ops_batches")
    dates = {"start_date": str(ago(6)), "end_date": str(ago(1))}
    run = airflow.api.trigger("orders_reprocess", **dates, batch_days=4, dry_run=True)
    assert airflow.api.wait(run)["state"] == "success"
    assert f"{ago(2)} to {ago(1)}: 2 shard(s)" in logs(airflow.home)
    assert orders.warehouse.query("select * from ops_batches") == before


def test_a_killed_task_pages_and_the_same_request_resolves_it(orders, airflow):
    dates = {"start_date": str(ago(3)), "end_date": str(ago(2))}
    (gate := orders.folder / "gate").unlink()
    os.mkfifo(gate)
    started = logs(airflow.home).count("Concurrency:")
    run = airflow.api.trigger("quick_reprocess", **dates)
    until(lambda: logs(airflow.home).count("Concurrency:") > started)
    os.kill(tasks(airflow.api, run, "build_batch")[0]["pid"], signal.SIGKILL)
    gate.unlink()
    gate.write_text("open")

    assert airflow.api.wait(run)["state"] == "failed"
    [incident] = until(lambda: list(airflow.pagerduty.open.values()))
    assert "quick_reprocess.build_batch was killed" in incident.triggers[0]["payload"]["summary"]
    other = airflow.api.trigger("quick_reprocess", start_date=str(ago(6)), end_date=str(ago(6)))
    assert airflow.api.wait(other)["state"] == "success"
    assert incident.status == "open"
    again = airflow.api.trigger("quick_reprocess", **dates, resume=True)
    assert airflow.api.wait(again)["state"] == "success"
    assert incident.status == "resolved"


def test_a_killed_closing_task_pages_too(orders, airflow):
    run = runs(airflow.api, "quick_reprocess")[-1]
    lease = orders.warehouse.lease("quick")
    assert lease.try_acquire()
    waits = logs(airflow.home).count("Waiting for a turn")
    clear(airflow.api, run, task_ids=["record_and_alert"], only_failed=False)
    until(lambda: logs(airflow.home).count("Waiting for a turn") > waits)
    os.kill(tasks(airflow.api, run, "record_and_alert")[0]["pid"], signal.SIGKILL)
    lease.release()

    [incident] = until(lambda: list(airflow.pagerduty.open.values()))
    assert "record_and_alert was killed" in incident.triggers[-1]["payload"]["summary"]
    clear(airflow.api, run, only_failed=True)
    assert airflow.api.wait(run)["state"] == "success"
    assert airflow.pagerduty.open == {}


def test_a_run_that_times_out_pages_once(orders, airflow):
    lease, started = orders.warehouse.lease("hasty"), datetime.now(UTC)
    assert lease.try_acquire()
    try:
        ended = airflow.api.wait(airflow.api.trigger("hasty_daily"))
        assert ended["state"] == "failed"
        assert (datetime.fromisoformat(ended["end_date"]) - started).total_seconds() > 18

        def summaries():
            [incident] = airflow.pagerduty.open.values() or [None]
            return [each["payload"]["summary"] for each in incident.triggers] if incident else []

        until(lambda: "latehits hasty: hasty_daily timed out" in summaries())
    finally:
        lease.release()
