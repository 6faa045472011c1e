"""Waits for the run's day to land."""

from datetime import timedelta
from typing import Any

from airflow.sdk import BaseSensorOperator, Context

from latehits.airflow.base import RunOperator
from latehits.pipeline import Pipeline


class FreshnessSensor(RunOperator, BaseSensorOperator):
    """Reads only metadata and holds no worker. At its deadline it lets the run go on."""

    def __init__(self, *, pipeline: Pipeline, **kwargs: Any) -> None:
        freshness = pipeline.settings.freshness
        super().__init__(
            pipeline=pipeline,
            mode="reschedule",
            poke_interval=freshness.check_every_minutes * 60,
            timeout=timedelta(days=30),  # Never reached: a sensor that times out fails.
            **kwargs,
        )

    def poke(self, context: Context) -> bool:
        freshness, started = self.pipeline.settings.freshness, context["dag_run"].run_after
        timelines = self.run_in(context).list_events()
        awaited = [each for each in timelines if each.is_awaited(each.lookback.end)]
        if not awaited:
            return True
        names = ", ".join(f"{each.lookback.end} of {each.property.id}" for each in awaited)
        deadline = max(
            freshness.deadline(started, each.lookback.end, each.property.timezone)
            for each in awaited
        )
        if context["params"]["wait_for_data"] and timelines[0].now < deadline:
            self.log.info("Waiting until %s at most for: %s.", deadline, names)
            return False
        self.log.warning("Loading what has arrived, without: %s.", names)
        return True
