"""Who is told what, and when it is resolved: real runs, and stand-ins on loopback."""

import uuid

import pytest

from latehits.alerts.channels import Channels
from latehits.alerts.http import DeliveryError, Retries
from latehits.alerts.oncall import OnCall
from latehits.alerts.pagerduty import PagerDuty
from latehits.alerts.slack import Slack
from latehits.dates import DateRange
from latehits.plan.request import Request
from latehits.run.caller import Caller
from latehits.run.outcome import RunFailed
from latehits.run.run import Run
from tests.support.alert_servers import PagerDutyServer, SlackServer
from tests.support.in_memory import InMemory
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

    def __init__(self, pagerduty, slack):
        self.orders, self.pagerduty, self.slack = InMemory(days=8), pagerduty, slack
        self.channels = Channels(
            PagerDuty(pagerduty.routing_key, pagerduty.url, retries=ONCE),
            Slack(slack.url, retries=ONCE),
        )
        self.pipeline = self.orders.pipeline()

    def reprocess(self, first, last):
        return self._succeeds(Request(DateRange(ago(first), ago(last))))

    def daily(self, newest=1, kind="daily"):
        return self._succeeds(Request(kind=kind), ago(newest))

    def _succeeds(self, request, day=None):
        caller = Caller(uuid.uuid4().hex, "test", day=day)
        run = Run(self.pipeline, request, caller, OnCall(self.pipeline, caller.id, self.channels))
        try:
            return bool(run.carry_out())
        except RunFailed:
            return False

    def incidents(self):
        return [(each.status, len(each.triggers)) for each in self.pagerduty.incidents]


@pytest.fixture
def desk():
    with PagerDutyServer() as pagerduty, SlackServer() as slack:
        yield Desk(pagerduty, slack)


@pytest.fixture
def on_dbt(tmp_path):
    orders = Orders(tmp_path)
    for days_ago in range(1, 9):
        orders.write(days_ago, 10)
    return orders


def test_a_day_that_keeps_failing_pages_once_and_only_its_repair_resolves(desk):
    desk.orders.spoil(6)
    assert [desk.daily(newest) for newest in (5, 4, 1)] == [False] * 3
    assert desk.incidents() == [("open", 1)]

    desk.orders.write(6)
    assert desk.reprocess(7, 4)
    assert desk.incidents() == [("resolved", 1)]

    desk.orders.spoil(6)
    assert not desk.reprocess(6, 6)
    assert desk.incidents() == [("resolved", 1), ("open", 1)]


def test_models_that_fail_alike_share_an_incident_and_another_fault_has_its_own(desk, on_dbt):
    broken = "select {{ var('end_date') }} as order_date, %s from {{ ref('orders') }}"
    faults = {"a": "missing_column", "b": "missing_column", "c": "no_such_function()"}
    desk.pipeline = on_dbt.pipeline({f"models/{n}.sql": broken % f for n, f in faults.items()})
    assert not desk.reprocess(2, 1)
    errors = [i.triggers[0]["payload"]["custom_details"]["error"] for i in desk.pagerduty.incidents]
    assert desk.incidents() == [("open", 1), ("open", 1)]
    assert sorted("missing_column" in each for each in errors) == [False, True]
    assert sorted("no_such_function" in each for each in errors) == [False, True]


def test_a_page_test_warns_on_history_and_pages_once_a_day_when_scheduled(desk, on_dbt):
    desk.pipeline = on_dbt.pipeline(REFUNDS)
    for days_ago in (7, 2, 0):
        on_dbt.write(days_ago, -5)
    assert desk.reprocess(8, 5)
    assert desk.incidents() == []
    assert f"no_refunds fails for default: {ago(7)}." in desk.slack.texts[0]

    # Today is not complete, so it does not count.
    assert desk.daily(kind="intraday")
    assert desk.daily(kind="intraday")
    assert desk.incidents() == [("open", 1)]
    assert len(desk.slack.texts) == 1

    on_dbt.write(2, 5)
    assert desk.reprocess(2, 2)
    assert desk.incidents() == [("resolved", 1)]


def test_a_hole_is_reported_once_and_a_stall_resolves_when_data_arrives(desk):
    desk.orders.remove(6, 3, 2, 1)
    desk.pipeline = desk.orders.pipeline(lookback_days=1)
    assert desk.reprocess(8, 4)
    assert desk.daily() and desk.daily()
    [digest] = desk.slack.texts
    assert f"Data of default is missing: {ago(6)}." in digest
    assert desk.incidents() == [("open", 1)]

    desk.orders.write(3, 2, 1)
    assert desk.daily()
    assert desk.incidents() == [("resolved", 1)]


def test_a_backlog_warns_with_its_command(desk):
    desk.pipeline = desk.orders.pipeline(auto_reprocess_max_days=3)
    assert desk.daily()
    conf = f'"start_date": "{ago(8)}", "end_date": "{ago(5)}", "only_outstanding": true'
    assert f"airflow dags trigger orders_reprocess --conf '{{{conf}}}'" in desk.slack.texts[0]


def test_a_page_goes_to_slack_when_pagerduty_is_down_and_is_tried_again_when_both_are(desk):
    desk.orders.spoil(2)
    desk.pagerduty.fail(503, times=2)
    desk.slack.fail(503)
    assert not desk.reprocess(2, 2)
    assert desk.slack.texts == []
    assert not desk.reprocess(2, 2)
    assert "PAGE latehits orders: is_sound failed" in desk.slack.texts[0]


def test_an_undelivered_page_fails_a_run_that_is_otherwise_green(desk):
    desk.orders.remove(3, 2, 1)
    desk.pagerduty.fail(500)
    desk.slack.fail(500)
    with pytest.raises(DeliveryError):
        desk.daily()
