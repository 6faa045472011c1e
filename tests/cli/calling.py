"""Runs `latehits` in this process, where dbt is imported only once."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

import pytest

from latehits.cli.app import main


class Called(NamedTuple):
    status: int
    out: str
    err: str


def latehits(*arguments):
    """Any error that would have been a traceback is raised."""
    with (
        patch.object(sys, "argv", ["latehits", *map(str, arguments)]),
        redirect_stdout(io.StringIO()) as out,
        redirect_stderr(io.StringIO()) as err,
        pytest.raises(SystemExit) as stop,
    ):
        main()
    return Called(stop.value.code, out.getvalue(), err.getvalue())


def call(site, *arguments):
    return latehits(*arguments, "--config", site.config)
