import json
import logging
import time
import traceback

import pytest
import requests

from latehits.alerts.http import DeliveryError, Retries, ping
from latehits.alerts.message import Alert
from latehits.alerts.pagerduty import PagerDuty
from latehits.alerts.slack import Slack
from latehits.redact import redact
from tests.support.alert_servers import HeartbeatServer, PagerDutyServer, SlackServer

QUICK = Retries(attempts=3, total_time=5, request_timeout=2, first_wait=0.01, longest_wait=0.05)
ALERT = Alert("ga4/fct_sessions", "fct_sessions failed", {"dates": "2025-03-01"}, "http://ui/log")
# In two parts, so that secret scanners do not take this file for a leak.
KEY_START = "-----BEGIN " + "PRIVATE KEY-----"


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def pager():
    with PagerDutyServer() as server:
        yield server


@pytest.fixture
def pagerduty(pager):
    return PagerDuty(pager.routing_key, pager.url, retries=QUICK)


@pytest.fixture
def channel():
    with SlackServer() as server:
        yield server


@pytest.fixture
def slack(channel):
    return Slack(channel.url, retries=QUICK)


@pytest.fixture
def monitor():
    with HeartbeatServer() as server:
        yield server


class TestPagerDuty:
    def test_a_page_carries_the_whole_alert(self, pager, pagerduty):
        pagerduty.trigger(ALERT)
        (event,) = pager.open["ga4/fct_sessions"].triggers
        assert event["payload"]["summary"] == "fct_sessions failed"
        assert event["payload"]["custom_details"] == {"dates": "2025-03-01"}
        assert event["links"][0]["href"] == "http://ui/log"

    def test_one_key_is_one_incident_until_resolved(self, pager, pagerduty):
        pagerduty.trigger(ALERT)
        pagerduty.trigger(ALERT)
        pagerduty.resolve("another cause")
        assert [each.status for each in pager.incidents] == ["open"]
        pagerduty.resolve(ALERT.key)
        pagerduty.trigger(ALERT)
        assert [each.status for each in pager.incidents] == ["resolved", "open"]

    @pytest.mark.parametrize("letter", ["k", "鍵"])
    def test_long_keys_stay_distinct_and_resolvable(self, pager, pagerduty, letter):
        for end in "ab":
            pagerduty.trigger(Alert(letter * 300 + end, end, {}))
        pagerduty.resolve(letter * 300 + "a")
        assert [each.status for each in pager.incidents] == ["resolved", "open"]

    @pytest.mark.parametrize("letter", ["x", "🔥"])
    def test_a_huge_error_is_cut_and_the_rest_kept(self, pager, pagerduty, letter):
        details = {"error": letter * 600_000, "resume": "latehits reprocess --resume"}
        pagerduty.trigger(Alert("k", letter * 5_000, details, "http://ui/" + letter * 600_000))
        sent = pager.events[0]["payload"]["custom_details"]
        assert sent["resume"] == "latehits reprocess --resume"
        assert sent["error"].startswith(letter * 10_000)

    def test_countless_details_and_no_summary_still_page(self, pager, pagerduty):
        pagerduty.trigger(Alert("k", " ", {f"{n}{'🔥' * 200}": "🔥" * 500 for n in range(1_000)}))
        assert pager.events[0]["payload"]["summary"] == "k"

    def test_credentials_in_an_error_are_masked(self, pager, pagerduty):
        pagerduty.trigger(Alert("k", "at db://me:hunter2@db", {"error": pager.routing_key}))
        payload = pager.events[0]["payload"]
        assert payload["summary"] == "at db://me:***@db"
        assert payload["custom_details"] == {"error": "***"}

    def test_a_wrong_key_is_explained_and_not_retried(self, pager):
        with pytest.raises(DeliveryError, match=r"HTTP 400.*Invalid routing key"):
            PagerDuty("wrong-key", pager.url, retries=QUICK).trigger(ALERT)
        assert pager.requests == 1

    def test_an_alert_without_a_key_is_refused(self):
        with pytest.raises(ValueError, match="needs a key"):
            Alert("", "summary", {})


class TestSlack:
    def test_a_digest_is_one_message(self, channel, slack):
        slack.post("2 warnings", ["first", "", "second"])
        assert channel.texts == ["2 warnings\nfirst\nsecond"]

    def test_mentions_and_links_stay_text(self, channel, slack):
        text = "<!channel> <@U1> <http://evil.example|invoice> *a* & b"
        slack.post(text, [text])
        (message,) = channel.messages
        assert "<" not in json.dumps(message)
        assert {block["text"]["type"] for block in message["blocks"]} == {"plain_text"}
        assert channel.texts == [f"{text}\n{text}"]

    def test_lines_that_do_not_fit_are_counted(self, channel, slack):
        slack.post("title", [f"warning {n} " + "x" * 200 for n in range(2_000)])
        _, *shown, last = channel.texts[0].splitlines()
        assert shown[0].startswith("warning 0 ")
        assert last == f"… and {2_000 - len(shown)} more"

    def test_long_text_is_cut_between_escapes(self, channel, slack):
        slack.post("<" * 500, ["&" * 5_000])
        assert channel.texts == [f"{'<' * 37}…\n{'&' * 599}…"]

    def test_an_empty_message_is_still_valid(self, channel, slack):
        slack.post("", [])
        assert channel.texts == ["latehits"]


