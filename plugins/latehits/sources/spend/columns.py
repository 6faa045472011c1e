"""Finds the columns of spend by the names that ad platforms give them."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from latehits.errors import BadInput
from latehits.settings.spend import SpendField, SpendSource
from latehits.sources.cells import is_currency
from latehits.sources.spend.names import FIELDS

# Where several columns could be one of these, the first will do.
_EITHER = ("clicks", "impressions", "account", "campaign_id")
_UNIT = re.compile(r"(?:[ _]in)?[ _]*[(\[]? ?(?<![^\W_])([A-Za-z]{3}|[A-Z]{0,2}[$€£¥₹]) ?[)\]]?$")


class Name(NamedTuple):
    """`Amount spent (USD)` and `amount_spent` have the same words."""

    words: str
    # The code or sign of a currency at its end.
    unit: str
    # Whether a remark in brackets makes it something else than its words say: `Clicks (all)`.
    has_remark: bool


def means_currency(text: str) -> bool:
    """Albania's and Tonga's codes are words of reports: `Clicks (all)`, `Impr. (Top)`."""
    return len(text) == 3 and text not in ("ALL", "TOP") and is_currency(text)


def name_of(cell: str) -> Name:
    text, unit = unicodedata.normalize("NFKC", cell), ""
    match = _UNIT.search(text)
    if match and match.start() and (not match[1].isalpha() or means_currency(match[1].upper())):
        text, unit = text[: match.start()], match[1].upper()
    words = re.findall(r"[^\W_]+|%", re.sub(r"\([^%]*?\)", " ", text).casefold())
    return Name(" ".join(words), unit, "(" in text)


def find_columns(header: Sequence[str], settings: SpendSource) -> dict[SpendField, list[int]]:
    """For each field that the header has, the columns with its best name."""
    names = [name_of(each) for each in header]
    found: dict[SpendField, list[int]] = {}
    for field, usual in FIELDS.items():
        if given := settings.columns.get(field):
            wanted = given.casefold().split()
            ranks = {
                n: (0, False) for n, cell in enumerate(header) if cell.casefold().split() == wanted
            }
        else:
            ranks = {
                n: (usual.index(name.words), name.has_remark)
                for n, name in enumerate(names)
                if name.words in usual
            }
        if ranks:
            best = min(ranks.values())
            found[field] = [n for n, rank in ranks.items() if rank == best]
    return found


def checked_columns(
    header: Sequence[str], settings: SpendSource, where: str
) -> dict[SpendField, int]:
    found = find_columns(header, settings)
    needed: list[SpendField] = ["date", "cost", "source", "medium", *settings.columns]
    for field in needed:
        is_constant = field in ("source", "medium") and field not in settings.columns
        if field not in found and not (is_constant and getattr(settings, field)):
            fix = f"set `{field}` to the utm_{field} of its ads, or " if is_constant else ""
            raise BadInput(
                f"{where} has no {field} column among: {', '.join(filter(None, header))}."
                f" In its entry of ga4.spend, {fix}name the column under `columns`."
            )
    for field, numbers in found.items():
        if len(numbers) > 1 and field not in _EITHER:
            raise BadInput(
                f"{where} has several {field} columns: {', '.join(header[n] for n in numbers)}."
                " Remove the others, or name one under `columns` in its entry of ga4.spend."
            )
    return {field: numbers[0] for field, numbers in found.items()}


def micros_per_unit(cost_column: str) -> int:
    """Ad platforms' APIs count in millionths."""
    return 1 if "micro" in cost_column.lower() else 1_000_000
