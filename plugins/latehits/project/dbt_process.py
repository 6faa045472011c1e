"""dbt runs in a process of its own, which may be of another virtual environment.

Requests go through a socket, so no secret and no var is ever on a command line. Hanging up tells
dbt to cancel its queries and end, so it does that even when this process is killed.
"""

import atexit
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Mapping
from datetime import date, datetime
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

from latehits.errors import BadInput, LatehitsError
from latehits.project.dbt_venv import INSTALL_ADVICE, python_of
from latehits.settings import DbtSettings

# Airflow kills a task five seconds after it asked it to stop. The rest is for the caller.
_STOP_SECONDS = 2
# The folder leaves the path again, or dbt would take its dbt_* modules for plugins.
_START = (
    "import sys; sys.path.append(sys.argv[1]); from dbt_side.serve import serve;"
    f" sys.path.pop(); serve(int(sys.argv[2]), {_STOP_SECONDS})"
)
Listeners = Mapping[str, Callable[..., object]]


class DbtEnded(LatehitsError):
    """Its process ended without an answer."""


class DbtProcess:
    def __init__(self, python: str) -> None:
        self.python = python
        self._line, theirs = Pipe()
        self._noise = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `stop`)
        with theirs:
            self._process = subprocess.Popen(
                [python, "-P", "-c", _START, str(Path(__file__).parent), str(theirs.fileno())],
                env=self._environment(),
                stdin=subprocess.DEVNULL,
                stdout=self._noise,
                stderr=self._noise,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # So that it is stopped once, by `stop`.
            )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def wait_until_ready(self) -> None:
        try:
            self._answer({})
        except DbtEnded as error:
            raise BadInput(f"{self.python} cannot start dbt. {INSTALL_ADVICE}\n{error}") from None

    def ask(self, request: Mapping[str, Any], env: Mapping[str, str], listeners: Listeners) -> Any:
        around = {"environment": self._environment() | dict(env), "working_folder": str(Path.cwd())}
        try:
            self._line.send(_plain({**request, **around}))
        except ConnectionError:
            raise self._ended() from None
        return self._answer({"printed": sys.stdout.write, **listeners})

    def stop(self) -> None:
        self._line.close()
        try:
            self._process.wait(_STOP_SECONDS + 0.5)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._noise.close()

    def _answer(self, listeners: Listeners) -> Any:
        while True:
            try:
                kind, *content = self._line.recv()
            except (EOFError, ConnectionError):
                raise self._ended() from None
            if kind == "answer":
                return content[0]
            if kind in listeners:
                listeners[kind](*content)

    def _ended(self) -> DbtEnded:
        status = self._process.wait()
        if status == -9:
            return DbtEnded(
                "dbt's process was killed, most likely for lack of memory. Give the machine more,"
                " or lower duckdb.memory_limit."
            )
        self._noise.seek(0)
        said = self._noise.read().decode(errors="replace").splitlines()
        errors = [line for line in said if line[:1].strip() and "resource_tracker" not in line]
        return DbtEnded(f"dbt's process ended with status {status}. {''.join(errors[-1:])}".strip())

    def _environment(self) -> dict[str, str]:
        # These would show another environment the packages that it is there to avoid.
        ours = () if self.python == sys.executable else ("PYTHONPATH", "PYTHONHOME")
        return {name: value for name, value in os.environ.items() if name not in ours}


def _plain(value: Any) -> Any:
    """Without subclasses, such as a named tuple: dbt's environment could not import them."""
    if isinstance(value, Mapping):
        return {_plain(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_plain(each) for each in value]
    if value is None or type(value) in (str, bool, int, float, date, datetime):
        return value
    return str(value)


# Starting dbt takes seconds, so a process is kept for the next request.
_idle: defaultdict[str, list[DbtProcess]] = defaultdict(list)


def ask_dbt(
    settings: DbtSettings,
    request: Mapping[str, Any],
    env: Mapping[str, str],
    listeners: Listeners | None = None,
) -> Any:
    """`request` names a `command` of dbt_side/commands.py, and holds its arguments."""
    python = python_of(settings)
    process = _take_idle(python)
    is_new = process is None
    process = process or DbtProcess(python)
    try:
        if is_new:
            process.wait_until_ready()
        answer = process.ask(request, env, listeners or {})
    except BaseException:
        process.stop()
        raise
    _idle[python].append(process)
    return answer


def _take_idle(python: str) -> DbtProcess | None:
    while True:
        try:
            process = _idle[python].pop()
        except IndexError:
            return None
        if process.is_alive:
            return process
        process.stop()


@atexit.register
def stop_idle() -> None:
    for python in list(_idle):
        while process := _take_idle(python):
            process.stop()


os.register_at_fork(after_in_child=_idle.clear)
