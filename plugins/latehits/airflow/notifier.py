"""Pages for what a task cannot report itself: a kill, a timeout, a warehouse out of reach."""

from airflow.sdk import BaseNotifier, Context
from airflow.sdk.exceptions import AirflowFailException

from latehits.airflow.connections import load_channels
from latehits.airflow.params import run_of
from latehits.alerts.oncall import OnCall
from latehits.commands import reprocess_command, resumption
from latehits.flow import Flow, Run
from latehits.pipeline import Pipeline


class NeedsNoPage(AirflowFailException):
    """Fails a task for good, over something that a person has been told of, or has just typed."""


def on_call(flow: Flow, context: Context) -> OnCall:
    link = getattr(context.get("ti"), "log_url", None)
    return OnCall(flow, load_channels(flow.pipeline.alerts), link)


class CrashNotifier(BaseNotifier):
    """The failure callback of both tasks and DAGs. It may run in the DAG processor."""

    def __init__(self, pipeline: Pipeline) -> None:
        super().__init__()
        self.pipeline = pipeline

    def render_template_fields(self, context: Context, jinja_env: object = None) -> None:
        """Nothing is a template, and a DAG's callback may lack the context to render one."""

    def notify(self, context: Context) -> None:
        error, dag_id = context.get("exception"), context["dag"].dag_id
        if reason := context.get("reason"):
            if reason != "timed_out":
                return  # One of the run's tasks failed, and has spoken for it.
            summary, cause = f"{dag_id} timed out", "It ran past airflow.run_timeout_hours."
        elif isinstance(error, NeedsNoPage):
            return
        elif isinstance(error, Exception):
            summary, cause = f"{dag_id}.{context['ti'].task_id} failed", str(error)
        else:
            summary = f"{dag_id}.{context['ti'].task_id} was killed"
            cause = "Its process ended without a result. Check the worker's memory and restarts."
        run = run_of(context) if "params" in context else Run(context["run_id"], "airflow")
        details = {"error": cause, "to resume": "Clear the failed tasks of this run."}
        if run.request:
            command = reprocess_command(self.pipeline, resumption(run.request, run.request.dates))
            details |= {"dates": str(run.request.dates), "or": command}
        on_call(Flow(self.pipeline, run), context).page_crash(summary, details)
