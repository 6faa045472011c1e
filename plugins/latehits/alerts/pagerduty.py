"""Opens and resolves incidents through PagerDuty's Events API v2."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from itertools import islice

from latehits.alerts.http import DEFAULT_RETRIES, Retries, send
from latehits.alerts.message import Alert, clip
from latehits.redact import redact

US_URL = "https://events.pagerduty.com/v2/enqueue"
EU_URL = "https://events.eu.pagerduty.com/v2/enqueue"

_KEY_LIMIT = 255
_SUMMARY_LIMIT = 1_024
# An event may take 512 KB. What the details leave is ample for the rest, even fully escaped.
_DETAILS_BYTES = 450_000
_MOST_DETAILS = 100
_LINK_LIMIT = 2_000


@dataclass(frozen=True)
class PagerDuty:
    """Both methods raise `DeliveryError` if PagerDuty does not take the event."""

    routing_key: str = field(repr=False)
    url: str = field(default=US_URL, repr=False)
    _: KW_ONLY
    retries: Retries = DEFAULT_RETRIES

    def trigger(self, alert: Alert) -> None:
        """Open an incident, or add to the open one that has the alert's key."""
        summary = " ".join(self._redact(alert.summary).split()) or alert.key
        details = {name: self._redact(text) for name, text in alert.details.items()}
        event: dict[str, object] = {
            "payload": {
                "summary": clip(summary, _SUMMARY_LIMIT),
                "source": "latehits",
                "severity": "critical",
                "custom_details": _fit(details),
            }
        }
        if alert.link and len(alert.link) <= _LINK_LIMIT:
            event["links"] = [{"href": self._redact(alert.link), "text": "Log"}]
        self._send("trigger", alert.key, event)

    def resolve(self, key: str) -> None:
        """Resolve the incident with this key. Does nothing if none is open."""
        self._send("resolve", key, {})

    def _redact(self, text: str) -> str:
        return redact(text, [self.routing_key])

    def _send(self, action: str, key: str, event: Mapping[str, object]) -> None:
        payload = {
            "routing_key": self.routing_key,
            "event_action": action,
            "dedup_key": _dedup_key(key),
            **event,
        }
        send("PagerDuty", self.url, payload, secrets=[self.routing_key], retries=self.retries)


def _dedup_key(key: str) -> str:
    """A long key keeps its readable start, and stays distinct through a hash."""
    encoded = key.encode(errors="replace")
    if len(encoded) <= _KEY_LIMIT:
        return key
    tail = f"#{hashlib.sha256(encoded).hexdigest()[:32]}"
    return encoded[: _KEY_LIMIT - len(tail)].decode(errors="ignore") + tail


def _fit(details: Mapping[str, str]) -> dict[str, str]:
    """Shorten the longest values first, so that a huge error cannot crowd out the rest."""
    fitted = {clip(name, 100): text for name, text in islice(details.items(), _MOST_DETAILS)}
    limit = _DETAILS_BYTES
    while len(json.dumps(fitted)) > _DETAILS_BYTES:
        limit //= 2
        fitted = {name: clip(text, limit) for name, text in fitted.items()}
    return fitted
