"""Finds the channels by the names of their connections, in Airflow or in the environment."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from latehits.alerts.channels import Channels
from latehits.alerts.pagerduty import EU_URL, US_URL, PagerDuty
from latehits.alerts.slack import Slack
from latehits.errors import BadInput
from latehits.settings import AlertSettings


@dataclass(frozen=True)
class Secret:
    """What is used of a connection. The providers' own hooks keep theirs in `password` too."""

    password: str = field(repr=False)
    extra: Mapping[str, Any] = field(repr=False)


def find_channels(
    names: AlertSettings, look_up: Callable[[str], Secret | None], pipeline: str | None
) -> Channels:
    """A pipeline's own heartbeat, such as latehits_heartbeat_ga4, comes before the shared one."""

    def find(name: str) -> Secret | None:
        if (found := look_up(name)) and not found.password.strip():
            raise BadInput(f"The connection {name} has no password. Put its key or URL there.")
        return found and Secret(found.password.strip(), found.extra)

    pagerduty = find(names.pagerduty_connection)
    slack = find(names.slack_connection)
    own_heartbeat = find(f"{names.heartbeat_connection}_{pipeline}") if pipeline else None
    heartbeat = own_heartbeat or find(names.heartbeat_connection)
    return Channels(
        PagerDuty(pagerduty.password, _events_url(pagerduty.extra)) if pagerduty else None,
        Slack(_webhook_url(slack.password)) if slack else None,
        heartbeat.password if heartbeat else None,
    )


def in_environment(name: str) -> Secret | None:
    """Reads `AIRFLOW_CONN_<NAME>` in both of Airflow's forms, JSON and URI."""
    variable = f"AIRFLOW_CONN_{name.upper()}"
    if not (text := os.environ.get(variable, "").strip()):
        return None
    try:
        if text.startswith("{"):
            given = json.loads(text)
            password, extra = given.get("password"), given.get("extra")
        else:
            parts = urlsplit(text)
            query = dict(parse_qsl(parts.query))
            password, extra = unquote(parts.password or ""), query.get("__extra__", query)
        extra = json.loads(extra) if extra and isinstance(extra, str) else extra
        if isinstance(password, str) and password.strip():
            return Secret(password, dict(extra or {}))
    except (ValueError, TypeError):
        pass  # The error's own text might quote the secret.
    raise BadInput(
        f"{variable} is no connection with a password. Write it as"
        """ '{"conn_type": "generic", "password": "KEY OR URL"}'."""
    )


def _events_url(extra: Mapping[str, Any]) -> str:
    return str(extra.get("url") or (EU_URL if str(extra.get("region")).lower() == "eu" else US_URL))


def _webhook_url(password: str) -> str:
    """Slack's provider takes the whole URL or only its token."""
    if "://" in password:
        return password
    return f"https://hooks.slack.com/services/{password.lstrip('/')}"
