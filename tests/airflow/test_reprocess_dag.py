"""The reprocess DAG on a real scheduler. The tests share one history, and run in order."""

import shlex

import pytest

from tests.airflow.deployment import (
    asset_events,
    log_of,
    logs,
    tasks,
)
from tests.airflow.shop import write_day
from tests.support.events import damage
from tests.support.orders import ago

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("reprocess_dag")]
ERROR = "as Parquet or as JSON"
REASON = 'it\'s {{ 7 * 7 }}; $(true) -- "late"'
HISTORY = {"start_date": f"{ago(10):%Y%m%d}", "end_date": str(ago(5)), "batch_days": 2}


def test_a_reversed_range_is_refused_before_anything_is_written_and_pages_nobody(site, airflow):
    run = airflow.api.trigger("ga4_reprocess", start_date=str(ago(1)), end_date=str(ago(3)))
    assert airflow.api.wait(run)["state"] == "failed"
    assert "\nRefused: The start, " in log_of(airflow.api, run, "plan_batches")
    assert not site.warehouse.exists()
    assert airflow.pagerduty.incidents == []


@pytest.mark.parametrize(
    ("form", "refusal"),
    [
        (
            {"start_date": "2019-01-01", "end_date": "2019-01-09"},
            f"export holds {ago(10)} to {ago(1)}.",
        ),
        (
            {**HISTORY, "select": "sesions", "only_outstanding": True, "dry_run": True},
            "Did you mean sessions?",
        ),
    ],
)
def test_a_slip_in_the_form_is_refused_leaves_no_mark_and_pages_nobody(
    site, airflow, form, refusal
):
    run = airflow.api.trigger("ga4_reprocess", **form)
    assert airflow.api.wait(run)["state"] == "failed"
    assert refusal in log_of(airflow.api, run, "plan_batches")
    assert not site.warehouse.exists()
    assert airflow.pagerduty.incidents == []


def test_a_failed_middle_batch_stops_the_run_and_opens_one_incident(site, airflow):
    damage(write_day(site.export, 8))
    run = airflow.api.trigger("ga4_reprocess", **HISTORY, reason=REASON)

    assert airflow.api.wait(run)["state"] == "failed"
    batches = tasks(airflow.api, run, "build_batch")
    assert [(each["rendered_map_index"], each["state"]) for each in batches] == [
        (f"{ago(10)} to {ago(9)}", "success"),
        (f"{ago(8)} to {ago(7)}", "failed"),
        (f"{ago(6)} to {ago(5)} (not started)", "failed"),
    ]
    for task in [("build_batch", 1), ("record_and_alert",)]:
        ending = log_of(airflow.api, run, *task)
        assert f"stg_ga4__events failed on {ago(8)} to {ago(7)}" in ending
        assert ERROR in ending
        assert "Clear Run with only the failed tasks" in ending
    attempts = site.rows("select start_date, status, reason from ops_batches order by started_at")
    assert [tuple(row.values()) for row in attempts] == [
        (ago(10), "succeeded", REASON),
        (ago(8), "failed", REASON),  # A retry would meet the same file.
        (ago(8), "succeeded", REASON),  # What the first batch had put off.
    ]
    assert site.rows("select max(event_date) as last from stg_ga4__events") == [{"last": ago(9)}]

    [incident] = airflow.pagerduty.incidents
    [page] = incident.triggers
    details = page["payload"]["custom_details"]
    assert details["failed"] == "stg_ga4__events"
    assert ERROR in details["error"]
    assert details["dates"] == f"{ago(8)} to {ago(7)}"
    assert shlex.split(details["to resume"]) == [
        *f"latehits reprocess {ago(10)} {ago(5)} --batch-days 2 --resume --config".split(),
        str(site.config),
    ]
    assert "/tasks/build_batch/mapped/1" in page["links"][0]["href"]


def test_resuming_goes_on_from_the_failed_batch_and_resolves_the_incident(site, airflow):
    write_day(site.export, 8)
    run = airflow.api.trigger("ga4_reprocess", **HISTORY, resume=True)

    assert airflow.api.wait(run)["state"] == "success"
    labels = [each["rendered_map_index"] for each in tasks(airflow.api, run, "build_batch")]
    assert labels == [f"{ago(8)} to {ago(7)}", f"{ago(6)} to {ago(5)}"]
    assert [each.status for each in airflow.pagerduty.incidents] == ["resolved"]
    planned = log_of(airflow.api, run, "plan_batches")
    assert f"Skipping {ago(10)} to {ago(9)}: finished by an earlier attempt." in planned
    assert f"Batch 2 (map index 1): {ago(6)} to {ago(5)}" in planned
    # One event a day in each of two properties.
    assert f"\nBuilt {ago(6)} to {ago(5)}: 4 rows" in log_of(airflow.api, run, "build_batch", 1)
    assert f"Built 4 day(s) in {site.warehouse}: 8 rows" in log_of(
        airflow.api, run, "record_and_alert"
    )
    assert "leaked semaphore" not in logs(airflow.home)


def test_resuming_a_finished_range_says_so_and_updates_no_asset(airflow):
    before = asset_events(airflow.api)
    run = airflow.api.trigger("ga4_reprocess", **HISTORY, resume=True)
    assert airflow.api.wait(run)["state"] == "success"
    assert f"Skipping {ago(10)} to {ago(5)}" in log_of(airflow.api, run, "plan_batches")
    assert asset_events(airflow.api) == before
