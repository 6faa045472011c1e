"""A warehouse of dictionaries. A table maps each date to a set of rows."""

from contextlib import nullcontext

from latehits.warehouses.base import LedgerChange, Overtaken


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


class MemoryWarehouse:
    name = database = "memory"
    most_shards = None
    renames_drafts = False

    def __init__(self):
        self.data, self.views, self.ledger = {}, {}, {}
        self.writes_until_kill = None

    def before_write(self):
        if self.writes_until_kill is not None:
            self.writes_until_kill -= 1
            if self.writes_until_kill < 0:
                raise Killed

    def read(self, table, pipeline):
        return list(self.ledger.get(table.name, {}).values())

    def upsert(self, table, rows):
        self.before_write()
        self._change(LedgerChange(table, rows))

    def tables(self, schemas):
        found = dict.fromkeys(self.data, False) | dict.fromkeys(self.views, True)
        return {place: is_view for place, is_view in found.items() if place.schema in schemas}

    def publish(self, publication):
        self.before_write()
        if any(
            row["number"] >= publication.number for row in self.read(publication.numbered_in, "")
        ):
            raise Overtaken
        for swap in publication.swaps:
            if swap.view_sql:
                self.views[swap.table] = swap.view_sql
            else:
                self._swap(swap)
        for change in publication.ledger:
            self._change(change)

    def drop(self, places):
        for place in places:
            self.before_write()
            self.data.pop(place, None)
            self.views.pop(place, None)

    def _swap(self, swap):
        def on(rows, dates):
            return {day: each for day, each in rows.items() if not swap.date_column or day in dates}

        old = self.data.get(swap.table, {})
        if swap.keep_in:
            self.data.setdefault(swap.keep_in, {}).update(on(old, swap.keep_dates))
        replaced = on(old, swap.dates)
        new = on(self.data[swap.draft], swap.dates) if swap.draft else {}
        self.data[swap.table] = {day: old[day] for day in old if day not in replaced} | new

    def _change(self, change):
        rows = self.ledger.setdefault(change.table.name, {})
        for row in change.deleted:
            rows.pop(tuple(row[name] for name in change.table.key), None)
        rows.update({tuple(row[name] for name in change.table.key): row for row in change.written})

    def query(self, sql):
        raise AssertionError(f"No test here stores its failures, and no model counts rows: {sql}")

    def quoted(self, place):
        return f"<{place.schema}.{place.name}>"

    def work_schema(self):
        return "work"

    def lease(self, pipeline):
        return FreeLease()

    def for_readers(self):
        return self

    def dbt_credentials(self):
        return {}

    def kept_open(self):
        return nullcontext()

    def let_go(self): ...

    def share(self, *, only_first=False): ...

    def label_jobs(self, labels): ...

    def cancel_jobs(self, labels): ...

    def bytes_billed(self, since): ...

    def price_usd(self, scanned_bytes): ...
