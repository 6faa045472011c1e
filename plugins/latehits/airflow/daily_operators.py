"""The tasks of a daily run."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from airflow.providers.common.compat.sdk import AirflowFailException, AirflowSkipException
from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sdk import Context

from latehits.airflow.base import RunOperator
from latehits.airflow.notifier import Failed, on_call
from latehits.airflow.params import caller_of, request_of
from latehits.airflow.task_states import task_states
from latehits.dates import as_ranges, days_in, in_words
from latehits.pipeline import Pipeline
from latehits.plan.batches import recent_batch
from latehits.plan.state import State
from latehits.run.attempt import Attempting
from latehits.run.outcome import of_batch
from latehits.run.run import Run

PLAN = "plan_dates"
BUILD = "build_and_publish"
MODELS = "build_models"
_REPORT, _DAYS = "report", "days"
# How long a daily run keeps its place between two of its tasks.
_NEXT_TASK_SECONDS = 120


@dataclass(frozen=True)
class Report:
    """How each model fared, as the task that built hands it to the models' own."""

    # By model: `success`, `failed` or `skipped`, and a sentence.
    models: dict[str, list[str]]
    # How often tasks of the run had been cleared by then.
    clear_number: int
    made_at: float


class MissingDataOperator(RunOperator):
    """Pages for days that are long overdue. It runs beside the sensor, so it holds nothing back."""

    def execute(self, context: Context) -> None:
        run = self.run_in(context)
        with run.turn():
            on_call(self.pipeline, context).page_missing_days(run.state())


class PlanOperator(RunOperator):
    def execute(self, context: Context) -> None:
        run = self.run_in(context, _NEXT_TASK_SECONDS)
        days = [day for batch in run.batches() for day in batch.days]
        context["ti"].xcom_push(_DAYS, as_ranges(days))
        if not days and run.request.kind == "intraday":
            raise AirflowSkipException("No day needs building.")
        self.say(f"To build: {in_words(days) if days else 'nothing has changed'}.")


class BuildOperator(RunOperator):
    """Drafts, audits and publishes all models at once. It fails if anything was left unloaded."""

    def execute(self, context: Context) -> None:
        run = self.run_in(context, _NEXT_TASK_SECONDS)
        with run.turn():
            state, _ = self.build(context, run)
            self.fail_on(context, run, state, run.troubles(state))

    def build(self, context: Context, run: Run, again: Sequence[str] = ()) -> tuple[State, Report]:
        """The ledger says what is left, so a retry plans anew."""
        with self.refusing(AirflowFailException):
            state = run.state()
            models = state.graph.downstream(again or state.graph.models)
            batch = recent_batch(run.request, state, models) if again else None
            attempts = [run.build(each) for each in ([batch] if batch else run.batches(state))]
        for each in attempts:
            self.say(each.record.error or f"Published {of_batch(each.record)}.")
        state = run.note_unreadable(attempts[-1].state if attempts else state)
        report = Report(_fared(run, state, models, attempts), _clears(context), time.time())
        context["ti"].xcom_push(_REPORT, asdict(report))
        return state, report


class ModelOperator(BuildOperator):
    """Green if its model is up to date, red if it failed, and skipped if it was held back.

    Cleared by itself, it builds that model again.
    """

    ui_color = "#ff694b"

    def __init__(self, *, model: str, **kwargs: Any) -> None:
        super().__init__(**kwargs | {"trigger_rule": "all_done"})
        self.model = model

    def execute(self, context: Context) -> None:
        if not (report := self._standing_report(context)):
            if context["ti"].try_number == 1 or not _clears(context):
                raise AirflowSkipException(f"Nothing was published. The log of {BUILD} says why.")
            run = self.run_in(context, _NEXT_TASK_SECONDS)
            with run.turn():  # A task that was cleared with this one may have built it meanwhile.
                if not (report := self._standing_report(context)):
                    _, report = self.build(context, run, [self.model])
        state, sentence = report.models[self.model]
        if state == "failed":
            raise self.failure(Failed, sentence)
        self.say(sentence)
        if state == "skipped":
            raise AirflowSkipException(sentence)

    def _standing_report(self, context: Context) -> Report | None:
        """None if this task has been cleared since its model was last taken up."""
        # Until a task is cleared only one has built, and asking each of the others takes a request.
        able = [each.task_id for each in context["dag"].tasks if isinstance(each, BuildOperator)]
        pushed = context["ti"].xcom_pull(able if _clears(context) else [BUILD], key=_REPORT)
        reports = [Report(**each) for each in pushed if each and self.model in each["models"]]
        newest = max(reports, key=lambda each: each.made_at, default=None)
        is_cleared = (
            newest and context["ti"].try_number > 1 and newest.clear_number < _clears(context)
        )
        return None if is_cleared else newest


class RecordOperator(RunOperator):
    """Runs however the others ended, and closes the run."""

    def execute(self, context: Context) -> None:
        run = self.run_in(context)
        if run.request.kind == "daily":  # Intraday runs would hide a dead daily one.
            on_call(self.pipeline, context).heartbeat()
        # A task that died before it reached the ledger has left no trace there.
        crashed = {"failed", "upstream_failed"} & {*task_states(context, task_ids=[BUILD]).values()}
        run.has_crashed = bool(crashed and not context["ti"].xcom_pull(BUILD, key=_REPORT))
        self.close(context, run)


class HealOperator(TriggerDagRunOperator):
    """Hands the outstanding days that the run has not tried to the reprocess DAG."""

    shallow_copy_attrs: Sequence[str] = ("pipeline",)

    def __init__(self, *, pipeline: Pipeline, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.pipeline = pipeline

    def execute(self, context: Context) -> None:
        if (tried := context["ti"].xcom_pull(PLAN, key=_DAYS)) is None:
            raise AirflowSkipException(f"Nothing was planned. The log of {PLAN} says why.")
        run = Run(self.pipeline, request_of(context), caller_of(context))
        if not (healing := run.healing(run.state(), days_in(tried))):
            raise AirflowSkipException("No day before the window needs healing.")
        self.conf = healing.params()
        super().execute(context)


def _fared(
    run: Run, state: State, models: Sequence[str], attempts: Sequence[Attempting]
) -> dict[str, list[str]]:
    """Nothing is green that the run has left behind."""
    failed = {
        failure["model"]: ["failed", str(each.error)]
        for each in run.troubles(state)
        for failure in each.failures
    }
    fared = {name: ["success", "Nothing that it is made from has changed."] for name in models}
    for name in state.graph.downstream(failed):
        fared[name] = ["skipped", f"Not published: {', '.join(failed)} failed."]
    for each in attempts:
        for name in (model.name for model in each.building.plan.models):
            if name in each.published:
                seconds = each.building.outcome.results[name].seconds
                built = f"Built for {each.record.dates} in {seconds:.1f} s, and published."
                fared[name] = ["success", built]
            else:
                fared[name] = ["skipped", f"Not published. {each.record.error}"]
    return fared | failed


def _clears(context: Context) -> int:
    return context["dag_run"].clear_number or 0
