"""Shows a build as it goes, on standard error."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rich.status import Status
from rich.text import Text

from latehits.cli.console import err, working
from latehits.plan.plan import Plan
from latehits.project.outcome import NodeResult


@dataclass(frozen=True)
class Progress:
    spinner: Status

    def of(self, plan: Plan) -> Callable[[str, NodeResult], None]:
        """Prints a line as each model ends. Tests are too many, and only move the spinner."""
        done: set[str] = set()
        self.spinner.update(Text(f"Building {plan.batch.dates}"))

        def show(name: str, result: NodeResult) -> None:
            if name not in plan.graph.models or result.status == "skipped":
                return
            done.add(name)
            ending = "failed" if result.status == "error" else f"{result.seconds:.1f} s"
            line = f"  {len(done):>2}/{len(plan.models)} {name}: {ending}"
            err.print(line, style="red" if result.status == "error" else "dim", soft_wrap=True)

        return show


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """Shows dbt's current step beside the spinner, and prints what the flow itself has to say."""

    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            text = record.getMessage()
            if record.name == "latehits.alerts":  # The run prints the details as it ends.
                err.print("Alert: " + text.partition("\n")[0], soft_wrap=True)
            elif record.name != "latehits.dbt":
                err.print(text, soft_wrap=True)
            elif " START " in text:
                spinner.update(Text(text.removesuffix("[RUN]").rstrip(". ")))

    logger, handler = logging.getLogger("latehits"), Handler()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    logger.propagate = False
    try:
        with working("Planning") as spinner:
            yield Progress(spinner)
    finally:
        logger.removeHandler(handler)
        logger.propagate = True
