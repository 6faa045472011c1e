"""The tasks of a reprocess."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from airflow.providers.common.compat.sdk import AirflowFailException, AirflowSkipException
from airflow.sdk import BaseSensorOperator, Context

from latehits.airflow.base import RunOperator
from latehits.airflow.control_room.leaving import leave_state
from latehits.airflow.notifier import Failed, Refused
from latehits.airflow.task_states import task_states
from latehits.dates import DateRange
from latehits.errors import LatehitsError
from latehits.plan.batches import in_order
from latehits.run import dry_run
from latehits.run.outcome import of_batch, skipped
from latehits.run.preview.preview import preview
from latehits.run.run import Run
from latehits.run.status import status_of

PLAN = "plan_batches"
BATCH = "build_batch"
_ONLY_OUTSTANDING = "only_outstanding"
_WAY_ON = (
    "Earlier batches stay. After a fix, choose Clear Run with only the failed tasks, which takes in"
    " the later batches too."
)


class PlanBatchesOperator(RunOperator):
    """Checks the form, and returns the batches."""

    def execute(self, context: Context) -> list[str]:
        run, params = self.run_in(context), context["params"]
        if params["preview"] and params["dry_run"]:
            raise self.failure(
                Refused, "A dry run builds nothing, and a preview builds. Choose one."
            )
        if params["preview"] or params["dry_run"]:
            # Whoever asked is watching, and a retry of a preview would cost another build.
            with self.refusing(Refused, LatehitsError):
                if params["preview"]:
                    self._preview(run)
                else:
                    self._dry_run(context, run)
            return []
        # Nobody is watching the run that a daily one started, so its refusal pages.
        with self.refusing(AirflowFailException if run.request.kind == "healing" else Refused):
            batches = run.batches()
        self.say(*skipped(run.request, batches))
        context["ti"].xcom_push(_ONLY_OUTSTANDING, run.request.only_outstanding)
        self.say(
            *(f"Batch {n + 1} (map index {n}): {each.dates}" for n, each in enumerate(batches)),
            f"To build: {sum(len(each.days) for each in batches):,} day(s)"
            f" in {len(batches):,} batch(es).",
        )
        return [f"{each.dates.start} to {each.dates.end}" for each in batches]

    def _dry_run(self, context: Context, run: Run) -> None:
        status = status_of(self.pipeline)
        leave_state(context, lambda: status)
        batches = run.batches(status.state)
        lines = dry_run.describe(status.pipeline, status.state, batches)
        self.answer(*skipped(run.request, batches), *lines)

    def _preview(self, run: Run) -> None:
        findings = preview(run)
        self.answer(findings.text)
        if findings.failures:
            raise self.failure(Failed, findings.verdict)


class BatchOperator(RunOperator, BaseSensorOperator):
    """Builds one batch once the batch before it has succeeded.

    Airflow starts a later mapped task while an earlier one waits to retry, hence the sensor. After
    a failure it fails too: a skipped batch would be left out when the failed tasks are cleared.
    """

    def __init__(self, *, dates: str, **kwargs: Any) -> None:
        super().__init__(**kwargs | {"mode": "reschedule", "timeout": timedelta(days=365)})
        self.dates = dates
        # What the UI shows in place of the map index.
        self.caption = dates

    def poke(self, context: Context) -> bool:
        from latehits.project.runner import warm_up

        index = context["ti"].map_index or 0
        if index:
            before = task_states(context, task_ids=[BATCH], map_index=index - 1)
            state = before[f"{BATCH}_{index - 1}"]
            if state in ("failed", "upstream_failed", "skipped"):
                self.caption = f"{self.dates} (not started)"
                raise self.failure(
                    Failed, f"{self.dates} was not started: an earlier batch failed. {_WAY_ON}"
                )
            if state != "success":
                self.say(f"{self.dates} waits for the batch before it.")
                return False
        run = _as_planned(self, context)
        ranges = [DateRange.parse(*each.split(" to ")) for each in context["ti"].xcom_pull(PLAN)]
        warm_up(self.pipeline.project)
        with run.turn():
            attempt = run.build(in_order(run.request, ranges[index : index + 2])[0])
            if attempt.record.failures:
                self.say(_WAY_ON)
                self.fail_on(context, run, attempt.state, [attempt.record])
        self.say(f"Built {of_batch(attempt.record)}.")
        return True


class FinishOperator(RunOperator):
    """Runs however the batches ended, and closes the run."""

    def execute(self, context: Context) -> None:
        batches, params = context["ti"].xcom_pull(PLAN), context["params"]
        if batches is None:
            raise self.failure(Failed, f"Nothing was planned. The log of {PLAN} says why.")
        if params["dry_run"] or params["preview"]:
            what = "dry run" if params["dry_run"] else "preview"
            self.say(
                f"This was a {what}, and nothing was published. The log of {PLAN} has its result."
            )
            raise AirflowSkipException
        run, states = _as_planned(self, context), task_states(context, task_ids=[BATCH])
        unbuilt = [n for n in range(len(batches)) if states.get(f"{BATCH}_{n}") != "success"]
        with run.turn():
            own = run.attempts(run.state())
            self.say(*(of_batch(each) for each in own if each.status == "succeeded" and each.days))
            if unbuilt:
                first = unbuilt[0]
                self.say(
                    f"The run stopped at batch {first + 1} of {len(batches)}, {batches[first]}.",
                    _WAY_ON,
                )
            run.has_crashed = bool(unbuilt)
            self.close(context, run)


def _as_planned(task: RunOperator, context: Context) -> Run:
    run, is_narrowed = task.run_in(context), context["ti"].xcom_pull(PLAN, key=_ONLY_OUTSTANDING)
    run.request = replace(run.request, only_outstanding=bool(is_narrowed))
    return run
