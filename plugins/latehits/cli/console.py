"""The terminal. Markup is off everywhere, so that users' text stays text."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer
from rich.console import Console
from rich.status import Status
from rich.text import Text

out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)


def say(text: str, style: str | None = None) -> None:
    """Never wraps, so that a command in the text can be copied."""
    out.print(text, style=style, soft_wrap=True)


def is_confirmed(question: str) -> bool:
    try:
        return typer.confirm(question)
    except typer.Abort:
        err.print()
        return False


def working(text: str) -> Status:
    """A spinner, where there is a terminal to show it."""
    return err.status(Text(text))


@contextmanager
def interruptible(advice: Callable[[], str]) -> Iterator[None]:
    """On Ctrl-C or SIGTERM, says so and how to go on."""
    try:
        yield
    except (KeyboardInterrupt, SystemExit):
        err.print(f"Interrupted. {advice()}", style="yellow", soft_wrap=True)
        raise
