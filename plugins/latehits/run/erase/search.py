"""Finds the devices of users, and the days of both, in staging. Ids travel as parameters."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from latehits.plan.graph import Model
from latehits.plan.inventory import Inventory
from latehits.plan.plan import PropertyDay
from latehits.run.erase.ids import Ids
from latehits.warehouses.base import Warehouse

_WHY = "/* Reads all history. An id may be on any day. */"
_IS_USERS = "user_id in (select item from given_users)"
_IS_GIVEN = f"({_IS_USERS} or device_id in (select item from given_devices))"


@dataclass(frozen=True)
class Found:
    # Those given, and every device that one of the users has been seen on.
    ids: Ids
    # Of those given.
    unmatched: int
    rows: int = 0
    # The staging models that have them, on each day.
    models: Mapping[PropertyDay, set[str]] = field(default_factory=dict)


def search(warehouse: Warehouse, inventory: Inventory, given: Ids) -> Found:
    """At most two reads of the id columns, however many ids there are."""
    models = [m for m in inventory.graph.models.values() if m.erasure and inventory.has_table(m)]
    if not models:
        return Found(given, len(given))
    only_property = inventory.listed[0].property.id
    staged = f"({' union all '.join(_ids_of(warehouse, each) for each in models)}) as staged"
    lists = {"given_users": sorted(given.users), "given_devices": sorted(given.devices)}
    pairs = warehouse.query(
        f"select distinct user_id, device_id {_WHY} from {staged} where {_IS_GIVEN}", lists
    )
    if not pairs:
        return Found(given, len(given))
    days = warehouse.query(
        f"select staging, property_id, staged_on, count(*) as found {_WHY} from {staged}"
        f" where {_IS_GIVEN} or device_id in (select device_id from {staged} where {_IS_USERS})"
        " group by 1, 2, 3",
        lists,
    )
    on_days = defaultdict(set)
    for each in days:
        on_days[each["property_id"] or only_property, each["staged_on"]].add(each["staging"])
    devices = {each["device_id"] for each in pairs} - {None}
    return Found(
        Ids(given.users, given.devices | devices),
        len(given.users - {each["user_id"] for each in pairs}) + len(given.devices - devices),
        sum(each["found"] for each in days),
        on_days,
    )


def _ids_of(warehouse: Warehouse, model: Model) -> str:
    has_properties = "property_id" in warehouse.columns(model.place)
    named = {**model.erasure, "property": "property_id" if has_properties else "null"}
    columns = (
        f"cast({named.get(role, 'null')} as string) as {role}_id"
        for role in ("user", "device", "property")
    )
    return (
        f"select '{model.name}' as staging, {', '.join(columns)}, {model.date_column} as staged_on"
        f" from {warehouse.quoted(model.place)}"
    )
