"""Reads a ledger of format 1, which kept the days that were requested and no targets."""

from collections.abc import Mapping
from datetime import date

from latehits.plan.graph import Model, is_model
from latehits.plan.inventory import Inventory
from latehits.plan.targets import Made, Versions


def targets_of_format_1(inventory: Inventory) -> dict[str, dict[date, Made]]:
    """Each table is taken to be in step with its parents, but for the days that are pending."""
    hashes: dict[date, dict[str, str]] = {}
    for record in inventory.records:
        known = hashes.setdefault(record.day, {})
        for name, definition in record.model_hashes.items():
            model = inventory.graph.models.get(name)
            # Where properties disagree, the day is stale.
            if name not in known or (model and definition != model.definition):
                known[name] = definition

    targets = {name: dict(each) for name, each in inventory.targets.items() if not is_model(name)}
    versions = Versions(inventory.graph, targets)
    for name, model in inventory.graph.models.items():
        was_built = inventory.has_table(model) or any(name in each for each in hashes.values())
        targets[name] = {}
        for day in inventory.domains[name] if was_built else ():
            built_with = _definition(model, hashes.get(inventory.home(day), {}))
            if built_with and (target := versions.made(model, day, built_with)):
                targets[name][day] = target
    return {name: each for name, each in targets.items() if is_model(name)}


def _definition(model: Model, hashes: Mapping[str, str]) -> str | None:
    # Every run rebuilt the whole tables and the views, and kept no hash of them.
    known = hashes.get(model.name, None if model.digest else model.definition)
    return model.definition if known and known == model.former_definition else known
