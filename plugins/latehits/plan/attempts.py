"""What the attempts so far say of each day, and of each run. Pure functions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date

from latehits.facts import Attempt


@dataclass
class Unfinished:
    """A day that an attempt has left unbuilt, and that none has built since."""

    models: set[str] = field(default_factory=set)
    # Those that left it so, oldest first.
    attempts: list[Attempt] = field(default_factory=list)

    @property
    def failed(self) -> list[Attempt]:
        return [each for each in self.attempts if each.failures]

    @property
    def failed_runs(self) -> int:
        return len({each.run_id for each in self.failed})


def unfinished_days(attempts: Iterable[Attempt]) -> dict[date, Unfinished]:
    """`attempts` are oldest first."""
    days: dict[date, Unfinished] = {}
    for each in attempts:
        for day in each.days if each.unbuilt else each.days & days.keys():
            left = days.pop(day, Unfinished())
            left.models -= left.models if each.models == "all" else set(each.models.split())
            left.models.update(each.unbuilt)
            left.attempts += [each] * bool(each.unbuilt)
            if left.models:
                days[day] = left
    return days


def troubles(attempts: Sequence[Attempt]) -> list[Attempt]:
    """Of one run's attempts, those that went wrong and that no retry made good.

    A run has succeeded if there is none. The exit status, the DAG and `status` all go by this.
    """
    standing = {left.attempts[-1].batch_id for left in unfinished_days(attempts).values()}
    last_tries = {(each.dates, each.request): each for each in attempts}.values()
    return [
        each
        for each in attempts
        if each.status != "succeeded"
        if (each.batch_id in standing if each.unbuilt and each.days else each in last_tries)
    ]