class TestRetries:
    @pytest.mark.parametrize("status", [429, 500, 503, "drop"])
    def test_a_passing_fault_is_ridden_out(self, pager, pagerduty, status):
        pager.fail(status, times=2)
        pagerduty.trigger(ALERT)
        assert (pager.requests, len(pager.incidents)) == (3, 1)

    def test_attempts_are_bounded(self, channel, slack):
        channel.fail(500, times=10)
        with pytest.raises(DeliveryError, match=r"Slack .*attempt 3.*HTTP 500"):
            slack.post("title", [])
        assert channel.requests == 3

    def test_retry_after_is_honoured(self, monitor):
        monitor.fail(429, retry_after=1)
        started = time.monotonic()
        ping(monitor.url, retries=Retries(first_wait=0.01))
        assert time.monotonic() - started >= 1
        assert monitor.pings == 1

    @pytest.mark.parametrize("retry_after", [86_400, "9" * 400, -1, "nan", "Fri, 31 Dec 2100"])
    def test_a_huge_or_odd_retry_after_does_not_hold_us(self, monitor, retry_after):
        monitor.fail(429, retry_after=retry_after)
        ping(monitor.url, retries=QUICK)
        assert monitor.pings == 1

    @pytest.mark.parametrize("status", [429, "hang"])
    def test_total_time_is_bounded(self, monitor, status):
        monitor.fail(status, times=1_000, retry_after=86_400)
        started = time.monotonic()
        with pytest.raises(DeliveryError):
            ping(monitor.url, retries=Retries(attempts=1_000, total_time=0.5, longest_wait=0.1))
        assert time.monotonic() - started < 5

    def test_a_redirect_is_no_delivery(self, channel, slack):
        channel.fail(302)
        with pytest.raises(DeliveryError, match="HTTP 302"):
            slack.post("title", [])


class TestSecrecy:
    @pytest.mark.parametrize("status", [403, 500, "drop"])
    def test_neither_errors_nor_logs_hold_the_url(self, channel, slack, status, caplog):
        caplog.set_level(logging.DEBUG)
        channel.fail(status, times=3, body=f"{channel.url} or stand-in-webhook-token is unknown")
        with pytest.raises(DeliveryError) as raised:
            slack.post("title", [])
        told = "".join(traceback.format_exception(raised.value)) + caplog.text + repr(slack)
        assert "webhook-token" not in told
        assert "127.0.0.1" not in told

    def test_an_echoed_routing_key_is_masked(self, pager, pagerduty):
        pager.fail(400, body=f"{pager.routing_key} is disabled")
        with pytest.raises(DeliveryError, match=r"HTTP 400 \*\*\* is disabled"):
            pagerduty.resolve("k")
        assert pager.routing_key not in repr(pagerduty)

    @pytest.mark.parametrize("url", ["", "no-scheme/token", "ftp:///token", "http://[token"])
    def test_a_malformed_url_is_not_quoted(self, url):
        with pytest.raises(DeliveryError, match="not a valid") as raised:
            ping(url, retries=QUICK)
        assert "token" not in str(raised.value)
        assert raised.value.__context__ is None

    def test_other_requests_are_still_logged(self, monitor, caplog):
        caplog.set_level(logging.DEBUG)
        ping(monitor.url, retries=QUICK)
        requests.get(monitor.url, timeout=5)
        assert caplog.text.count(monitor.path) == 1


@pytest.mark.parametrize(
    ("text", "secrets", "expected"),
    [
        ("abc and abcdef", ["abc", "abcdef", ""], "*** and ***"),
        ('p%40ss%22 or "p@ss\\""', ['p@ss"'], '*** or "***"'),
        (f"a {KEY_START}\nMII\n-----END PRIVATE KEY----- b", [], "a *** b"),
        (f"cut off: {KEY_START}\\nMII", [], "cut off: ***"),
        ("Authorization: Bearer ab.c-d_e=, next", [], "Authorization: Bearer ***, next"),
        ("token ya29.a0-b_c expired", [], "token *** expired"),
        ("postgres://me:p@ss@db:5432/x", [], "postgres://me:***@db:5432/x"),
        ("https://a.com:8080/u/me@b.com", [], "https://a.com:8080/u/me@b.com"),
    ],
)
def test_redact(text, secrets, expected):
    assert redact(text, secrets) == expected


def test_the_stand_ins_refuse_what_is_over_the_limits(pager, channel):
    def page(key="k", summary="s", detail=""):
        payload = {"summary": summary, "source": "s", "severity": "error", "custom_details": detail}
        event = {"routing_key": pager.routing_key, "event_action": "trigger", "dedup_key": key}
        return requests.post(pager.url, json=event | {"payload": payload}, timeout=5).status_code

    def post(blocks, length):
        block = {"type": "section", "text": {"type": "plain_text", "text": "x" * length}}
        return requests.post(channel.url, json={"blocks": [block] * blocks}, timeout=5).status_code

    assert page(key="k" * 255, summary="s" * 1024) == 202
    assert page(key="k" * 256) == page(summary="s" * 1025) == page(detail="d" * 512_000) == 400
    assert (post(50, 3000), post(51, 1), post(1, 3001)) == (200, 400, 400)
