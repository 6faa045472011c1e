"""What every latehits task shares. Each calls one step of the run."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from airflow.providers.common.compat.sdk import AirflowFailException
from airflow.sdk import BaseOperator, Context, get_current_context

from latehits.airflow.control_room.leaving import leave_result, leave_state
from latehits.airflow.notifier import Failed, Refused, on_call
from latehits.airflow.params import caller_of, request_of
from latehits.errors import BadInput, LatehitsError
from latehits.facts import Attempt
from latehits.pipeline import Pipeline
from latehits.plan.state import State
from latehits.run.outcome import RunFailed, has_published, in_all
from latehits.run.run import Run
from latehits.run.status import Status


class RunOperator(BaseOperator):
    shallow_copy_attrs: Sequence[str] = ("pipeline",)

    def __init__(self, *, pipeline: Pipeline, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.pipeline = pipeline

    def run_in(self, context: Context, return_within: float = 0) -> Run:
        with self.refusing():
            request, caller = request_of(context), caller_of(context)
            return Run(self.pipeline, request, caller, say=self.say, return_within=return_within)

    def fail_on(self, context: Context, run: Run, state: State, failed: Sequence[Attempt]) -> None:
        """Call it in the run's turn: the last try pages there, while the ledger is at hand."""
        if not failed:
            return
        error, task = RunFailed(failed, run.way_on(failed[0])), context["ti"]
        # A retry would pay for the same rows and fail the same tests, or meet the same file.
        is_certain = all(not cause.startswith("error/") for each in failed for cause in each.causes)
        if task.try_number <= task.max_tries and not is_certain:
            raise error
        try:
            on_call(self.pipeline, context).page_failures(state, run.request, failed)
        except BadInput as unusable:
            self.log.error("The page was not sent. %s", unusable)
        raise self.failure(Failed, str(error))

    def close(self, context: Context, run: Run) -> None:
        """The run's last step. If anything was published, the asset is updated."""
        run.on_call = on_call(self.pipeline, context)
        try:
            state = run.close()
        except RunFailed as error:
            raise self.failure(Failed, str(error)) from None
        finally:
            self.leave_state(context, run)
        self.say(in_all(state, run.caller.id, self.pipeline.warehouse))
        if not has_published(state, run.caller.id):
            self.say("Nothing changed, so the asset is not updated.")
            self.outlets = []  # The task still succeeds. Airflow reads these once it has ended.

    def leave_state(self, context: Context, run: Run) -> None:
        """Read anew: the state that a run closes with lacks the pages that it has just sent."""
        warehouse = self.pipeline.warehouse
        leave_state(context, lambda: Status(self.pipeline, run.state(), warehouse.is_shared()))

    def answer(self, *lines: str) -> None:
        """What someone has triggered the DAG to learn."""
        self.say(*lines)
        leave_result(get_current_context(), "\n".join(lines))

    def say(self, *lines: str) -> None:
        for line in "\n".join(lines).splitlines():
            self.log.info("%s", line)

    def failure(self, kind: type[AirflowFailException], text: str) -> AirflowFailException:
        """Airflow shows an exception's own text far to the right, under a stack."""
        for line in text.splitlines():
            self.log.error("%s", line)
        return kind(text)

    @contextmanager
    def refusing(
        self, kind: type[AirflowFailException] = Refused, error: type[LatehitsError] = BadInput
    ) -> Iterator[None]:
        """Bad input fails the task at once: a retry would not help."""
        try:
            yield
        except error as refusal:
            leave_result(get_current_context(), str(refusal))
            raise self.failure(kind, str(refusal)) from None

    def on_kill(self) -> None:
        # As an exception, the kill cancels the running jobs and frees the lease.
        sys.exit("The task was told to stop.")
