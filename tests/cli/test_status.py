"""`latehits status` names each day's state, and its command leaves nothing to do."""

import json
import shlex
import shutil
import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from latehits.dates import DateRange
from latehits.plan.request import Request
from latehits.run.caller import Caller
from latehits.run.run import Run
from tests.erase_and_preview.shop import CHANGED
from tests.flow.drawn import attempt
from tests.support.events import event, page_view, write_shard
from tests.support.site import Site

from .calling import latehits

TODAY = datetime.now(UTC).date()


def ago(days):
    return TODAY - timedelta(days=days)


def deliver(site, days_ago, views=1):
    at = f"{ago(days_ago)} 10:00"
    rows = [page_view(f"{at}:{n:02}", session=days_ago) for n in range(views)]
    rows.append(event("begin_checkout", f"{at}:30", session=days_ago))
    return write_shard(site.export, ago(days_ago), rows)


def status(site):
    called = latehits("status", "--json", "--config", site.config)
    assert called.status == 0, called.err
    (pipeline,) = json.loads(called.out)["pipelines"]
    return pipeline


def states(site):
    """From the oldest day to yesterday."""
    return " ".join(status(site)["properties"][0]["days"].values())


def follow(command):
    program, *arguments = shlex.split(command)
    called = latehits(*arguments)
    assert (program, called.status) == ("latehits", 0), called.err


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("built"))
    for days_ago in (9, 8, 7, 5, 4, 3, 2):
        deliver(site, days_ago)
    site.reprocess(ago(9), ago(2), reason="first load")
    return site


@pytest.fixture
def site(built, tmp_path):
    """A copy, in a folder whose name a shell must be given in quotes."""
    return Site(shutil.copytree(built.folder, tmp_path / "it's a $copy"))


def disturb(site):
    """A backlog day, a restated one, and one whose build was killed."""
    deliver(site, 10)
    deliver(site, 8, views=3)
    dying = replace(site.pipeline(), build=lambda *_, **__: sys.exit())
    with pytest.raises(SystemExit):
        Run(dying, Request(DateRange(ago(7), ago(7))), Caller("killed", "tester")).carry_out()


def test_a_warehouse_that_is_up_to_date_needs_no_command_and_is_not_written_to(site):
    before = site.warehouse.read_bytes()
    found = status(site)
    (own,) = found["properties"]
    assert states(site) == (
        "final final final empty final provisional provisional provisional missing"
    )
    assert (found["up_to_date"], found["command"], found["steps"]) == (True, None, [])
    assert own["checkpoint"] == str(ago(5))
    assert (own["counts"]["final"], own["counts"]["stale"]) == (4, 0)
    (run,) = found["runs"]
    assert run["dates"] == {"start": str(ago(9)), "end": str(ago(2))}
    assert (run["outcome"], run["reason"], run["usd"]) == ("succeeded", "first load", None)
    assert site.warehouse.read_bytes() == before


@pytest.mark.parametrize(
    ("limits", "health", "exit_status"),
    [
        ({}, "green", 0),
        ({"warn_after_hours": 0}, "amber", 3),
        ({"warn_after_hours": 0, "page_after_hours": None}, "amber", 3),
        ({"warn_after_hours": 0, "page_after_hours": 0}, "red", 4),
    ],
)
def test_a_missing_yesterday_is_judged_by_the_freshness_settings(site, limits, health, exit_status):
    site.configure(ga4={"freshness": limits})
    called = latehits("status", "--check", "--config", site.config)
    verdict = called.out.splitlines()[1]
    assert verdict.startswith(f"Newest loaded day: {ago(2)} (2 days ago). ")
    assert ("Up to date" in verdict) == (health == "green")
    assert (called.status, status(site)["health"]) == (exit_status, health)
    assert status(site)["runs"][0]["id"] in called.out


def test_data_that_has_arrived_and_is_not_loaded_in_time_is_overdue_too(site):
    deliver(site, 1)
    assert status(site)["health"] == "amber"
    site.configure(ga4={"freshness": {"warn_after_hours": 0, "page_after_hours": 0}})
    assert status(site)["health"] == "red"


