"""Builds the DAGs of any pipeline."""

import shlex
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from airflow import sdk
from airflow.sdk import DAG, Asset, TriggerRule, get_parsing_context

from latehits.airflow import daily_operators as daily
from latehits.airflow import reprocess_operators as reprocess
from latehits.airflow.google import HookIdentity
from latehits.airflow.model_group import model_group
from latehits.airflow.notifier import CrashNotifier
from latehits.airflow.params import daily_params, reprocess_params, undo_params
from latehits.airflow.sensor import FreshnessSensor
from latehits.airflow.undo_operator import UndoOperator
from latehits.builtin.pipelines import builtin_pipeline, configured
from latehits.commands import config_option
from latehits.errors import BadInput
from latehits.pipeline import Pipeline
from latehits.settings import find_settings, load_settings

if sdk.__version__.startswith("1.1."):  # Airflow 3.1
    from airflow.timetables.trigger import CronTriggerTimetable
else:
    from airflow.sdk import CronTriggerTimetable  # type: ignore[assignment]

_DAILY_DOC = """\
Waits for yesterday's data, and builds what changed in it and the {lookback} days before it.
Older days that are new, restated or unfinished go to `{name}_reprocess`.

`build_and_publish` runs dbt once, and is red if anything was left unloaded. A task of
`build_models` is green if its model is up to date, red if it failed, and skipped if nothing of it
was published. Clearing one builds that model again.

**After a failure**, fix the cause and clear the failed tasks, or let the next run finish the days.
Any task can be rerun at any time. `latehits status` shows the state of each day.
"""
_INTRADAY_DOC = """\
Builds only the recent days whose data changed, today included, and skips when none did.
"""
_REPROCESS_DOC = """\
Rebuilds a range of days in batches, in order, and stops at the first failure.
Tick **Dry run** first to see the batches and their cost in the log of `plan_batches`.
The log of `record_and_alert` has each batch's rows, and the total.

**After a failure**, fix the cause. Then choose **Clear Run** with only the failed tasks, or
trigger the same range with **Resume**. Finished batches stay.
"""
_UNDO_DOC = """\
Puts back the rows and the ledger that a run replaced.
Without **Confirm** it only logs what it would do.
"""


def load_pipeline(name: str, project: Path) -> Pipeline | None:
    """A built-in pipeline from this Airflow project's settings. None if it is not configured."""
    file = find_settings(project)
    if file is None:
        raise BadInput(f"{project} has no settings. Run `latehits init`, or set LATEHITS_CONFIG.")
    settings = load_settings(file)
    if name not in configured(settings):
        return None
    identity = HookIdentity(settings.bigquery) if settings.bigquery else None
    return builtin_pipeline(name, settings, identity, shlex.join(config_option()))


def daily_dag(pipeline: Pipeline) -> DAG:
    """`<name>_daily`: wait, plan, build each model, record, and hand over the healing."""
    settings = pipeline.settings
    doc = _DAILY_DOC.format(name=pipeline.name, lookback=settings.lookback_days)
    with _scheduled_dag(pipeline, "daily", settings.schedule, doc, daily_params()) as dag:
        wait = FreshnessSensor(task_id="wait_for_data", pipeline=pipeline)
        overdue = daily.MissingDataOperator(task_id="page_if_data_is_overdue", pipeline=pipeline)
        plan = daily.PlanOperator(task_id=daily.PLAN, pipeline=pipeline)
        build = daily.BuildOperator(task_id=daily.BUILD, pipeline=pipeline)
        models = model_group(pipeline)
        record = _record(pipeline)
        heal = daily.HealOperator(
            task_id="heal_older_days",
            pipeline=pipeline,
            trigger_dag_id=f"{pipeline.name}_reprocess",
            logical_date=None,
            trigger_rule=TriggerRule.ALL_DONE,
        )
        wait >> plan >> build >> models >> [record, heal]
        overdue >> record
    return dag


