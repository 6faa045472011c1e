"""Pages for what a task cannot report itself: a kill, a timeout, a warehouse out of reach."""

from airflow.providers.common.compat.sdk import AirflowFailException
from airflow.sdk import BaseNotifier, Context

from latehits.airflow.connections import load_channels
from latehits.airflow.params import caller_of, request_of
from latehits.airflow.task_states import task_states
from latehits.alerts.oncall import OnCall
from latehits.commands import reprocess_command
from latehits.pipeline import Pipeline

# The XCom that a task leaves when it lives to see its own failure.
_REPORTED = "failure_reported"


class NeedsNoPage(AirflowFailException):
    """Fails a task for good, over something that a person has been told of, or has just typed."""


# Airflow logs an error under the name of its class, so these two read as the start of a sentence.
class Refused(NeedsNoPage):
    """A form that makes no sense."""


class Failed(NeedsNoPage):
    """A build that on-call has been paged for."""


def on_call(pipeline: Pipeline, context: Context) -> OnCall:
    channels = load_channels(pipeline.alerts, pipeline=pipeline.name)
    return OnCall(
        pipeline, caller_of(context).id, channels, getattr(context.get("ti"), "log_url", None)
    )


class CrashNotifier(BaseNotifier):
    """The failure callback of both tasks and DAGs. It may run in the DAG processor."""

    def __init__(self, pipeline: Pipeline) -> None:
        super().__init__()
        self.pipeline = pipeline

    def render_template_fields(self, context: Context, jinja_env: object = None) -> None:
        """Nothing is a template, and a DAG's callback may lack the context to render one."""

    def notify(self, context: Context) -> None:
        error, dag_id = context.get("exception"), context["dag"].dag_id
        if context.get("reason") == "timed_out":
            self._page(context, f"{dag_id} timed out", "It ran past airflow.run_timeout_hours.")
        elif context.get("reason"):
            if killed := _killed_tasks(context):
                cause = "It ended without a result. Check the worker's memory and restarts."
                self._page(context, f"{dag_id}.{killed[0]} was killed", cause)
        elif isinstance(error, Exception):
            try:
                if not isinstance(error, NeedsNoPage):
                    self._page(context, f"{dag_id}.{context['ti'].task_id} failed", str(error))
            finally:
                context["ti"].xcom_push(_REPORTED, value=True)

    def _page(self, context: Context, summary: str, cause: str) -> None:
        request = request_of(context)
        details = {"error": cause, "to resume": "Clear the failed tasks of this run."}
        if dates := request.dates:
            command = reprocess_command(self.pipeline, request.resumed(dates))
            details |= {"dates": str(dates), "or": command}
        on_call(self.pipeline, context).page_crash(request, summary, details)


def _killed_tasks(context: Context) -> list[str]:
    """Airflow runs no callback for a task whose process is killed, so the run's has to find it."""
    return [
        task_id
        for task_id in context["dag"].task_ids
        if (failed := list(task_states(context, task_ids=[task_id]).values()).count("failed"))
        and failed > context["ti"].xcom_pull([task_id], key=_REPORTED).count(True)
    ]
