"""The tasks of a daily run."""

from collections.abc import Sequence
from typing import Any

from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sdk import Context

from latehits.airflow.base import FlowOperator, refusing
from latehits.airflow.build_report import Report
from latehits.airflow.compat import AirflowFailException, AirflowSkipException
from latehits.airflow.notifier import Failed, on_call
from latehits.airflow.task_states import task_states
from latehits.dates import DateRange, parse_day, ranges_of
from latehits.run import daily
from latehits.run.flow import Flow
from latehits.run.tally import Tally

PLAN = "plan_dates"
BUILD = "build_and_publish"
MODELS = "build_models"
_REPORT = "report"
# How long a daily run keeps its place between two of its tasks.
_NEXT_TASK_SECONDS = 120


class MissingDataOperator(FlowOperator):
    """Pages for days that are long overdue. It runs beside the sensor, so it holds nothing back."""

    def execute(self, context: Context) -> None:
        flow = self.flow(context)
        with flow.turn():
            on_call(flow, context).page_missing_days(flow.timelines())


class PlanOperator(FlowOperator):
    """Chooses the recent days to build, and finds the others that need healing."""

    def __init__(self, *, intraday: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.intraday = intraday

    def execute(self, context: Context) -> None:
        flow = self.flow(context)
        with flow.turn(_NEXT_TASK_SECONDS):
            plan = daily.choose_days(self.pipeline, flow.inventory(), intraday=self.intraday)
        window = [str(plan.window.start), str(plan.window.end)] if plan.window else []
        context["ti"].xcom_push("window", window)
        context["ti"].xcom_push("days", [str(day) for day in plan.days])
        if not plan.window:
            raise AirflowSkipException("No day needs building.")
        changed = ", ".join(map(str, ranges_of(plan.days)))
        self.log.info("To build within %s: %s.", plan.window, changed or "nothing has changed")
        if plan.healing:
            context["ti"].xcom_push("healing", {**plan.healing.params(), "reason": daily.HEALING})


class BuildOperator(FlowOperator):
    """Drafts, audits and publishes all models at once. Their own tasks then show how each fared."""

    def execute(self, context: Context) -> None:
        if not (days := context["ti"].xcom_pull(PLAN, key="days")):
            _push(context, Report.of(None, list(self.pipeline.graph.models), _clears(context)))
            self.say("Nothing has changed, so dbt is not started.")
            return
        flow = self.flow(context)
        with flow.turn(_NEXT_TASK_SECONDS):
            self.build_recent(context, flow, days)

    def build_recent(
        self, context: Context, flow: Flow, days: list[str], again: Sequence[str] = ()
    ) -> Report:
        """Call it in the flow's turn. What a model is to blame for shows in that model's task."""
        graph = self.pipeline.graph
        with refusing(AirflowFailException):
            batch = flow.batch(daily.recent_order(self.pipeline, [*map(parse_day, days)], again))
        try:
            self.carry_out(context, flow, batch)
            self.say(Tally.of(batch).in_all(self.pipeline.warehouse))
        except Failed as error:
            self.log.error("%s\nAfter a fix, clear the failed task in %s.", error, MODELS)
        report = Report.of(batch, list(graph.downstream(again or graph.models)), _clears(context))
        _push(context, report)
        return report


class ModelOperator(BuildOperator):
    """Shows how one model and its tests fared. Cleared, it builds that model again."""

    ui_color = "#ff694b"

    def __init__(self, *, model: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.model = model

    def execute(self, context: Context) -> None:
        report = self._standing_report(context) or self._build_again(context)
        if self.model in report.failed:
            raise Failed(report.lines[self.model])
        self.say(report.lines[self.model])

    def _standing_report(self, context: Context) -> Report | None:
        """None if this task has been cleared since its model was last taken up."""
        clears, reports = _clears(context), _reports(context)
        newest = next((each for each in reversed(reports) if self.model in each.lines), None)
        is_cleared = newest and context["ti"].try_number > 1 and newest.clear_number < clears
        return None if is_cleared else newest

    def _build_again(self, context: Context) -> Report:
        attempt, flow = context["ti"], self.flow(context)
        days = attempt.xcom_pull(PLAN, key="days")
        days = days or [str(d) for d in DateRange.parse(*attempt.xcom_pull(PLAN, key="window"))]
        with flow.turn(_NEXT_TASK_SECONDS):
            # A task that was cleared with this one may have built it meanwhile.
            report = self._standing_report(context)
            return report or self.build_recent(context, flow, days, again=[self.model])


class RecordOperator(FlowOperator):
    """Runs however the models ended. It succeeds only if all of them did."""

    def execute(self, context: Context) -> None:
        flow, window = self.flow(context), context["ti"].xcom_pull(PLAN, key="window")
        alerts = on_call(flow, context)
        if context["dag"].dag_id.endswith("_daily"):  # Intraday runs would hide a dead daily one.
            alerts.heartbeat()
        if window is None:
            raise Failed("Nothing was planned. See the task that failed before this one.")
        reports = _reports(context)
        newest = {name: each for each in reports for name in each.lines}
        errors = [each.lines[name] for name, each in newest.items() if name in each.failed]
        states = set(task_states(context, task_group_id=MODELS).values())
        has_succeeded = not window or (not errors and states == {"success"})
        with flow.turn():
            timelines = flow.settle()
            for fault in flow.faults(timelines):
                self.log.error("%s", fault)
            alerts.review(timelines, has_succeeded=has_succeeded)
        if not has_succeeded:
            cause = (
                "\n".join(errors) or f"Not every model was built for {DateRange.parse(*window)}."
            )
            raise Failed(f"{cause}\nAfter a fix, clear the failed tasks, or wait for the next run.")
        if not window:
            raise AirflowSkipException("Nothing changed, so the asset is not updated.")
        if any(each.has_published for each in reports):
            self.say(f"All that changed within {DateRange.parse(*window)} is published.")
        else:
            self.withhold_asset_event()


class HealOperator(TriggerDagRunOperator):
    """Hands outstanding days from before the window to the reprocess DAG."""

    def execute(self, context: Context) -> None:
        self.conf = context["ti"].xcom_pull(PLAN, key="healing")
        if not self.conf:
            raise AirflowSkipException("No day before the window needs healing.")
        super().execute(context)


def _clears(context: Context) -> int:
    return context["dag_run"].clear_number or 0


def _push(context: Context, report: Report) -> None:
    context["ti"].xcom_push(_REPORT, report.as_plain())


def _reports(context: Context) -> list[Report]:
    """Oldest first."""
    # Until a task is cleared only one has built, and asking each of the others takes a request.
    able = [each.task_id for each in context["dag"].tasks if isinstance(each, BuildOperator)]
    pushed = context["ti"].xcom_pull(able if _clears(context) else [BUILD], key=_REPORT)
    return sorted((Report(**each) for each in pushed if each), key=lambda each: each.made_at)
