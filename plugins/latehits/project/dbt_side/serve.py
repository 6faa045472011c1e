"""Answers the requests of `DbtProcess`, one at a time, until the other end hangs up."""

import gc
import io
import os
import queue
import shutil
import signal
import sys
import tempfile
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, NoReturn


class Line:
    """The connection to latehits. Any of dbt's threads may send."""

    def __init__(self, descriptor: int) -> None:
        self.connection = Connection(descriptor)
        self._sending = threading.Lock()

    def send(self, kind: str, *content: Any) -> None:
        # dbt must go on to cancel its jobs when nobody listens any more.
        with self._sending, suppress(OSError):
            self.connection.send((kind, *content))


class Printed(io.TextIOBase):
    def __init__(self, line: Line) -> None:
        self._line = line

    def write(self, text: str) -> int:
        self._line.send("printed", text)
        return len(text)


def serve(descriptor: int, stop_seconds: float) -> NoReturn:
    line = Line(descriptor)
    requests: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
    # Compiled SQL may name users, so its folder goes however this process is stopped.
    tempfile.tempdir = scratch = tempfile.mkdtemp(prefix="latehits-dbt-")

    def leave() -> NoReturn:
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)

    def listen() -> None:
        with suppress(EOFError, OSError):
            while True:
                requests.put(line.connection.recv())
        # latehits wants this to stop, or was killed. When interrupted, dbt cancels its queries.
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
        time.sleep(stop_seconds)
        leave()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    sys.stdout = Printed(line)
    try:
        threading.Thread(target=listen, daemon=True).start()
        # dbt makes so many small objects that at the usual pace, collecting takes much of its time.
        gc.set_threshold(200_000, 10, 10)
        from . import commands

        gc.freeze()
        line.send("answer", None)
        while True:
            request = requests.get()
            os.environ.clear()
            os.environ.update(request.pop("environment"))
            os.chdir(request.pop("working_folder"))
            line.send("answer", getattr(commands, request.pop("command"))(line.send, **request))
    except KeyboardInterrupt:
        leave()
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
