"""Finds the columns of spend by the names that ad platforms give them."""

import re
from collections.abc import Sequence

from latehits.errors import BadInput
from latehits.settings.spend import SpendField, SpendSource

# For each field, the better name first.
_NAMES: dict[SpendField, tuple[str, ...]] = {
    "date": (
        "date", "day", "spend date", "by day", "time period", "timeperiod", "gregorian date",
        "reporting starts", "start date", "date start",
    ),
    "source": ("source", "utm source", "campaign source"),
    "medium": ("medium", "utm medium", "campaign medium"),
    "campaign": ("utm campaign", "campaign", "campaign name", "campaignname"),
    "cost": ("cost", "spend", "amount spent", "total spent", "total cost", "daily cost", "ad cost"),
    "currency": ("currency", "currency code", "currencycode", "account currency"),
    "clicks": ("link clicks", "clicks", "daily clicks", "ad clicks"),
    "impressions": ("impressions", "impr", "daily impressions", "ad impressions"),
}  # fmt: skip


def plain(name: str) -> str:
    """`Amount spent (USD)` and `amount_spent` are one name."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"\(.*?\)", " ", name).casefold()))


def find_columns(header: Sequence[str], settings: SpendSource) -> dict[SpendField, list[int]]:
    """For each field that the header has, the columns with its best name."""
    found: dict[SpendField, list[int]] = {}
    plain_names = [plain(each) for each in header]
    for field, usual in _NAMES.items():
        if given := settings.columns.get(field):
            matches = [[n for n, name in enumerate(header) if name.casefold() == given.casefold()]]
        else:
            matches = [[n for n, name in enumerate(plain_names) if name == each] for each in usual]
        if best := next(filter(None, matches), None):
            found[field] = best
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
        if len(numbers) > 1:
            raise BadInput(
                f"{where} has several {field} columns: {', '.join(header[n] for n in numbers)}."
                " Remove the others, or name one under `columns` in its entry of ga4.spend."
            )
    return {field: numbers[0] for field, numbers in found.items()}
