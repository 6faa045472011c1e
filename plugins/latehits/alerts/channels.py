"""Sends each kind of message to the place where it belongs. The log gets all of them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field

from latehits.alerts.http import DeliveryError, ping
from latehits.alerts.message import Alert
from latehits.alerts.pagerduty import PagerDuty
from latehits.alerts.slack import Slack
from latehits.redact import redact

log = logging.getLogger("latehits.alerts")


@dataclass(frozen=True)
class Channels:
    """Each method raises `DeliveryError` if its message reached nobody."""

    pagerduty: PagerDuty | None = None
    slack: Slack | None = None
    heartbeat_url: str | None = field(default=None, repr=False)

    def page(self, alert: Alert) -> None:
        """To PagerDuty; to Slack where that is not set or cannot be reached."""
        lines = [f"{name}: {text}" for name, text in alert.details.items()]
        lines += [f"log: {alert.link}"] if alert.link else []
        log.error("%s", redact("\n".join([f"PAGE {alert.summary}", *lines])))
        if self.pagerduty:
            try:
                return self.pagerduty.trigger(alert)
            except DeliveryError as error:
                if not self.slack:
                    raise
                lines.append(str(error))
        if self.slack:
            self.slack.post(f"PAGE {alert.summary}", lines)
        return None

    def resolve(self, key: str) -> None:
        if self.pagerduty:
            self.pagerduty.resolve(key)

    def digest(self, title: str, lines: Sequence[str]) -> None:
        log.warning("%s", redact("\n".join([title, *lines])))
        if self.slack:
            self.slack.post(title, lines)

    def heartbeat(self) -> None:
        if self.heartbeat_url:
            ping(self.heartbeat_url)
