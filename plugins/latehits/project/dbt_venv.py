"""Finds the Python that dbt is installed in, or installs it where the settings ask for that."""

import logging
import os
import subprocess
import sys
from pathlib import Path

from latehits.errors import BadInput, LatehitsError
from latehits.redact import redact
from latehits.settings import DbtSettings
from latehits.shards import fingerprint_of

log = logging.getLogger("latehits")

INSTALL_ADVICE = (
    "Install dbt-core 1.11 with dbt-duckdb or dbt-bigquery, on Python 3.11 to 3.13: beside latehits"
    " with its `dbt` extra, or in a virtual environment that the setting dbt.venv names."
)


def python_of(settings: DbtSettings) -> str:
    if not settings.venv:
        return sys.executable
    venv = settings.venv
    if settings.requirements:
        venv = _installed(venv, settings.requirements)
    python = venv / "bin" / "python"
    if not os.access(python, os.X_OK):
        raise BadInput(f"dbt.venv: {venv} is no virtual environment. {INSTALL_ADVICE}")
    return str(python)


def _installed(home: Path, requirements: Path) -> Path:
    """Each version of the file gets an environment, so a deploy disturbs no running task."""
    from filelock import FileLock

    try:
        venv = home / fingerprint_of(sys.version, requirements.read_bytes())
        is_complete = venv / "complete"
        if not is_complete.exists():
            home.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{venv}.lock"):
                if not is_complete.exists():
                    log.info("Installing %s into %s. This is done once.", requirements.name, venv)
                    _run(sys.executable, "-m", "venv", "--clear", venv)
                    _run(venv / "bin" / "python", "-m", "pip", "install", "-r", requirements)
                    is_complete.touch()
    except OSError as error:
        raise BadInput(
            f"Cannot install dbt: {error.filename}: {error.strerror}."
            " Check dbt.venv and dbt.requirements."
        ) from None
    return venv


def _run(python: Path | str, *arguments: Path | str) -> None:
    # -I keeps pip from taking this environment's packages as installed.
    done = subprocess.run([python, "-I", *arguments], capture_output=True, text=True, check=False)
    if done.returncode:
        said = redact((done.stderr or done.stdout).strip())[-1000:]
        raise LatehitsError(
            "Cannot install dbt. Check dbt.requirements, and that pip reaches its index from this"
            f" machine. It says: {said}"
        )
