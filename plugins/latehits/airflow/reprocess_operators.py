"""The tasks of a reprocess."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from airflow.sdk import BaseSensorOperator, Context

from latehits.airflow.base import FlowOperator, refusing
from latehits.airflow.compat import AirflowFailException, AirflowSkipException
from latehits.airflow.notifier import Failed, Refused, on_call
from latehits.airflow.task_states import task_states
from latehits.dates import DateRange
from latehits.errors import LatehitsError
from latehits.run.commands import reprocess_command, resumption
from latehits.run.daily import HEALING
from latehits.run.dry_run import describe_plans
from latehits.run.flow import Flow
from latehits.run.preview import Preview
from latehits.run.tally import Tally, skipped

PLAN = "plan_batches"
BATCH = "build_batch"
_ERROR, _TALLY = "error", "tally"
_NOT_STARTED = "It was not started, because an earlier batch had failed."


class PlanBatchesOperator(FlowOperator):
    """Checks the form, and returns the batches."""

    def execute(self, context: Context) -> list[str]:
        flow, is_dry = self.flow(context), context["params"]["dry_run"]
        request = flow.run.request
        assert request
        if context["params"].get("preview"):
            self._preview(flow, is_dry_run=is_dry)
            return []
        # Nobody is watching the run that a daily one started, so its refusal pages.
        is_unwatched = flow.run.reason == HEALING and not is_dry
        with refusing(AirflowFailException if is_unwatched else Refused):
            self.pipeline.graph.select(request.select)
            listing = flow.listing()
            with flow.turn():
                inventory = flow.inventory(listing)
                batches = flow.batches(request, inventory.timelines)
                plans = flow.plans(request, inventory) if is_dry else None
        self.say(*skipped(request, batches))
        if plans is not None:
            self.say(*describe_plans(self.pipeline, plans))
            return []
        self.say(
            *(f"Batch {n + 1} (map index {n}): {dates}" for n, dates in enumerate(batches)),
            f"To build: {sum(map(len, batches)):,} day(s) in {len(batches):,} batch(es).",
        )
        return [f"{each.start} to {each.end}" for each in batches]

    def _preview(self, flow: Flow, *, is_dry_run: bool) -> None:
        """Whoever asked is watching, and a retry would cost another build."""
        if is_dry_run:
            raise Refused("A dry run builds nothing, and a preview builds. Choose one.")
        try:
            with flow.turn():
                preview = Preview.of(flow, flow.inventory())
                self.say(preview.announcement)
                findings = preview.carry_out()
        except LatehitsError as error:
            raise Refused(str(error)) from None
        self.say(findings.text)
        if findings.failures:
            raise Failed(findings.verdict)


class BatchOperator(FlowOperator, BaseSensorOperator):
    """Builds one batch once the batch before it has succeeded.

    Airflow starts a later mapped task while an earlier one waits to retry, hence the sensor. After
    a failure it fails too: a skipped batch would be left out when the failed tasks are cleared.
    """

    def __init__(self, *, dates: str, **kwargs: Any) -> None:
        super().__init__(**kwargs | {"mode": "reschedule", "timeout": timedelta(days=365)})
        self.dates = dates
        # What the UI shows in place of the map index.
        self.caption = dates
        self._tally = Tally()

    def execute(self, context: Context) -> None:
        super().execute(context)
        context["ti"].xcom_push(_TALLY, asdict(self._tally))
        self.say(f"Built {self._tally.of_batch(self.dates)}.")

    def poke(self, context: Context) -> bool:
        attempt = context["ti"]
        if (before := (attempt.map_index or 0) - 1) >= 0:
            state = task_states(context, task_ids=[BATCH], map_index=before)[f"{BATCH}_{before}"]
            if state in ("failed", "upstream_failed", "skipped"):
                self.caption = f"{self.dates} (not started)"
                attempt.xcom_push(_ERROR, _NOT_STARTED)
                raise Failed(f"{self.dates} was not started. {_stoppage(self, context)}")
            if state != "success":
                self.say(f"{self.dates} waits for the batch before it.")
                return False
        request = self.flow(context).run.request
        assert request
        dates = DateRange.parse(*self.dates.split(" to "))
        try:
            self._tally = self.build(context, dates, self.pipeline.graph.select(request.select))
        except (LatehitsError, Failed) as error:
            attempt.xcom_push(_ERROR, str(error))
            if isinstance(error, Failed):
                raise Failed(f"{error}\n{_way_on(self, context)}") from None
            raise
        return True


class FinishOperator(FlowOperator):
    """Runs however the batches ended. It succeeds only if all of them did."""

    def execute(self, context: Context) -> None:
        batches = context["ti"].xcom_pull(PLAN)
        if batches is None:
            raise Failed(f"Nothing was planned. The log of {PLAN} says why.")
        if context["params"]["dry_run"]:
            self.say(f"This was a dry run. The log of {PLAN} shows what would be built.")
            raise AirflowSkipException
        if context["params"].get("preview"):
            self.say(f"This was a preview. The log of {PLAN} shows what would change.")
            raise AirflowSkipException
        flow, is_done = self.flow(context), not _unbuilt(context, batches)
        with flow.turn():
            timelines = flow.settle()
            on_call(flow, context).review(timelines, has_succeeded=is_done)
        if not is_done:
            raise Failed(_stoppage(self, context))
        assert flow.run.request
        pushed = context["ti"].xcom_pull([BATCH], key=_TALLY) if batches else []
        tallies = [Tally(**each) for each in pushed if each]
        total = sum(tallies, Tally())
        built = [DateRange.parse(*each.split(" to ")) for each in batches]
        self.say(*skipped(flow.run.request, built))
        # A batch that someone has marked as a success has left no tally.
        if len(tallies) == len(built):
            self.say(*map(Tally.of_batch, tallies, built))
        if not total.published_models:
            self.withhold_asset_event()
        faults = "\n".join(flow.faults(timelines))
        self.say(total.in_all(self.pipeline.warehouse, has_faults=bool(faults)))
        if faults and not flow.run.request.only_outstanding:
            raise AirflowFailException(faults)  # No batch has paged for these, so this does.
        if faults:  # Healing was not asked for those days by name.
            self.log.error("%s", faults)


def _unbuilt(context: Context, batches: Sequence[str]) -> list[int]:
    states = task_states(context, task_ids=[BATCH])
    return [n for n in range(len(batches)) if states.get(f"{BATCH}_{n}") != "success"]


def _stoppage(task: FlowOperator, context: Context) -> str:
    """Which batch the run stopped at, why, and how to go on."""
    batches = context["ti"].xcom_pull(PLAN)
    first = _unbuilt(context, batches)[0]
    error = context["ti"].xcom_pull(BATCH, key=_ERROR, map_indexes=first)
    return (
        f"The run stopped at batch {first + 1} of {len(batches)}, {batches[first]}."
        f" {error or 'It ended without a result: see its log.'}\n{_way_on(task, context)}"
    )


def _way_on(task: FlowOperator, context: Context) -> str:
    request = task.flow(context).run.request
    assert request
    return (
        "Earlier batches stay. After a fix, choose Clear Run with only the failed tasks, which"
        " takes in the later batches too. Or run:"
        f" {reprocess_command(task.pipeline, resumption(request, request.dates))}"
    )
