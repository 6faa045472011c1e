"""Airflow's connections, seen from outside a task, with or without its database."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from latehits.cli.doctor.finding import Finding
from latehits.errors import LatehitsError
from latehits.settings import AlertSettings

UNSEEN = "Airflow's database was not reached from here, so a connection kept there is not seen."


@contextmanager
def connections_at_hand() -> Iterator[bool]:
    """Sets this process up to read connections. Yields whether the database is among them."""
    with ExitStack() as stack:
        if not Path(os.environ.get("AIRFLOW_HOME", "~/airflow")).expanduser().exists():
            # Importing Airflow would create it.
            os.environ["AIRFLOW_HOME"] = stack.enter_context(tempfile.TemporaryDirectory())
        os.environ["AIRFLOW__LOGGING__LOGGING_LEVEL"] = "ERROR"
        if has_database := _has_database():
            # As Airflow's own commands say that they may read the database directly.
            os.environ["_AIRFLOW_PROCESS_CONTEXT"] = "server"
        yield has_database


def alert_routes(names: AlertSettings, pipelines: Sequence[str], has_database: bool) -> Finding:
    """Sends nothing."""
    from latehits.airflow.connections import load_channels

    try:
        channels = load_channels(names)
        heartbeats = [load_channels(names, pipeline=each).heartbeat_url for each in pipelines]
    except LatehitsError as error:
        return Finding("fail", "alerts", str(error))
    if not (channels.pagerduty or channels.slack):
        text = (
            "Neither PagerDuty nor Slack is set, so alerts go to the log. Add the Airflow"
            f" connection {names.pagerduty_connection} or {names.slack_connection}."
        )
        return Finding("note", "alerts", text if has_database else f"{text} {UNSEEN}")
    text = (
        f"Pages go to {'PagerDuty' if channels.pagerduty else 'Slack'},"
        f" and warnings to {'Slack' if channels.slack else 'the log'}."
    )
    if any(heartbeats) and len(set(filter(None, heartbeats))) < len(pipelines):
        own = " and ".join(f"{names.heartbeat_connection}_{each}" for each in pipelines)
        fix = f"One heartbeat cannot tell which pipeline is alive. Add the connections {own}."
        return Finding("note", "alerts", f"{text} {fix}")
    there_is = "a" if any(heartbeats) else "no"
    return Finding("ok", "alerts", f"{text} There is {there_is} heartbeat monitor.")


def _has_database() -> bool:
    from airflow import settings
    from sqlalchemy import inspect
    from sqlalchemy.exc import SQLAlchemyError

    engine = settings.get_engine()  # type: ignore[no-untyped-call]
    # Connecting would create the file.
    if engine.name == "sqlite" and not Path(engine.url.database or "").is_file():
        return False
    try:
        return bool(inspect(engine).has_table("connection"))
    except SQLAlchemyError:
        return False