def intraday_dag(pipeline: Pipeline) -> DAG:
    """`<name>_intraday`: the daily DAG without the wait, over the days that changed."""
    schedule = pipeline.settings.intraday_schedule
    with _scheduled_dag(pipeline, "intraday", schedule, _INTRADAY_DOC, {}) as dag:
        plan = daily.PlanOperator(task_id=daily.PLAN, pipeline=pipeline)
        build = daily.BuildOperator(task_id=daily.BUILD, pipeline=pipeline)
        plan >> build >> model_group(pipeline) >> _record(pipeline)
    return dag


def reprocess_dag(pipeline: Pipeline) -> DAG:
    """`<name>_reprocess`: plan, a task for each batch, record."""
    with _dag(
        pipeline,
        "reprocess",
        _REPROCESS_DOC,
        params=reprocess_params(pipeline),
        # It has no schedule, and the daily DAG's healing must not queue behind a pause.
        is_paused_upon_creation=False,
        # Healing must not wait for a long reprocess to end. The lease keeps their writes apart.
        max_active_runs=3,
    ) as dag:
        plan = reprocess.PlanBatchesOperator(task_id=reprocess.PLAN, pipeline=pipeline)
        batches = reprocess.BatchOperator.partial(
            task_id=reprocess.BATCH,
            pipeline=pipeline,
            max_active_tis_per_dagrun=1,
            map_index_template="{{ task.caption }}",
            poke_interval=min(max(pipeline.airflow.retry_delay_seconds / 5, 2), 60),
        ).expand(dates=plan.output)
        batches >> _record(pipeline, reprocess.FinishOperator)
    return dag


def undo_dag(pipeline: Pipeline) -> DAG:
    """`<name>_undo`: puts back what a run replaced."""
    with _dag(
        pipeline, "undo", _UNDO_DOC, params=undo_params(), is_paused_upon_creation=False
    ) as dag:
        UndoOperator(task_id="undo", pipeline=pipeline, outlets=[_asset(pipeline)])
    return dag


def pipeline_dags(pipeline: Pipeline) -> list[DAG]:
    """The daily and the reprocess DAG, and those for intraday runs and undo where they apply."""
    builders = {"daily": daily_dag, "reprocess": reprocess_dag}
    if pipeline.settings.intraday_schedule:
        builders["intraday"] = intraday_dag
    if any(not model.is_direct for model in pipeline.graph.models.values()):
        builders["undo"] = undo_dag
    # Each task parses the file again as it starts, and needs only its own DAG.
    needed = get_parsing_context().dag_id
    if (own := str(needed).removeprefix(f"{pipeline.name}_")) in builders:
        return [builders[own](pipeline)]
    return [build(pipeline) for build in builders.values()]


def _record(pipeline: Pipeline, operator: Any = daily.RecordOperator) -> Any:
    return operator(
        task_id="record_and_alert",
        pipeline=pipeline,
        trigger_rule=TriggerRule.ALL_DONE,
        outlets=[_asset(pipeline)],
    )


def _asset(pipeline: Pipeline) -> Asset:
    return Asset(f"latehits_{pipeline.name}")


def _scheduled_dag(
    pipeline: Pipeline, kind: str, cron: str | None, doc: str, params: dict[str, Any]
) -> DAG:
    hours = pipeline.settings.freshness.longest_wait_hours + pipeline.airflow.run_timeout_hours
    return _dag(
        pipeline,
        kind,
        doc,
        schedule=CronTriggerTimetable(cron, timezone="UTC") if cron else None,
        params=params,
        dagrun_timeout=timedelta(hours=hours),
        max_active_runs=1,
        max_active_tasks=4,
    )


def _dag(pipeline: Pipeline, kind: str, doc: str, **options: Any) -> DAG:
    notifier = CrashNotifier(pipeline)
    return DAG(
        f"{pipeline.name}_{kind}",
        description=doc.partition(".")[0].replace("\n", " "),
        doc_md=doc,
        tags=["latehits", pipeline.name],
        start_date=datetime(2020, 1, 1, tzinfo=UTC),
        catchup=False,  # One run catches up on any outage.
        default_args={
            "owner": pipeline.airflow.owner,
            "retries": pipeline.airflow.retries,
            "retry_delay": timedelta(seconds=pipeline.airflow.retry_delay_seconds),
            "on_failure_callback": notifier,
        },
        on_failure_callback=notifier,
        **options,
    )
