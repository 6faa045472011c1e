"""The daily run: the recent days that changed, and then the healing of the others.

The command line takes these steps in one process, and Airflow in a task each.
"""

from collections.abc import Collection
from dataclasses import replace
from datetime import date

from latehits.pipeline import Pipeline
from latehits.plan.inventory import Inventory
from latehits.plan.plan import Order
from latehits.plan.planner import DailyPlan, Reprocess, plan_daily, plan_intraday
from latehits.run.flow import Flow

# The reason of a reprocess that a daily run has started.
HEALING = "healing"


def choose_days(pipeline: Pipeline, inventory: Inventory, *, intraday: bool = False) -> DailyPlan:
    if intraday:
        return plan_intraday(inventory.timelines)
    most_days = pipeline.settings.auto_reprocess_max_days
    return plan_daily(inventory.timelines, most_days, assume_changed=bool(_always(pipeline)))


def recent_order(pipeline: Pipeline, days: Collection[date], again: Collection[str] = ()) -> Order:
    """`again` names models to rebuild even if nothing has changed."""
    graph = pipeline.graph
    return Order(set(days), list(graph.models), graph.downstream({*_always(pipeline), *again}))


def healing_flow(flow: Flow, healing: Reprocess) -> Flow:
    """Healing follows however the recent days ended: they may be the ones that keep failing."""
    return Flow(flow.pipeline, replace(flow.run, reason=HEALING, request=healing))


def _always(pipeline: Pipeline) -> list[str]:
    """The models that are assumed changed over the lookback."""
    is_asked = pipeline.settings.always_rebuild_lookback
    return [name for name, model in pipeline.graph.models.items() if is_asked or model.is_volatile]
