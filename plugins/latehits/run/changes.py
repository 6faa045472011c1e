"""Says what made days stale: which setting, from what to what, or which file."""

from collections.abc import Iterator, Mapping

from latehits.facts import LOST, Definition
from latehits.plan.state import State

_LONGEST_VALUE = 200


def what_changed(state: State) -> list[str]:
    """One line for each change, however many models and days it has made stale."""
    known = {(each.model, each.definition): each.parts for each in state.facts.of(Definition)}
    lines: list[str] = []
    unbuilt, unknown = [], []
    for name, model in state.graph.models.items():
        targets = state.targets[name]
        if state.stale[name].keys() - targets.keys():
            unbuilt.append(name)
        earlier = {d for target in targets.values() for d in target.definition.split("+")}
        for definition in sorted(earlier - {model.definition, "", LOST}):
            if (name, definition) in known:
                lines += _differences(known[name, definition], model.parts)
            elif name not in unknown:
                unknown.append(name)
    if unknown:
        lines.append(f"An earlier release built {_some(unknown)}, with other SQL or settings.")
    if unbuilt:
        lines.append(f"Some or all days of {_some(unbuilt)} have never been built.")
    return list(dict.fromkeys(lines))


def _differences(before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[str]:
    for label in sorted({*before, *after}):
        kind, name = label.split(" ", 1)
        if before.get(label) == after.get(label):
            continue
        if kind in ("file", "variable", "table"):
            yield f"The {kind} {name} has changed."
        elif label in before and label in after:  # Otherwise a file has begun or ceased to use it.
            yield f"The {label} has changed from {_cut(before[label])} to {_cut(after[label])}."


def _cut(value: str) -> str:
    return value if len(value) <= _LONGEST_VALUE else f"{value[:_LONGEST_VALUE]}..."


def _some(names: list[str]) -> str:
    return (
        ", ".join(names) if len(names) < 5 else f"{', '.join(names[:3])} and {len(names) - 3} more"
    )
