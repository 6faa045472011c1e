"""`latehits erase`."""

from collections.abc import Sequence
from dataclasses import replace

from latehits.cli.building import new_run
from latehits.cli.console import is_confirmed, say
from latehits.cli.progress import showing_progress
from latehits.errors import BadInput, LatehitsError
from latehits.pipeline import Pipeline
from latehits.run.erase import Erasure, Ids
from latehits.run.flow import Flow


def run_erase(pipelines: Sequence[Pipeline], ids: Ids, *, dry_run: bool, yes: bool) -> None:
    run = replace(new_run(), purpose="erase")
    shares = [(each, own) for each in pipelines if (own := Erasure.share_of(each, ids))]
    if ids.users and not any(own.users for _, own in shares):
        raise BadInput("Telemetry knows devices, and no users. Give their device ids alone.")
    if dry_run or not yes:
        for pipeline, own in shares:
            say("\n".join(Erasure.of(Flow(pipeline, run), own).describe()))
        if dry_run:
            say("A dry run: nothing was erased.")
            return
        if not is_confirmed("Erase them for good?"):
            raise BadInput("Nothing was erased. To erase without being asked, add --yes.")

    errors = []
    for pipeline, own in shares:
        flow = Flow(pipeline, run)
        try:
            # The lease was not held while a person was reading, so it looks again.
            with showing_progress(), flow.turn():
                erasure = Erasure.of(flow, own)
                if yes:
                    say("\n".join(erasure.describe()))
                erasure.carry_out()
            say(f"Erased from {pipeline.name} in {pipeline.warehouse.name}.", "green")
        except LatehitsError as error:  # The other pipeline need not wait for this one's fix.
            errors.append(error)
    if errors:
        raise errors[0] if len(errors) == 1 else LatehitsError("\n".join(map(str, errors)))
    say("The raw export is yours to clean. docs/erasure.md lists what else is left.")
