"""Finds PagerDuty, Slack and the heartbeat monitor in Airflow's connections."""

from airflow.providers.common.compat.sdk import AirflowNotFoundException
from airflow.sdk import Connection

from latehits.alerts.channels import Channels
from latehits.alerts.connections import Secret, find_channels
from latehits.settings import AlertSettings


def load_channels(names: AlertSettings, pipeline: str | None = None) -> Channels:
    return find_channels(names, in_airflow, pipeline)


def in_airflow(name: str) -> Secret | None:
    try:
        connection = Connection.get(name)
    except AirflowNotFoundException:
        return None
    return Secret(connection.password or "", connection.extra_dejson)
