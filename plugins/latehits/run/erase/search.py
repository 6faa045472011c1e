"""Finds ids in the tables. They travel as parameters, and reach no SQL text."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import date

from latehits.plan.state import State
from latehits.run.erase.ids import KINDS, Id
from latehits.warehouses.base import Lists, Row, Warehouse

_WHY = "/* Reads all history. An id may be on any day. */"


def as_lists(ids: Collection[Id]) -> Lists:
    return {
        f"{kind}_ids": sorted(f"{e.property_id}/{e.value}" for e in ids if e.kind == kind)
        for kind in KINDS
    }


def is_erased(users: Iterable[str], devices: Iterable[str], property_id: str | None) -> str:
    """A condition on a row with these id columns. Without a property, an id of any counts."""

    def listed(column: str, kind: str) -> str:
        value, items = f"cast({column} as string)", f"from {kind}_ids"
        if not property_id:
            return f"{value} in (select substr(item, strpos(item, '/') + 1) {items})"
        scopes = ("'/'", f"cast({property_id} as string) || '/'")
        return " or ".join(f"{scope} || {value} in (select item {items})" for scope in scopes)

    users, devices = list(users), list(devices)
    is_anonymous = " and ".join([f"{each} is null" for each in users] or ["true"])
    conditions = [listed(each, "user") for each in users] + [listed(d, "device") for d in devices]
    conditions += [f"({is_anonymous} and ({listed(each, 'anonymous')}))" for each in devices]
    return f"({' or '.join(conditions) or 'false'})"


class Staged:
    """The id columns of all staging, as one table."""

    def __init__(self, warehouse: Warehouse, state: State) -> None:
        self._warehouse, self._selects = warehouse, []
        for model in (m for m in state.graph.models.values() if m.erasure and state.has_table(m)):
            only = warehouse.literal(state.events[0].property.id)
            owner = "property_id" if "property_id" in warehouse.columns(model.place) else only
            user, device = (model.erasure.get(role, "null") for role in ("user", "device"))
            self._selects.append(
                f"select '{model.name}' as staging, {owner} as property_id,"
                f" cast({user} as string) as user_id, cast({device} as string) as device_id,"
                f" {model.date_column} as staged_on from {warehouse.quoted(model.place)}"
            )

    def holders(self, ids: Collection[Id]) -> list[Row]:
        """Each property_id, user_id and device_id that occur together with one of these."""
        return self._where_erased("distinct property_id, user_id, device_id", ids)

    def days(self, ids: Collection[Id]) -> tuple[int, Mapping[str, set[date]]]:
        """How many rows have them, and on which days of each staging model."""
        rows = self._where_erased("staging, staged_on, count(*) as found", ids, "group by 1, 2")
        days = defaultdict(set)
        for each in rows:
            days[each["staging"]].add(each["staged_on"])
        return sum(each["found"] for each in rows), days

    def _where_erased(self, columns: str, ids: Collection[Id], grouping: str = "") -> list[Row]:
        if not self._selects:
            return []
        return self._warehouse.query(
            f"select {columns} {_WHY} from ({' union all '.join(self._selects)}) as staged"
            f" where {is_erased(['user_id'], ['device_id'], 'property_id')} {grouping}",
            as_lists(ids),
        )
