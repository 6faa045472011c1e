"""What one check found."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Literal

from latehits.errors import LatehitsError


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "note", "fail"]
    subject: str
    text: str


def check(subject: str, probe: Callable[[], str]) -> Generator[Finding, None, bool]:
    """`probe` says what it saw, or raises a cause and a fix. Returns whether it passed."""
    try:
        found = Finding("ok", subject, probe())
    except LatehitsError as error:
        found = Finding("fail", subject, str(error))
    yield found
    return found.level == "ok"
