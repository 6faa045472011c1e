"""`latehits reprocess --preview`."""

from dataclasses import replace

from latehits.cli.building import new_run
from latehits.cli.console import say
from latehits.cli.progress import showing_progress
from latehits.errors import LatehitsError
from latehits.pipeline import Pipeline
from latehits.plan.planner import Reprocess
from latehits.run.flow import Flow
from latehits.run.preview import Preview


def run_preview(pipeline: Pipeline, request: Reprocess) -> None:
    flow = Flow(pipeline, replace(new_run(), request=request, purpose="preview"))
    pipeline.graph.select(request.select)
    listing = flow.listing()
    with showing_progress(), flow.turn():
        preview = Preview.of(flow, flow.inventory(listing))
        say(preview.announcement)
        findings = preview.carry_out()
    say(f"\n{findings.text}")
    if findings.failures:
        raise LatehitsError(findings.verdict)
