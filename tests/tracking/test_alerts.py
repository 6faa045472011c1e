"""One real site, from a broken tag to the page and to `latehits explain`."""

import json
from datetime import UTC, datetime

import pytest

from tests.cli.calling import latehits
from tests.models.building import on
from tests.support.alert_servers import PagerDutyServer
from tests.support.events import write_days
from tests.support.site import ALL_MARTS, Site
from tests.tracking.shop import web_day, without_value

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("tracking")]
LOST = "24 of 24 purchases have no value; usually 0."


def broken(number):
    return without_value(web_day(number), lambda row: True)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("alerts"), ga4=ALL_MARTS)
    write_days(site.export, [row for n in range(1, 9) for row in web_day(n)] + broken(9))
    with PagerDutyServer() as pagerduty, pytest.MonkeyPatch.context() as patch:
        connection = {"password": pagerduty.routing_key, "extra": {"url": pagerduty.url}}
        patch.setenv("AIRFLOW_CONN_LATEHITS_PAGERDUTY", json.dumps(connection))
        site.reprocess(on(1), on(8))
        site.run(str(on(9)))
        write_days(site.export, broken(10) + web_day(8)[:124])
        site.run(str(on(10)))
        site.pages = [
            each["payload"] for incident in pagerduty.incidents for each in incident.triggers
        ]
    return site


def explained(site, *arguments):
    called = latehits("explain", *arguments, "--json", "--config", site.config)
    assert called.status == 0, called.err
    return json.loads(called.out)["findings"]


def test_a_break_that_lasts_and_fails_several_tests_pages_once_with_its_finding(site):
    [page] = (each for each in site.pages if " is missing" not in each["summary"])
    assert page["summary"] == f"latehits ga4: Tracking of default is broken: {on(9)}"
    assert page["custom_details"]["what to do"].startswith(LOST)
    assert page["custom_details"]["failing tests"] == (
        "conversion_tracking_broken, daily_revenue_collapsed, purchases_without_amount"
    )


def test_explain_tells_a_break_from_restated_and_late_data(site):
    assert [each["text"] for each in explained(site, on(10))] == [f"{LOST} It began on {on(9)}."]
    restated = explained(site, on(8))[0]
    today = datetime.now(UTC).date()
    assert restated["text"] == f"Restated on {today}: 144 events became 124."
    assert [each["kind"] for each in explained(site, on(11))] == ["late"]
    called = latehits("explain", on(9), "--metric", "sessions", "--config", site.config)
    assert called.out.splitlines()[1:] == ["Nothing stands out."]


def test_the_printed_plan_is_settings(site):
    assert "- event: add_to_cart\n" in latehits("tracking-plan", "--config", site.config).out
