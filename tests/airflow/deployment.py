"""A real Airflow scheduler on loopback, with stand-ins for the services that it alerts."""

import json
import time
from contextlib import contextmanager
from types import SimpleNamespace

from latehits.airflow.local import LocalAirflow
from tests.support.alert_servers import HeartbeatServer, PagerDutyServer, SlackServer


@contextmanager
def deployed(home, config, extra_env=None, prefix="", **options):
    with PagerDutyServer() as pagerduty, SlackServer() as slack, HeartbeatServer() as heartbeat:
        connections = {
            "PAGERDUTY": {"password": pagerduty.routing_key, "extra": {"url": pagerduty.url}},
            "SLACK": {"password": slack.url},
            "HEARTBEAT": {"password": heartbeat.url},
        }
        env = {
            f"AIRFLOW_CONN_LATEHITS_{name}": json.dumps({"conn_type": "generic", **fields})
            for name, fields in connections.items()
        }
        # Nothing changes the DAG files, so parsing them again would only take a core.
        env["AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL"] = "3600"
        airflow = LocalAirflow(home, config, extra_env=env | (extra_env or {}), **options)
        airflow.migrate()
        with airflow.serving(prefix=prefix) as api:
            yield SimpleNamespace(
                api=api,
                home=home,
                password=airflow.password,
                pagerduty=pagerduty,
                slack=slack,
                heartbeat=heartbeat,
            )


def tasks(api, run, task_id):
    """The instances of one task, in the order of their map index."""
    found = api.call("GET", f"{run}/taskInstances?limit=100")["task_instances"]
    return sorted((t for t in found if t["task_id"] == task_id), key=lambda t: t["map_index"])


def states(api, run, task_id):
    return [task["state"] for task in tasks(api, run, task_id)]


def log_of(api, run, task_id, map_index=-1):
    """What the UI shows of the task's last try: each line, and each error under its name."""
    [task] = [each for each in tasks(api, run, task_id) if each["map_index"] == map_index]
    path = f"{run}/taskInstances/{task_id}/logs/{task['try_number']}?map_index={map_index}"
    lines = []
    for entry in api.call("GET", path)["content"]:
        lines.append(entry["event"])
        lines += [f"{e['exc_type']}: {e['exc_value']}" for e in entry.get("error_detail") or []]
    return "\n".join(lines)


def asset_events(api):
    return api.call("GET", "assets/events")["asset_events"]


def clear(api, run, **which):
    _, dag_id, _, run_id = run.split("/")
    body = {"dag_run_id": run_id, "dry_run": False, "reset_dag_runs": True, **which}
    api.call("POST", f"dags/{dag_id}/clearTaskInstances", **body)


def runs(api, dag_id):
    found = api.call("GET", f"dags/{dag_id}/dagRuns?order_by=id")["dag_runs"]
    return [f"dags/{dag_id}/dagRuns/{run['dag_run_id']}" for run in found]


def until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.5)
    return value


def logs(home):
    return "".join(file.read_text(errors="replace") for file in home.rglob("*.log"))
