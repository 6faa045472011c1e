"""Who is told what, and when it is resolved: real dbt builds, and stand-ins on loopback."""

import uuid

import pytest

from latehits.alerts.channels import Channels
from latehits.alerts.http import DeliveryError, Retries
from latehits.alerts.oncall import OnCall
from latehits.alerts.pagerduty import PagerDuty
from latehits.alerts.slack import Slack
from latehits.dates import DateRange
from latehits.plan.planner import Reprocess
from latehits.run.flow import BuildFailed, Flow, Run
from tests.support.alert_servers import PagerDutyServer, SlackServer
from tests.support.orders import Orders, ago

ONCE = Retries(attempts=1)
REFUNDS = {
    "tests/no_refunds.sql": """
        {{ config(severity='warn', meta={'level': 'page'}, store_failures=true) }}
        select 'default' as property_id, order_date as failed_on from {{ ref('orders') }}
        where amount < 0
    """
}


class Desk:
    """Builds as the DAGs do, and holds what on-call has seen."""

    def __init__(self, folder, pagerduty, slack):
        self.orders, self.pagerduty, self.slack = Orders(folder), pagerduty, slack
        self.channels = Channels(
            PagerDuty(pagerduty.routing_key, pagerduty.url, retries=ONCE),
            Slack(slack.url, retries=ONCE),
        )
        for days_ago in range(1, 9):
            self.orders.write(days_ago, 10)
        self.pipeline = self.orders.pipeline()

    def build(self, first, last, *, is_daily=False, one_by_one=None):
        dates = DateRange(ago(first), ago(last))
        run = Run(uuid.uuid4().hex, "test", request=None if is_daily else Reprocess(dates))
        flow = Flow(self.pipeline, run)
        alerts, has_succeeded = OnCall(flow, self.channels), True
        with flow.turn():
            for models in [[m] for m in one_by_one or []] or [list(self.pipeline.graph.models)]:
                try:
                    flow.build(dates, models)
                except BuildFailed as error:
                    has_succeeded = False
                    alerts.page_failure(error)
            alerts.review(flow.settle(), has_succeeded=has_succeeded)
        return has_succeeded

    def incidents(self):
        return [(each.status, len(each.triggers)) for each in self.pagerduty.incidents]


@pytest.fixture
def desk(tmp_path):
    with PagerDutyServer() as pagerduty, SlackServer() as slack:
        yield Desk(tmp_path, pagerduty, slack)


def test_a_day_that_keeps_failing_pages_once_and_only_its_repair_resolves(desk):
    desk.orders.write(6, 1, 2, order_id="twice")
    assert not desk.build(7, 5, is_daily=True)
    assert not desk.build(6, 4, is_daily=True)
    assert desk.build(3, 1, is_daily=True)
    assert desk.incidents() == [("open", 1)]

    desk.orders.write(6, 1, 2)
    assert desk.build(7, 4)
    assert desk.incidents() == [("resolved", 1)]

    desk.orders.write(6, 1, 2, order_id="twice")
    assert not desk.build(6, 6)
    assert desk.incidents() == [("resolved", 1), ("open", 1)]


def test_models_that_fail_alike_share_an_incident_and_another_fault_has_its_own(desk):
    broken = "select {{ var('end_date') }} as order_date, %s from {{ ref('orders') }}"
    faults = {"a": "missing_column", "b": "missing_column", "c": "no_such_function()"}
    desk.pipeline = desk.orders.pipeline({f"models/{n}.sql": broken % f for n, f in faults.items()})
    assert not desk.build(2, 1, one_by_one=["orders", "a", "b", "c"])
    errors = [i.triggers[0]["payload"]["custom_details"]["error"] for i in desk.pagerduty.incidents]
    assert desk.incidents() == [("open", 1), ("open", 1)]
    assert "missing_column" in errors[0]
    assert "no_such_function" in errors[1]


def test_a_page_test_warns_on_history_and_pages_once_a_day_when_scheduled(desk):
    desk.pipeline = desk.orders.pipeline(REFUNDS)
    for days_ago in (7, 2, 0):
        desk.orders.write(days_ago, -5)
    assert desk.build(8, 5)
    assert desk.incidents() == []
    assert f"no_refunds fails for default: {ago(7)}." in desk.slack.texts[0]

    # Today is not complete, so it does not count.
    assert desk.build(4, 0, is_daily=True)
    assert desk.build(3, 0, is_daily=True)
    assert desk.incidents() == [("open", 1)]
    assert len(desk.slack.texts) == 1

    desk.orders.write(2, 5)
    assert desk.build(2, 2)
    assert desk.incidents() == [("resolved", 1)]


def test_a_hole_is_reported_once_and_a_stall_resolves_when_data_arrives(desk):
    for days_ago in (6, 3, 2, 1):
        desk.orders.file(days_ago).unlink()
    desk.pipeline = desk.orders.pipeline(lookback_days=1)
    for _ in range(2):
        assert desk.build(8, 1, is_daily=True)
    [digest] = desk.slack.texts
    assert f"Data of default is missing: {ago(6)}." in digest
    assert desk.incidents() == [("open", 1)]

    for days_ago in (3, 2, 1):
        desk.orders.write(days_ago, 10)
    assert desk.build(3, 1, is_daily=True)
    assert desk.incidents() == [("resolved", 1)]


def test_a_backlog_warns_with_its_command(desk):
    desk.pipeline = desk.orders.pipeline(auto_reprocess_max_days=3)
    assert desk.build(4, 1, is_daily=True)
    conf = f'"start_date": "{ago(8)}", "end_date": "{ago(5)}", "only_outstanding": true'
    assert f"airflow dags trigger orders_reprocess --conf '{{{conf}}}'" in desk.slack.texts[0]


def test_a_page_goes_to_slack_when_pagerduty_is_down_and_is_tried_again_when_both_are(desk):
    desk.orders.write(2, 1, 2, order_id="twice")
    desk.pagerduty.fail(503, times=2)
    desk.slack.fail(503)
    assert not desk.build(2, 2)
    assert desk.slack.texts == []
    assert not desk.build(2, 2)
    assert "PAGE latehits orders: unique_orders_order_id failed" in desk.slack.texts[0]


def test_an_undelivered_page_fails_a_run_that_is_otherwise_green(desk):
    for days_ago in (3, 2, 1):
        desk.orders.file(days_ago).unlink()
    desk.pagerduty.fail(500)
    desk.slack.fail(500)
    with pytest.raises(DeliveryError):
        desk.build(4, 1, is_daily=True)
