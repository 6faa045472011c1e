"""What every latehits task shares."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from airflow.sdk import BaseOperator, Context

from latehits.airflow.compat import AirflowFailException
from latehits.airflow.notifier import Failed, Refused, on_call
from latehits.airflow.params import run_of
from latehits.dates import DateRange
from latehits.errors import BadInput
from latehits.pipeline import Pipeline
from latehits.run.flow import BuildFailed, Flow
from latehits.run.flow.batch import Batch
from latehits.run.tally import Tally


class FlowOperator(BaseOperator):
    shallow_copy_attrs: Sequence[str] = ("pipeline",)

    def __init__(self, *, pipeline: Pipeline, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.pipeline = pipeline

    def flow(self, context: Context) -> Flow:
        with refusing():
            return Flow(self.pipeline, run_of(context))

    def carry_out(self, context: Context, flow: Flow, batch: Batch) -> None:
        """Call it in the flow's turn: the last try pages there, while the ledger is at hand."""
        attempt = context["ti"]
        try:
            batch.carry_out()
        except BuildFailed as error:
            if attempt.try_number <= attempt.max_tries and not error.is_certain:
                raise
            try:
                on_call(flow, context).page_failure(error)
            except BadInput as unusable:
                self.log.error("The page was not sent. %s", unusable)
            raise Failed(str(error)) from None

    def build(
        self, context: Context, dates: DateRange, models: Sequence[str], return_within: float = 0
    ) -> Tally:
        """Build a range in one turn."""
        from latehits.project.runner import warm_up

        flow = self.flow(context)
        warm_up(self.pipeline.project)
        with flow.turn(return_within):
            batch = flow.batch(flow.order(dates, models))
            self.carry_out(context, flow, batch)
        return Tally.of(batch)

    def say(self, *lines: str) -> None:
        for line in lines:
            self.log.info("%s", line)

    def withhold_asset_event(self) -> None:
        """The task still succeeds. Airflow reads its outlets once it has ended."""
        self.say("Nothing changed, so the asset is not updated.")
        self.outlets = []

    def on_kill(self) -> None:
        # As an exception, the kill cancels the running jobs and frees the lease.
        sys.exit("The task was told to stop.")


@contextmanager
def refusing(failure: type[AirflowFailException] = Refused) -> Iterator[None]:
    """Bad input fails the task at once: a retry would not help."""
    try:
        yield
    except BadInput as error:
        raise failure(str(error)) from None
