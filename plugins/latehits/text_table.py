"""Rows as aligned text. Nothing wraps, so that an id or a command can be copied."""

import re
from collections.abc import Sequence

_NUMBER = re.compile(r"[-+$]?[\d,.]*%?(?: -> [-$\d,.]+)?")


def aligned(rows: Sequence[Sequence[str]], indent: str = "") -> list[str]:
    """A column that holds only numbers below its first row is aligned to the right."""
    columns = [
        [(str.rjust if is_number else str.ljust)(cell, max(map(len, cells))) for cell in cells]
        for cells in zip(*rows, strict=True)
        for is_number in [all(map(_NUMBER.fullmatch, cells[1:] or cells))]
    ]
    return [(indent + "  ".join(cells)).rstrip() for cells in zip(*columns, strict=True)]
