"""`latehits doctor`: one line for each check."""

from latehits.builtin.pipelines import configured
from latehits.cli.checkup import examine
from latehits.cli.console import say
from latehits.cli.options import Target
from latehits.errors import LatehitsError

_MARKS = {"ok": ("ok", None), "note": ("note", "yellow"), "fail": ("FAIL", "red")}


def run_doctor(target: Target) -> None:
    names = [str(target.name)] if target.name else configured(target.settings)
    failures = 0
    for finding in examine(target.settings, names):
        mark, style = _MARKS[finding.level]
        say(f"{mark:5} {finding.subject + ':':20} {finding.text}", style)
        failures += finding.level == "fail"
    if failures:
        raise LatehitsError(f"{failures} check(s) failed. Fix them, and run this again.")
    say("All is well.", "green")
