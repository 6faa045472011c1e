"""A warehouse of dictionaries. A table maps each date to a set of rows."""

from collections import Counter
from dataclasses import replace

from latehits.warehouses.base import Overtaken, Warehouse


class Killed(BaseException):
    """Nothing that the process tries after this reaches the warehouse."""


class FreeLease:
    """It excludes nobody, as when a writer has lost its lease without noticing."""

    poll_seconds = 0

    def try_acquire(self):
        return True

    def is_reserved(self):
        return False

    def release(self): ...

    def held_since(self): ...

    def reserve(self, seconds): ...


def _unused(*_, **__):
    raise AssertionError("No model here counts rows or holds ids, and no test stores its failures.")


class MemoryWarehouse(Warehouse):
    name = database = "memory"
    work_schema = "work"
    identifier = literal = row_hash = values_in = columns = columns_of = version_of = _unused
    delete = scrub = sandbox = dbt_target = query = _unused

    def __init__(self):
        self.data, self.views, self.ledger = {}, {}, {}
        self.writes_until_kill = None
        # What readers have, and how often each date of each table has been published.
        self.copy, self.writes = None, Counter()

    def before_write(self):
        if self.writes_until_kill is not None:
            self.writes_until_kill -= 1
            if self.writes_until_kill < 0:
                raise Killed

    def read(self, table, pipeline):
        return list(self.ledger.get(table.name, {}).values())

    def write(self, changes):
        for change in changes:
            self.before_write()
            self._change(change)

    def tables(self, schemas):
        found = dict.fromkeys(self.data, False) | dict.fromkeys(self.views, True)
        return {place: is_view for place, is_view in found.items() if place.schema in schemas}

    def view_query(self, place):
        return self.views[place]

    def publish(self, commit):
        self.before_write()
        if any(row["number"] >= commit.number for row in self.read(commit.numbered_in, "")):
            raise Overtaken
        for swap in commit.swaps:
            if swap.keep_in and swap.table in self.views:
                self.views.setdefault(swap.keep_in, self.views[swap.table])
            if swap.view_sql:
                if swap.table in self.data:
                    self._swap(replace(swap, draft=None))
                    del self.data[swap.table]
                self.views[swap.table] = swap.view_sql
            else:
                self._swap(swap)
        for change in commit.ledger:
            self._change(change)

    def drop(self, places):
        for place in places:
            self.before_write()
            self.data.pop(place, None)
            self.views.pop(place, None)

    def share(self, *, only_first=False):
        if not (only_first and self.copy is not None):
            self.before_write()
            self.copy = self.marts()

    def is_shared(self):
        return self.copy == self.marts()

    def marts(self):
        return {place: rows for place, rows in self.data.items() if place.schema == "main"}

    def _swap(self, swap):
        def on(rows, dates):
            return {day: each for day, each in rows.items() if not swap.date_column or day in dates}

        self.views.pop(swap.table, None)
        old = self.data.get(swap.table, {})
        if swap.keep_in and swap.keep_in not in self.views:
            self.data.setdefault(swap.keep_in, {}).update(on(old, swap.keep_dates))
        replaced = on(old, swap.dates)
        new = on(self.data[swap.draft], swap.dates) if swap.draft else {}
        self.data[swap.table] = {day: old[day] for day in old if day not in replaced} | new
        self.writes.update((swap.table.name, day) for day in new)

    def _change(self, change):
        rows = self.ledger.setdefault(change.table.name, {})
        for row in change.deleted:
            rows.pop(tuple(row[name] for name in change.table.key), None)
        rows.update({tuple(row[name] for name in change.table.key): row for row in change.written})

    def quoted(self, place):
        return f"<{place.schema}.{place.name}>"

    def lease(self, pipeline):
        return FreeLease()

    def dbt_credentials(self):
        return {}

    def place_of(self, table): ...

    def prepare(self, private): ...
