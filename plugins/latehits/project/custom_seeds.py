"""Turns a CSV, as people save it, into the one form that dbt reads as a seed."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from latehits.csv_files import Limit, parse_csv
from latehits.errors import BadInput

# Beyond this, dbt no longer notices that a seed has changed.
_LIMIT = Limit(2**20 - 1, "Load it into a table, and read that with source().")
_DECIMAL_COMMA = re.compile(r"-?[0-9.]+,[0-9]+")


def as_seed(name: str, content: bytes) -> bytes:
    table = parse_csv(f"custom_models: {name}", content, _LIMIT)
    named = [position for position, column in enumerate(table.header) if column]
    header = [table.header[position] for position in named]
    if len({each.lower() for each in header}) < len(header):
        raise BadInput(f"{table.name}: two columns have one name. Rename one.")
    for row in table.rows:
        if any(cell for position, cell in enumerate(row.cells) if position not in named):
            raise table.fault(row, "a value is under no column name. Put the names first.")
        if number := next(filter(_DECIMAL_COMMA.fullmatch, row.cells), None):
            raise table.fault(
                row, f"the comma in {number} can be read in two ways. Write numbers as 1234.5."
            )
    seed = seed_of([header, *([row.cell(each) for each in named] for row in table.rows)])
    _LIMIT.check(table.name, seed)
    return seed


def seed_of(rows: Iterable[Sequence[str]]) -> bytes:
    seed = io.StringIO()
    csv.writer(seed, lineterminator="\n").writerows(rows)
    return seed.getvalue().encode()
