"""A target is one model on one date. The ledger says what each written one was made from."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from datetime import date
from itertools import accumulate
from typing import NamedTuple

from latehits.facts import Load, TargetMonth
from latehits.plan.graph import SOURCE, Graph, Model
from latehits.shards import fingerprint_of

# The one date of a model that is not built by dates: a whole table, a view or a seed.
WHOLE = date.min
_DIGITS = 12
_NOTHING = "0"
_OWED = "owed:"


class Made(NamedTuple):
    # Empty where no table holds the date.
    definition: str
    # A hash of the versions of the dates that it read.
    inputs: str
    # Differs whenever its rows may. It is what the targets that read it take as their input.
    version: str

    @property
    def owed_to(self) -> date | None:
        return date.fromisoformat(self.inputs[-10:]) if self.inputs.startswith(_OWED) else None


Targets = Mapping[str, Mapping[date, Made]]
# None removes a target.
TargetChanges = Mapping[str, Mapping[date, Made | None]]


def made(name: str, day: date, definition: str, inputs: str) -> Made:
    return Made(definition, inputs, fingerprint_of(name, day, definition, inputs)[:_DIGITS])


def owed(target: Made | None, day: date) -> Made:
    """A change has reached it, and left it to the batch that has this day."""
    return (target or Made("", "", _NOTHING))._replace(inputs=f"{_OWED}{day}")


def source_targets(loads: Iterable[Load]) -> dict[date, Made]:
    """A source as a model: each day is made from the shards that were loaded for it."""
    loaded: dict[date, list[tuple[str, str]]] = {}
    for each in loads:
        loaded.setdefault(each.day, []).append((each.property_id, each.fingerprint))
    return {day: made(SOURCE, day, "", repr(sorted(shards))) for day, shards in loaded.items()}


def changed(targets: Mapping[date, Made], changes: Mapping[date, Made | None]) -> dict[date, Made]:
    return {day: each for day, each in {**targets, **changes}.items() if each}


def targets_in(months: Iterable[TargetMonth]) -> dict[str, dict[date, Made]]:
    targets: dict[str, dict[date, Made]] = {}
    for each in months:
        targets.setdefault(each.model, {}).update(
            (each.month.replace(day=int(day)), Made(*text.split(" ")))
            for day, text in each.targets.items()
        )
    return targets


def months_of(before: Targets, changes: TargetChanges) -> list[TargetMonth]:
    """The ledger's rows for the months that these changes alter."""
    records = []
    for model, own in changes.items():
        known = before.get(model, {})
        months: dict[date, dict[str, str]] = {
            day.replace(day=1): {} for day, target in own.items() if target != known.get(day)
        }
        for day, target in changed(known, own).items() if months else ():
            if (month := months.get(day.replace(day=1))) is not None:
                month[f"{day.day:02}"] = " ".join(target)
        records += [TargetMonth(model=model, month=m, targets=t) for m, t in months.items()]
    return records


class Versions:
    """Works out the inputs of any target. A model's targets must be final before it is asked for.

    The hash is a sum, so that a reach of a year costs no more to check than a reach of a day.
    """

    def __init__(self, graph: Graph, targets: Targets) -> None:
        self._graph, self._targets = graph, targets
        self._sums: dict[str, tuple[list[int], list[int]]] = {}

    def inputs(self, model: Model, day: date) -> str:
        if model.shape == "view":  # It has no rows of its own to fall behind.
            return _NOTHING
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
        inputs = self.inputs(model, day)
        if day != WHOLE and inputs == _NOTHING:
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