def test_the_terminal_tells_the_states_apart_without_colour(site):
    disturb(site)
    shown = latehits("status", "--config", site.config).out
    months = [line.split()[1:] for line in shown.splitlines() if line[:10].strip().count("-") == 1]
    assert "".join(group for month in months for group in month) == "N#RU.#+++?"
    assert "\x1b" not in shown
    assert "Days to build: 1 new, 1 unfinished, 1 restated." in shown
    assert f"\n  {status(site)['command']}\n" in shown


def test_one_command_heals_backlog_restated_unfinished_and_stale_days(site):
    deliver(site, 9)[0].unlink()
    site.configure(ga4=CHANGED)  # Where begin_checkout is a conversion.
    assert states(site) == "stale stale stale empty stale stale stale stale missing"
    disturb(site)
    assert states(site).startswith("new stale restated unfinished empty stale")
    found = status(site)
    assert found["properties"][0]["checkpoint"] is None
    assert found["steps"] == [found["command"]]
    assert f" reprocess {ago(10)} {ago(2)} --only-outstanding --config" in found["command"]
    follow(found["command"])
    assert states(site) == (
        "final final final final empty final provisional provisional provisional missing"
    )
    assert status(site)["expired"] == {"default": [str(ago(9))]}
    assert site.rows(
        "select sum(pageviews) as views, sum(conversions) as found from fct_sessions"
    ) == [{"views": 10, "found": 8}]


def test_stale_staging_whose_shard_has_expired_is_pointed_out(site):
    deliver(site, 9)[0].unlink()
    site.rows("update ops_shards set definition = 'older'")
    shown = latehits("status", "--config", site.config).out
    assert f"The shards of 1 stale day(s) within {ago(9)} have expired." in shown


def test_an_empty_warehouse_is_not_created_and_gets_the_command_for_the_first_load(tmp_path):
    site = Site(tmp_path)
    assert "No data yet" in latehits("status", "--config", site.config).out
    deliver(site, 3)
    deliver(site, -2)  # From a wrong clock. A reprocess would refuse a range that ends there.
    assert states(site) == "new missing missing"
    assert status(site)["command"].startswith(f"latehits reprocess {ago(3)} {ago(3)} ")
    assert sorted(each.name for each in tmp_path.iterdir()) == ["export", "latehits.yml"]


def test_a_run_is_judged_by_the_last_attempt_at_each_step_and_pays_for_all(tmp_path):
    site = Site(tmp_path)
    start = datetime(2024, 3, 2, 6, tzinfo=UTC)
    attempts = [
        *[(f"old{n}", "all", "succeeded") for n in range(4)],
        ("killed", "all", "running"),
        ("retried", "a", "failed"),
        ("retried", "a", "succeeded"),
        ("retried", "b", "succeeded"),
        ("broken", "a", "failed"),
        ("broken", "b", "succeeded"),
    ]
    site.pipeline().ledger.write(
        attempt(
            run,
            DateRange(ago(2), ago(1)),
            n,
            models=models,
            unbuilt=[models] * (outcome != "succeeded"),
            status=outcome,
            started_at=start + timedelta(minutes=n),
            finished_at=start + timedelta(minutes=n, seconds=10),
            bytes_billed=100,
            error="[red]no such column" if outcome == "failed" else None,
        )
        for n, (run, models, outcome) in enumerate(attempts)
    )
    assert [
        (r["id"], r["outcome"], r["seconds"], r["bytes_billed"]) for r in status(site)["runs"]
    ] == [
        ("broken", "failed", 20, 200),
        ("retried", "succeeded", 30, 300),
        ("killed", "interrupted", 10, 100),
        *[(f"old{n}", "succeeded", 10, 100) for n in (3, 2)],
    ]
    assert (
        "The last run failed. [red]no such column"
        in latehits("status", "--config", site.config).out
    )


def test_a_dead_batch_stays_dead_while_another_run_holds_the_lease(site):
    site.rows("update ops_batches set status = 'running'")
    lease = site.pipeline().warehouse.lease("telemetry")
    assert lease.try_acquire()
    found = status(site)
    lease.release()
    assert found["writing_since"]
    assert found["runs"][0]["outcome"] == "interrupted"


@pytest.mark.parametrize("arguments", [["--help"], ["status"]])
def test_a_look_imports_nothing_that_takes_seconds(built, arguments, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    lines = built.cli(*arguments).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}
    assert "typer" in imported
    assert not imported & {"dbt", "airflow", "pandas", "plotly"}
