"""`latehits report`."""

from pathlib import Path

from latehits.cli.console import say
from latehits.cli.files import writing
from latehits.cli.options import Target
from latehits.errors import BadInput
from latehits.report.page import render
from latehits.run.status import status_of


def write_report(target: Target, output: Path) -> None:
    # Browsers go by the suffix, and this keeps a slip from overwriting a warehouse or settings.
    if output.suffix.lower() not in (".html", ".htm"):
        raise BadInput(f"{output} is no web page. Name a file such as latehits-report.html.")
    page = render([status_of(each) for each in target.compiled_pipelines()])
    with writing(output):
        output.write_text(page, encoding="utf-8")
    say(f"Wrote the report. Open {output.resolve().as_uri()}", "green")
