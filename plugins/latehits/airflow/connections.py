"""Finds PagerDuty, Slack and the heartbeat monitor in Airflow's connections."""

from collections.abc import Callable
from typing import Any

from airflow.sdk import Connection

from latehits.airflow.compat import AirflowNotFoundException
from latehits.alerts.channels import Channels
from latehits.alerts.connections import Secret, find_channels
from latehits.settings import AlertSettings


def load_channels(
    names: AlertSettings, get: Callable[[str], Any] = Connection.get, pipeline: str | None = None
) -> Channels:
    def look_up(name: str) -> Secret | None:
        try:
            connection = get(name)
        except AirflowNotFoundException:
            return None
        return Secret(connection.password or "", connection.extra_dejson)

    return find_channels(names, look_up, pipeline)
