"""Figures and dates as the overview writes them."""

from collections.abc import Iterable
from datetime import date

from babel.numbers import get_currency_symbol

from latehits.dates import DateRange, ranges_of

_MONEY = ("revenue", "campaign_revenue", "item_revenue", "refunds", "cost", "order_value")
_MOST_RANGES = 5
MINUS, NOTHING = "\N{MINUS SIGN}", "\N{EN DASH}"


def figure(value: float | None, name: str, currency: str) -> str:
    if value is None:
        return NOTHING
    if name.endswith("_rate"):
        return f"{value:.{2 if 0 < value < 0.1 else 1}%}"
    if name == "roas":
        return f"{value:,.2f}\N{MULTIPLICATION SIGN}"
    symbol = get_currency_symbol(currency, "en") if name in _MONEY else ""
    symbol += "\N{NO-BREAK SPACE}" * symbol[-1:].isalpha()
    return f"{MINUS * (value < 0)}{symbol}{abs(value):,.{2 if name == 'order_value' else 0}f}"


def difference(value: float, name: str, currency: str) -> str:
    return "+" * (value > 0) + figure(value, name, currency)


def growth(now: float | None, before: float | None) -> str:
    """Empty where there is nothing to compare."""
    if now is None or not before:
        return ""
    share = (now - before) / abs(before)
    size = f"{abs(share):,.{1 if abs(share) < 0.1 else 0}%}"
    return "0%" if size == "0.0%" else ("+" if share > 0 else MINUS) + size


def span(days: DateRange, *, with_year: bool = False) -> str:
    first, last = days.start, days.end
    end = f"{last.day} {last:%b}" + f" {last.year}" * (with_year or first.year != last.year)
    if first == last:
        return end
    if first.year != last.year:
        return f"{first.day} {first:%b %Y} to {end}"
    return (
        f"{first.day}{NOTHING}{end}"
        if first.month == last.month
        else f"{first.day} {first:%b} to {end}"
    )


def spans(days: Iterable[date]) -> str:
    ranges = ranges_of(days)
    if len(ranges) <= _MOST_RANGES:
        return ", ".join(map(span, ranges))
    return f"{sum(map(len, ranges))} days within {span(DateRange(ranges[0].start, ranges[-1].end))}"
