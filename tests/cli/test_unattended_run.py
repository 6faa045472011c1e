"""`latehits run` under cron: its alerts, through real HTTP on loopback, and `status` afterwards."""

import json
from types import SimpleNamespace
from urllib.parse import quote

import pytest

from latehits.alerts.connections import in_environment
from latehits.cli.building import run_daily, run_reprocess
from latehits.dates import DateRange
from latehits.errors import BadInput, LatehitsError
from latehits.facts import Told
from latehits.plan.request import Request
from latehits.report import words
from latehits.run.status import Health, status_of
from tests.support.alert_servers import HeartbeatServer, PagerDutyServer, SlackServer
from tests.support.in_memory import InMemory
from tests.support.orders import Orders, ago


@pytest.fixture
def orders(tmp_path):
    orders = Orders(tmp_path)
    for days_ago in range(1, 7):
        orders.write(days_ago, 10)
    return orders


@pytest.fixture
def desk(monkeypatch):
    with PagerDutyServer() as pagerduty, SlackServer() as slack, HeartbeatServer() as heartbeat:
        events = {"password": pagerduty.routing_key, "extra": {"url": pagerduty.url}}
        values = {
            "PAGERDUTY": json.dumps({"conn_type": "generic", **events}),
            "SLACK": f"generic://:{quote(slack.url, safe='')}@",
            "HEARTBEAT_ORDERS": json.dumps({"password": heartbeat.url}),
        }
        for name, value in values.items():
            monkeypatch.setenv(f"AIRFLOW_CONN_LATEHITS_{name}", value)
        yield SimpleNamespace(pagerduty=pagerduty, slack=slack, heartbeat=heartbeat)


def test_a_failure_pages_once_a_hole_warns_and_the_repair_resolves(desk, capsys):
    orders = InMemory(days=6)
    orders.spoil(2)
    orders.remove(5)
    pipeline = orders.pipeline()
    for _ in range(2):
        with pytest.raises(LatehitsError, match="is_sound failed"):
            run_daily(pipeline, None)
    [incident] = desk.pagerduty.incidents
    [page] = incident.triggers
    assert f"is_sound failed on {ago(4)} to {ago(1)}" in page["payload"]["summary"]
    [digest] = desk.slack.texts
    assert f"Data of default is missing: {ago(5)}." in digest
    assert status_of(pipeline).health is Health.RED

    orders.write(2)
    run_daily(pipeline, None)
    run_daily(pipeline, None, intraday=True)
    assert (incident.status, desk.heartbeat.pings) == ("resolved", 3)
    assert status_of(pipeline).health is Health.GREEN
    printed = "".join(capsys.readouterr())
    assert "Alert: PAGE latehits orders" in printed
    for secret in (desk.pagerduty.routing_key, desk.slack.path, desk.heartbeat.path):
        assert secret not in printed


def test_a_run_that_cannot_start_pages_and_a_mistyped_date_does_not(orders, desk):
    pipeline = orders.pipeline()
    with pytest.raises(BadInput, match="in the future"):
        run_daily(pipeline, ago(-5))
    assert desk.pagerduty.incidents == []

    orders.warehouse.path.write_text("no database" * 2000)
    with pytest.raises(BadInput, match="no DuckDB file"):
        run_daily(pipeline, None)
    [incident] = desk.pagerduty.incidents
    assert "no DuckDB file" in incident.triggers[0]["payload"]["custom_details"]["error"]
    orders.warehouse.path.unlink()
    run_daily(pipeline, None)
    assert incident.status == "resolved"


def test_with_nobody_to_tell_nothing_counts_as_told():
    orders = InMemory(days=6)
    orders.spoil(2)
    pipeline = orders.pipeline()
    with pytest.raises(LatehitsError):
        run_daily(pipeline, None)
    assert pipeline.ledger.read(Told) == []


@pytest.mark.parametrize(
    "value",
    [
        '{"conn_type": "generic", "password": "k/1", "extra": {"region": "eu"}}',
        ' {"password": "k/1", "extra": "{\\"region\\": \\"eu\\"}"}\n',
        "pagerduty-events://:k%2F1@/?region=eu",
        "generic://user:k%2F1@host?__extra__=%7B%22region%22%3A+%22eu%22%7D",
    ],
)
def test_a_variable_is_read_in_each_of_airflows_forms(monkeypatch, value):
    monkeypatch.setenv("AIRFLOW_CONN_PAGER", value)
    found = in_environment("pager")
    assert (found.password, found.extra) == ("k/1", {"region": "eu"})


@pytest.mark.parametrize("value", ["https://example.com/s3cret", '{"password": "s3cret"', "s3cret"])
def test_a_variable_that_is_no_connection_is_refused_without_being_shown(monkeypatch, value):
    monkeypatch.setenv("AIRFLOW_CONN_PAGER", value)
    with pytest.raises(BadInput, match="AIRFLOW_CONN_PAGER is no connection") as refusal:
        in_environment("pager")
    assert "s3cret" not in str(refusal.value)


def test_after_a_failed_middle_batch_status_is_red_and_its_command_builds_only_that(orders):
    pipeline, request = orders.pipeline(), Request(DateRange(ago(6), ago(1)), batch_days=2)
    run_reprocess(pipeline, Request(request.dates), "", dry_run=False)
    orders.write(4, 1, 2, order_id="twice")
    with pytest.raises(LatehitsError, match="unique_orders_order_id failed"):
        run_reprocess(pipeline, request, "", dry_run=False)
    status = status_of(pipeline)
    assert status.remedy == Request(DateRange(ago(4), ago(3)), only_outstanding=True)
    assert status.health is Health.RED
    assert f"The build of {ago(4)} to {ago(3)} failed." in words.verdict(status)

    orders.write(4, 1, 2)
    run_reprocess(pipeline, status.remedy, "", dry_run=False)
    status = status_of(pipeline)
    assert (status.health, status.runs()[0].dates) == (Health.GREEN, DateRange(ago(4), ago(3)))
