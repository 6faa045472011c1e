"""`latehits undo`."""

from latehits.cli.building import new_run
from latehits.cli.console import is_confirmed, say
from latehits.errors import BadInput
from latehits.pipeline import Pipeline
from latehits.run.undo import UNDO, Undo


def run_undo(pipeline: Pipeline, run_id: str | None, *, yes: bool) -> None:
    run = new_run(pipeline, UNDO)
    with run.turn():
        shown = Undo.of(run, run_id)
        say("\n".join(shown.describe()))
    if not yes and not is_confirmed("Undo it?"):
        raise BadInput("Nothing was undone. To undo it without being asked, add --yes.")
    with run.turn():  # The lease was not held while a person was reading.
        Undo.of(run, shown.record.run_id).carry_out()
    say(f"The run {shown.record.run_id} is undone.", "green")
