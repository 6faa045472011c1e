"""The DAGs' trigger forms, and the `Run` that a filled-in form describes."""

from datetime import UTC, datetime
from typing import cast

from airflow.sdk import Context, Param

from latehits.dates import DateRange, parse_day
from latehits.pipeline import Pipeline
from latehits.plan.request import BATCH_DAYS, LONGEST_RANGE_DAYS, Kind, Request, split_names
from latehits.run.caller import Caller

# Not JSON Schema's `date` format, which refuses 20240131. The plan task checks the dates.
_DATE = ["string", "integer"]
# Without examples, the form shows a field of several types as a large box for JSON.
_DATE_EXAMPLES = ["2024-01-31", "20240131"]


def daily_params() -> dict[str, Param]:
    return {
        "date": Param(
            None,
            type=[*_DATE, "null"],
            examples=_DATE_EXAMPLES,
            title="Newest day to load",
            description="As 2024-01-31 or 20240131. Empty means yesterday, in the property's zone.",
        ),
        "wait_for_data": _switch(
            "Wait for data", "Off loads what has arrived at once.", default=True
        ),
    }


def reprocess_params(pipeline: Pipeline) -> dict[str, Param]:
    groups = sorted({group for model in pipeline.graph.models.values() for group in model.groups})
    return {
        "start_date": Param(
            type=_DATE,
            examples=_DATE_EXAMPLES,
            title="First day",
            description="As 2024-01-31 or 20240131.",
        ),
        "end_date": Param(
            type=_DATE,
            examples=_DATE_EXAMPLES,
            title="Last day",
            description="Included. Today at the latest.",
        ),
        "batch_days": Param(
            BATCH_DAYS,
            type="integer",
            minimum=1,
            maximum=LONGEST_RANGE_DAYS,
            title="Days per batch",
            description="Batches run in order, a task each, and stop at the first failure.",
        ),
        "select": Param(
            None,
            type=["string", "array", "null"],
            examples=groups,
            title="Only these",
            description="Groups or models, separated by commas; all that is downstream is included."
            f" Empty rebuilds everything. Groups: {', '.join(groups) or 'none'}.",
        ),
        "reason": Param(
            None, type=["string", "null"], title="Reason", description="Kept in the ledger."
        ),
        "dry_run": _switch("Dry run", "Log the batches and their cost, and write nothing."),
        "preview": _switch(
            "Preview", "Build and test it, log what would change, and publish nothing."
        ),
        "resume": _switch("Resume", "Skip what the last attempt at this range finished."),
        "only_outstanding": _switch("Only outstanding days", "Skip the days that are up to date."),
        "prune": _switch(
            "Prune", "Delete the rows that the source, or the settings, no longer have."
        ),
        "healing": _switch(
            "Healing", "Only what a daily run would build: nothing stale or undone."
        ),
    }


def undo_params() -> dict[str, Param]:
    return {
        "run": Param(
            None,
            type=["string", "null"],
            title="Run",
            description="Its id, as the status or the table ops_batches has it. Empty: the latest.",
        ),
        "confirm": _switch("Confirm", "Off only logs what would be put back."),
    }


def caller_of(context: Context) -> Caller:
    params, dag_run = context.get("params", {}), context.get("dag_run")
    return Caller(
        id=f"{context['dag'].dag_id}/{context['run_id']}",
        actor=getattr(dag_run, "triggering_user_name", None) or "airflow",
        reason=params.get("reason") or "",
        day=parse_day(params["date"]) if params.get("date") else None,
        # A run that was triggered may have no logical date.
        as_of=(dag_run.logical_date or dag_run.run_after) if dag_run else datetime.now(UTC),
    )


def request_of(context: Context) -> Request:
    """Raises `BadInput` for a form that makes no sense."""
    params, kind = context.get("params", {}), context["dag"].dag_id.rpartition("_")[2]
    if "start_date" not in params:
        return Request(kind=cast(Kind, kind))
    select = params["select"]
    return Request(
        DateRange.parse(params["start_date"], params["end_date"]),
        params["batch_days"],
        split_names(",".join(map(str, select)) if isinstance(select, list) else select),
        params["resume"],
        params["only_outstanding"],
        params["prune"],
        "healing" if params["healing"] else "reprocess",
    )


def _switch(title: str, description: str, *, default: bool = False) -> Param:
    return Param(default, type="boolean", title=title, description=description)
