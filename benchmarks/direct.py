"""What publishing is measured against: the same plan, which dbt writes straight to the tables.

dbt starts from the stored manifest on both sides, so the difference is drafts, ledger and swap.
"""

import sys
from pathlib import Path

from latehits.cli.options import Target
from latehits.dates import DateRange
from latehits.errors import LatehitsError
from latehits.pipeline import Pipeline
from latehits.plan.batches import Batch
from latehits.plan.planning import plan_batch
from latehits.plan.request import Request
from latehits.run.plan_var import dbt_vars


def build_directly(pipeline: Pipeline, days: DateRange) -> None:
    """Leaves the ledger as it is."""
    plan = plan_batch(pipeline.state(), Batch(Request(days), set(days)))
    outcome = pipeline.build(
        pipeline.project,
        plan.models,
        plan.tests,
        run_vars=dbt_vars(plan),
        credentials=pipeline.warehouse.dbt_credentials(),
        on_log=lambda line: None,
    )
    if failures := outcome.failures(plan.graph, [each.name for each in plan.models]):
        raise LatehitsError(f"{failures[0].node} failed: {failures[0].message}")


if __name__ == "__main__":
    config, start, end = sys.argv[1:]
    build_directly(Target(Path(config), None).compiled_pipeline(), DateRange.parse(start, end))
