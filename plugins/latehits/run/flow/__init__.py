"""Plan, draft, audit, publish: the one flow that both DAGs and the command line call."""

from latehits.run.flow.flow import BuildFailed, Flow
from latehits.run.flow.run import Run

__all__ = ["BuildFailed", "Flow", "Run"]
