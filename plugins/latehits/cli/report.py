"""`latehits report`."""

from pathlib import Path

from latehits.cli.console import say
from latehits.cli.files import writing
from latehits.cli.options import Target
from latehits.dates import DateRange, in_words
from latehits.errors import BadInput
from latehits.report.overview import overviews
from latehits.report.page import render
from latehits.run.status import status_of

_MOST_DAYS = 731


def write_report(target: Target, output: Path, period: DateRange | None = None) -> None:
    # Browsers go by the suffix, and this keeps a slip from overwriting a warehouse or settings.
    if output.suffix.lower() not in (".html", ".htm"):
        raise BadInput(f"{output} is no web page. Name a file such as latehits-report.html.")
    if period and len(period) > _MOST_DAYS:
        raise BadInput(f"{period} is {len(period):,} days. A report covers at most {_MOST_DAYS}.")
    statuses = [status_of(each) for each in target.compiled_pipelines()]
    shown = [each for status in statuses for each in overviews(status, period)]
    if period and not shown:
        ga4 = (each for each in statuses if each.pipeline.name == "ga4")
        loaded = [day for status in ga4 for each in status.state.events for day in each.loads]
        advice = f"Choose days within {in_words(loaded)}." if loaded else "Drop --start and --end."
        raise BadInput(f"No events of {period} are loaded. {advice}")
    with statuses[0].pipeline.warehouse.kept_open():
        page = render(statuses, shown)
    with writing(output):
        output.write_text(page, encoding="utf-8")
    say(f"Wrote the report. Open {output.resolve().as_uri()}", "green")
