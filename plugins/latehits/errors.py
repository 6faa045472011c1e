"""Errors whose text is meant for the user: each names its cause and the next thing to do."""

from collections.abc import Iterable
from difflib import get_close_matches


class LatehitsError(Exception):
    """The work could not be done."""

    exit_status = 1


class BadInput(LatehitsError, ValueError):
    """An argument or a setting is wrong. Nothing was written, and a retry would not help."""

    exit_status = 2


def suggestion(wrong: str, choices: Iterable[str]) -> str:
    """What to write instead of a name that is not among `choices`."""
    known = sorted(choices)
    if close := get_close_matches(wrong.lower(), known, n=1):
        return f"Did you mean {close[0]}?"
    return f"Use one of: {', '.join(known)}."
