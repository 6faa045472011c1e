"""Which rows and columns of a draft differ from the published ones."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from latehits.run.building import Building
from latehits.run.preview.findings import Section
from latehits.run.preview.sides import Sides, compared
from latehits.warehouses.base import Row

_ROWS_SHOWN, _COLUMNS_SHOWN, _LONGEST_VALUE = 3, 4, 60


def differences(building: Building) -> list[Section]:
    tables = [_Difference(each) for each in compared(building).values()]
    counts = [[each.name, *each.cells()] for each in tables]
    return [
        Section(table=[["Table", "added", "removed", "changed"], *counts] if counts else []),
        Section("Columns:", [line for each in tables for line in each.column_lines()]),
        Section("Some changed rows:", [line for each in tables for line in each.row_lines()]),
    ]


class _Difference:
    """Rows are compared on the columns that both sides have. A table is reread if it differs."""

    def __init__(self, sides: Sides) -> None:
        self.sides, self.name, self._warehouse = sides, sides.model.name, sides.building.warehouse

    def cells(self) -> list[str]:
        """With no key to pair rows by, one that changes counts as removed and as added."""
        added, removed, changed = (f"{each:,}" for each in self._counts.values())
        return [added, removed, changed if self.sides.key else "-"]

    def column_lines(self) -> Iterator[str]:
        sides, model = self.sides, self.sides.model
        added = [each for each in sides.columns[True] if each not in sides.shared]
        gone = [each for each in sides.columns.get(False, []) if each not in sides.shared]
        # A table keeps a column that its model has lost, which is news only while it has values.
        removed = [name for name, rows in self._filled(False, gone).items() if rows]
        changed = [f"{name} ({n:,})" if sides.key else name for name, n in self._changed.items()]
        for verb, names in {"adds": added, "removes": removed, "changes": changed}.items():
            if names:
                yield f"{self.name} {verb} {', '.join(names)}"
        listed = {e.column for e in getattr(sides.building.pipeline.settings, "custom_columns", ())}
        custom = [each for each in sides.columns[True] if model.is_custom or each in listed]
        if empty := [name for name, rows in self._filled(True, custom).items() if rows == 0]:
            yield f"{self.name}: {', '.join(empty)} is always null on these days. Check its source."

    def row_lines(self) -> Iterator[str]:
        names, quoted = list(self._changed)[:_COLUMNS_SHOWN], self._warehouse.identifier
        if names and (key := self.sides.key):
            values = [f"{s}.v{n} as {s}_{n}" for n in range(len(names)) for s in ("was", "now")]
            differs = " or ".join(f"was.h{n} != now.h{n}" for n in range(len(names)))
            for row in self._warehouse.query(
                f"select row_key, {', '.join(values)} from {self._pairs(names)} where {differs}"
                f" order by row_key limit {_ROWS_SHOWN}"
            ):
                changes = (
                    f"{name} {self._shown(name, was)} -> {self._shown(name, now)}"
                    for n, name in enumerate(names)
                    if (was := row[f"was_{n}"]) != (now := row[f"now_{n}"])
                )
                yield f"{self.name}, {key} {self._shown(key, row['row_key'])}: {', '.join(changes)}"
        elif names:
            names = list(dict.fromkeys(filter(None, [self.sides.model.date_column, *names])))
            content = self._warehouse.row_hash(self.sides.shared)
            for is_draft, word in {False: "before", True: "after"}.items():
                rows = self.sides.select(is_draft, map(quoted, names))
                others = self.sides.select(not is_draft, [content])
                for row in self._warehouse.query(
                    f"{rows} and {content} not in ({others}) order by 1 limit {_ROWS_SHOWN}"
                ):
                    cells = (f"{name} {self._shown(name, value)}" for name, value in row.items())
                    yield f"{self.name}, {word}: {', '.join(cells)}"

    @cached_property
    def _counts(self) -> dict[str, int]:
        sides, content = self.sides, self._warehouse.row_hash(self.sides.shared or [None])
        identity = self._warehouse.row_hash([sides.key]) if sides.key else content
        both = " union all ".join(
            sides.select(s, [f"{identity} as row_key", f"{content} as content", f"{s} as is_draft"])
            for s in sides.places
        )
        [counts] = self._warehouse.query(
            "select sum(greatest(drafted - stored, 0)) as added,"
            " sum(greatest(stored - drafted, 0)) as removed,"
            " sum(if(drafted > 0 and stored > 0 and differs, 1, 0)) as changed"
            " from (select sum(if(is_draft, 1, 0)) as drafted, sum(if(is_draft, 0, 1)) as stored,"
            f" min(content) != max(content) as differs from ({both}) as sides"
            " group by row_key) as pairs"
        )
        return {name: count or 0 for name, count in counts.items()}

    @cached_property
    def _changed(self) -> dict[str, int]:
        """Each column that differs, with the number of rows where rows have a key."""
        counts, names, query = self._counts, self.sides.shared, self._warehouse.query
        found: dict[str, int] = {}
        if counts["changed"]:
            sums = [f"sum(if(was.h{n} != now.h{n}, 1, 0)) as c{n}" for n in range(len(names))]
            [row] = query(f"select {', '.join(sums)} from {self._pairs(names)}")
            found = {name: row[f"c{n}"] for n, name in enumerate(names)}
        elif names and not self.sides.key and counts["added"] == counts["removed"] > 0:
            hashes = [self._warehouse.row_hash([each]) for each in names]
            sums = [f"sum(mod({each}, 1000000007)) as c{n}" for n, each in enumerate(hashes)]
            [was], [now] = (query(self.sides.select(side, sums)) for side in (False, True))
            found = {name: was[f"c{n}"] != now[f"c{n}"] for n, name in enumerate(names)}
        return {name: rows for name, rows in found.items() if rows}

    def _pairs(self, names: Sequence[str]) -> str:
        """The rows of both sides by key, with each column's value and hash by its number."""
        quoted, hashed = self._warehouse.identifier, self._warehouse.row_hash
        columns = [f"{quoted(e)} as v{n}, {hashed([e])} as h{n}" for n, e in enumerate(names)]
        columns.append(f"{quoted(str(self.sides.key))} as row_key")
        was, now = (self.sides.select(side, columns) for side in (False, True))
        return f"({was}) as was inner join ({now}) as now using (row_key)"

    def _filled(self, is_draft: bool, names: Sequence[str]) -> Row:
        """In how many rows each column has a value. None where there is no row."""
        if not names:
            return {}
        quoted = self._warehouse.identifier
        sums = [f"sum(if({quoted(e)} is null, 0, 1)) as c{n}" for n, e in enumerate(names)]
        [row] = self._warehouse.query(self.sides.select(is_draft, sums))
        return dict(zip(names, row.values(), strict=True))

    def _shown(self, column: str, value: object) -> str:
        """No erasure reaches a log or a comment, so neither gets the id of a user or a device."""
        roles = (each.erasure for each in self.sides.building.plan.graph.models.values())
        ids = {each[role] for each in roles for role in ("user", "device") if role in each}
        if value is None:
            return "null"
        if column.endswith(tuple(ids)) or isinstance(value, list | dict):
            return "(not shown)"
        text = repr(value) if isinstance(value, str) else str(value)
        return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."
