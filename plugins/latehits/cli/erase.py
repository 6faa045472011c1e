"""`latehits erase`."""

from collections.abc import Collection, Sequence

from latehits.cli.building import new_run
from latehits.cli.console import is_confirmed, say
from latehits.cli.progress import showing_progress
from latehits.errors import BadInput, LatehitsError
from latehits.pipeline import Pipeline
from latehits.run.erase.erasure import ERASE, Erasure, share_of
from latehits.run.erase.ids import Id


def run_erase(
    pipelines: Sequence[Pipeline], ids: Collection[Id], *, dry_run: bool, yes: bool
) -> None:
    shares = [(new_run(each, ERASE), own) for each in pipelines if (own := share_of(each, ids))]
    if set(ids).difference(*(own for _, own in shares)):
        raise BadInput(
            "Telemetry knows devices, and no users or properties. Give device ids alone."
        )
    if dry_run or not yes:
        for run, own in shares:
            say("\n".join(Erasure.of(run, own, run.pipeline.state()).describe()))
        if dry_run:
            say("A dry run: nothing was erased.")
            return
        if not is_confirmed("Erase them for good?"):
            raise BadInput("Nothing was erased. To erase without being asked, add --yes.")

    errors = []
    for run, own in shares:
        try:
            # The lease was not held while a person was reading, so it looks again.
            with showing_progress(), run.turn():
                erasure = Erasure.of(run, own, run.state())
                if yes:
                    say("\n".join(erasure.describe()))
                erasure.carry_out()
            say(f"Erased from {run.pipeline.name} in {run.pipeline.warehouse.name}.", "green")
        except LatehitsError as error:  # The other pipeline need not wait for this one's fix.
            if isinstance(error, BadInput) and run is shares[0][0]:
                raise
            errors.append(error)
    if errors:
        raise errors[0] if len(errors) == 1 else LatehitsError("\n".join(map(str, errors)))
    say("The raw export is yours to clean. docs/erasure.md lists what else is left.")
