"""Wall time and peak memory of a whole command."""

import subprocess
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

import psutil

from latehits.errors import LatehitsError

_SAMPLE_SECONDS = 0.1


@dataclass(frozen=True)
class Usage:
    seconds: float
    gigabytes: float


def measure(
    *command: object,
    env: Mapping[str, str] | None = None,
    repeat: int = 1,
    before_each: Callable[[], object] = lambda: None,
) -> Usage:
    """The quickest of `repeat` runs."""
    usages = []
    for _ in range(repeat):
        before_each()
        usages.append(_once([str(word) for word in command], env))
    return min(usages, key=lambda each: each.seconds)


def _once(command: list[str], env: Mapping[str, str] | None) -> Usage:
    """dbt has a process of its own, so memory is added up over all the command's processes."""
    started, ended, samples = time.monotonic(), threading.Event(), [0]
    process = psutil.Popen(command, env=env, stdout=subprocess.DEVNULL)

    def sample() -> None:
        while not ended.wait(_SAMPLE_SECONDS):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                samples.append(sum(each.memory_info().rss for each in family))

    threading.Thread(target=sample, daemon=True).start()
    process.communicate()
    ended.set()
    if process.returncode:
        raise LatehitsError(f"This failed: {' '.join(command)}")
    return Usage(time.monotonic() - started, max(samples) / 1e9)
