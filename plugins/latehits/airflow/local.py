"""A private Airflow on this machine, for the demo, the benchmarks and the tests."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import requests

from latehits.errors import BadInput, LatehitsError
from latehits.resources import resource

_START_SECONDS = 300


@dataclass(frozen=True)
class LocalAirflow:
    """Keeps its database and logs in `home`, and ignores any other Airflow's configuration."""

    home: Path
    config: Path
    dags: Path = field(default_factory=lambda: resource("dags"))
    extra_env: Mapping[str, str] = field(default_factory=dict)
    python: Path | str = sys.executable
    user: str = "admin"

    def password(self, user: str | None = None) -> str:
        """Airflow makes one up as its API server first starts."""
        return str(json.loads(self._passwords.read_bytes())[user or self.user])

    @property
    def _passwords(self) -> Path:
        return self.home / "passwords.json"

    def env(self) -> dict[str, str]:
        foreign = ("AIRFLOW", "LATEHITS_")
        return {
            **{name: value for name, value in os.environ.items() if not name.startswith(foreign)},
            "AIRFLOW_HOME": str(self.home),
            "AIRFLOW__CORE__DAGS_FOLDER": str(self.dags),
            "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
            "AIRFLOW__CORE__PARALLELISM": "3",
            "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS": f"{self.user}:admin",
            "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(self._passwords),
            "AIRFLOW__API__HOST": "127.0.0.1",
            "LATEHITS_CONFIG": str(self.config),
            **self.extra_env,
        }

    def run(self, *arguments: str) -> None:
        """An `airflow` command, with its output in a log of its own."""
        with self._start(arguments, self.env()) as process:
            if process.wait():
                raise LatehitsError(
                    f"`airflow {' '.join(arguments[:3])}` failed. See {self.log(arguments[0])}."
                )

    def migrate(self) -> None:
        self.run("db", "migrate")

    def log(self, command: str) -> Path:
        return self.home / f"{command}.log"

    @contextmanager
    def serving(self, port: int = 0, prefix: str = "") -> Iterator["Api"]:
        """The API server, the scheduler and the DAG processor, on loopback only."""
        port = _free_port(port)
        url = f"http://127.0.0.1:{port}{prefix}"
        env = self.env() | {
            "AIRFLOW__API__BASE_URL": url,
            "AIRFLOW__CORE__EXECUTION_API_SERVER_URL": f"{url}/execution/",
        }
        with ExitStack() as running:
            server = ("api-server", "--port", str(port))
            process = running.enter_context(self._start(server, env))
            running.enter_context(self._start(("dag-processor",), env))
            api = self._connect(url, process)
            running.enter_context(self._start(("scheduler", "--skip-serve-logs"), env))
            yield api

    def _connect(self, url: str, server: "subprocess.Popen[bytes]") -> "Api":
        deadline = time.monotonic() + _START_SECONDS
        while server.poll() is None and time.monotonic() < deadline:
            with suppress(OSError, ValueError, KeyError):  # Until it listens, and has a password.
                return Api(url, self.user, self.password())
            time.sleep(0.5)
        raise LatehitsError(f"Airflow did not start. See {self.log('api-server')}.")

    @contextmanager
    def _start(
        self, arguments: tuple[str, ...], env: Mapping[str, str]
    ) -> Iterator["subprocess.Popen[bytes]"]:
        self.home.mkdir(parents=True, exist_ok=True)
        with self.log(arguments[0]).open("ab") as log:
            process = subprocess.Popen(
                [self.python, "-m", "airflow", *arguments],
                env=env,
                cwd=self.home,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # So that its workers can be stopped with it.
            )
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(10)
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


class Api:
    """Airflow's REST API."""

    def __init__(self, url: str, user: str, password: str) -> None:
        self.url = url
        self._session = requests.Session()
        self._session.trust_env = False  # No proxy for loopback.
        login = {"username": user, "password": password}
        token = self._session.post(f"{url}/auth/token", json=login, timeout=30).json()
        self._session.headers["Authorization"] = f"Bearer {token['access_token']}"

    def call(self, method: str, path: str, **body: Any) -> Any:
        response = self._session.request(
            method, f"{self.url}/api/v2/{path}", json=body or None, timeout=120
        )
        if not response.ok:
            raise LatehitsError(f"Airflow answered {response.status_code}: {response.text}")
        return response.json()

    def wait_for_dag(self, dag_id: str) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while dag_id not in [each["dag_id"] for each in self.call("GET", "dags")["dags"]]:
            errors = self.call("GET", "importErrors")["import_errors"]
            if errors or time.monotonic() > deadline:
                raise LatehitsError(f"Airflow did not load {dag_id}. {errors}")
            time.sleep(0.5)

    def trigger(self, dag_id: str, **conf: Any) -> str:
        """Unpause a DAG and start it with no logical date. Returns the run's path."""
        self.wait_for_dag(dag_id)
        self.call("PATCH", f"dags/{dag_id}", is_paused=False)
        run = self.call("POST", f"dags/{dag_id}/dagRuns", logical_date=None, conf=conf)
        return f"dags/{dag_id}/dagRuns/{run['dag_run_id']}"

    def wait(self, run: str, seconds: float = 900) -> dict[str, Any]:
        """The run, once it has ended."""
        deadline = time.monotonic() + seconds
        while (found := self.call("GET", run))["state"] not in ("success", "failed"):
            if time.monotonic() > deadline:
                raise LatehitsError(f"{run} is still {found['state']} after {seconds:g} s.")
            time.sleep(1)
        return dict(found)


def _free_port(port: int) -> int:
    try:
        with socket.create_server(("127.0.0.1", port)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise BadInput(f"Cannot listen on port {port} ({error}). Choose another port.") from None
