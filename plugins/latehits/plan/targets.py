"""A target is one model on one date. The ledger says what each written one was made from."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from datetime import date
from itertools import accumulate
from typing import NamedTuple

from latehits.plan.graph import SOURCE, Graph, Model
from latehits.plan.records import DayRecord
from latehits.shards import fingerprint_of

# The one date of a model that is not built by dates: a whole table, a view or a seed.
WHOLE = date.min
# The inputs of a target whose table has been dropped.
LOST = "lost"
_DIGITS = 12
_NO_INPUTS = "0"


class Made(NamedTuple):
    definition: str
    # A hash of the versions of the dates that it read.
    inputs: str
    # Differs whenever its rows may. It is what the targets that read it take as their input.
    version: str


Targets = Mapping[str, Mapping[date, Made]]
# None removes a target.
TargetChanges = Mapping[str, Mapping[date, Made | None]]


def made(name: str, day: date, definition: str, inputs: str) -> Made:
    return Made(definition, inputs, fingerprint_of(name, day, definition, inputs)[:_DIGITS])


def revised(target: Made | None, before: Made | None) -> Made | None:
    """With a version that is new, even where the definition and the inputs are not."""
    return target and target._replace(version=fingerprint_of(target, before)[:_DIGITS])


def source_targets(records: Iterable[DayRecord]) -> dict[date, Made]:
    """The source as a model: each day is made from the shards that were loaded for it."""
    loaded: dict[date, list[tuple[str, str]]] = {}
    for each in records:
        if each.fingerprint:
            loaded.setdefault(each.day, []).append((each.property_id, each.fingerprint))
    return {day: made(SOURCE, day, "", repr(sorted(shards))) for day, shards in loaded.items()}


def changed(targets: Mapping[date, Made], changes: Mapping[date, Made | None]) -> dict[date, Made]:
    return {day: each for day, each in {**targets, **changes}.items() if each}


class Versions:
    """Works out the inputs of any target. A model's targets must be final before it is asked for.

    The hash is a sum, so that a reach of a year costs no more to check than a reach of a day.
    """

    def __init__(self, graph: Graph, targets: Targets) -> None:
        self._graph, self._targets = graph, targets
        self._sums: dict[str, tuple[list[int], list[int]]] = {}

    def inputs(self, model: Model, day: date) -> str:
        total = 0
        for name, earlier, later in self._graph.inputs[model.name]:
            days, sums = self._running_sums(name)
            if day == WHOLE:
                total += sums[-1]
            else:
                first = bisect_left(days, day.toordinal() - later)
                total += sums[bisect_right(days, day.toordinal() + earlier)] - sums[first]
        return f"{total % 16**_DIGITS:x}"

    def made(self, model: Model, day: date, definition: str) -> Made | None:
        """None for a date that no loaded day reaches, which can have no rows."""
        # A view has no rows of its own to fall behind.
        inputs = _NO_INPUTS if model.shape == "view" else self.inputs(model, day)
        if day != WHOLE and inputs == _NO_INPUTS:
            return None
        return made(model.name, day, definition, inputs)

    def _running_sums(self, name: str) -> tuple[list[int], list[int]]:
        if name not in self._sums:
            targets = sorted(self._targets.get(name, {}).items())
            self._sums[name] = (
                [day.toordinal() for day, _ in targets],
                [0, *accumulate(int(each.version, 16) for _, each in targets)],
            )
        return self._sums[name]
