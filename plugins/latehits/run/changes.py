"""Says what made days stale: which setting, from what to what, or which file."""

from collections.abc import Iterable, Iterator, Mapping

from latehits.plan.inventory import Inventory
from latehits.plan.records import DefinitionRecord

_LONGEST_VALUE = 200


def what_changed(inventory: Inventory, definitions: Iterable[DefinitionRecord]) -> list[str]:
    """One line for each change, however many models and days it has made stale."""
    known = {(each.model, each.definition): each.parts for each in definitions}
    lines: list[str] = []
    unbuilt, unknown = [], []
    for name, model in inventory.graph.models.items():
        targets = inventory.targets[name]
        if inventory.stale[name] - set(targets):
            unbuilt.append(name)
        earlier = {d for target in targets.values() for d in target.definition.split("+")}
        for definition in sorted(earlier - {model.definition}):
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
        if kind == "file":
            yield f"The file {name} has changed."
        elif label in before and label in after:  # Otherwise a file has begun or ceased to use it.
            yield f"The {label} has changed from {_cut(before[label])} to {_cut(after[label])}."


def _cut(value: str) -> str:
    return value if len(value) <= _LONGEST_VALUE else f"{value[:_LONGEST_VALUE]}..."


def _some(names: list[str]) -> str:
    return (
        ", ".join(names) if len(names) < 5 else f"{', '.join(names[:3])} and {len(names) - 3} more"
    )
