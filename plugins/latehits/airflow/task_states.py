"""Asks Airflow how the other tasks of a run are doing."""

from typing import Any

from airflow.sdk import Context


def task_states(context: Context, **which: Any) -> dict[str, str | None]:
    """Of some tasks of this run, by task id, with `_<index>` added for a mapped one."""
    run_id = context["run_id"]
    states = context["ti"].get_task_states(context["dag"].dag_id, run_ids=[run_id], **which)
    return dict(states.get(run_id, {}))
