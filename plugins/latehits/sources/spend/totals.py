"""Tells a report's total rows from its spend. A total says less than the rows that it adds up."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from latehits.csv_files import Csv, Row
from latehits.settings.spend import SpendField
from latehits.sources.cells import is_blank
from latehits.sources.spend.names import TOTALS

_TOTAL = "|".join(TOTALS)
# `Total: Account` and `Total (5 rows)`, but not `Total recall`.
_SAYS_TOTAL = re.compile(rf"({_TOTAL})\s*(?:$|[:\uff1a(])", re.IGNORECASE)
_LABEL = re.compile(r"([^:\uff1a]+)[:\uff1a]")
_CENT = 10_000


@dataclass(frozen=True)
class Line:
    row: Row
    # Both are None where it has no date.
    first: date | None
    last: date | None
    # Its source, campaign and so on, for the columns that the file has.
    names: dict[SpendField, str]
    # Cost in millionths, clicks and impressions
    measures: tuple[int | None, ...]

    @property
    def cost(self) -> int:
        return self.measures[0] or 0

    @property
    def is_one_day(self) -> bool:
        return self.first is not None and self.first == self.last

    @cached_property
    def word_for_total(self) -> str:
        return next((m[1].casefold() for m in map(_SAYS_TOTAL.match, self.row.cells) if m), "")

    @cached_property
    def specific(self) -> dict[SpendField, str]:
        return {f: name for f, name in self.names.items() if name and not _SAYS_TOTAL.match(name)}

    @property
    def is_unnamed(self) -> bool:
        if "campaign" in self.names:
            return "campaign" not in self.specific
        return len(self.specific) < len(self.names)

    @property
    def label(self) -> str:
        """The word before a colon, which all the totals of a file share."""
        match = _LABEL.match(self.names.get("campaign", ""))
        return self.word_for_total or (match[1].casefold() if match else "")


def without_totals(table: Csv, lines: Sequence[Line]) -> list[Line]:
    """What is left may still lack a single day, which is for the caller to refuse."""
    hollow = set(_hollow(lines))
    doubtful, spend = [], _Spend()
    for each in lines:
        if each.is_unnamed or each.word_for_total or not each.is_one_day or each.row.line in hollow:
            doubtful.append(each)
        else:
            spend.add(each)
    labels = {
        each.label
        for each in doubtful
        if each.label and _adds_up(each, spend.within(each, each.row.line in hollow))
    }
    for each in sorted(doubtful, key=lambda each: each.cost):
        is_hollow = each.row.line in hollow
        parts = spend.within(each, is_hollow)
        # A filtered report's total also holds the rows that it does not show.
        is_as_large = bool(parts) and each.cost > 0.9 * sum(part.cost for part in parts)
        is_labelled = each.label in labels and (is_hollow or each.is_unnamed)
        if is_labelled or _adds_up(each, parts):
            continue
        if not each.is_one_day:
            if each.word_for_total or (is_as_large and each.is_unnamed):
                continue
            return [each]
        if is_as_large and each.is_unnamed:
            raise table.fault(
                each.row,
                "it looks like a total, but is not the sum of its day's rows. Delete it if it is"
                " one, or else give it the name of a campaign.",
            )
        spend.add(each)
    return list(spend)


class _Spend:
    def __init__(self) -> None:
        self._by_day: dict[date | None, list[Line]] = defaultdict(list)

    def __iter__(self) -> Iterator[Line]:
        return (each for lines in self._by_day.values() for each in lines)

    def add(self, line: Line) -> None:
        self._by_day[line.first].append(line)

    def within(self, total: Line, has_no_campaign: bool) -> list[Line]:
        """The lines that it would add up: those that say all that it says, and more."""
        said = {f: n for f, n in total.specific.items() if f != "campaign" or not has_no_campaign}
        if total.is_one_day:
            lines = [
                each
                for each in self._by_day[total.first]
                if len(each.specific) > len(said)
                or (total.word_for_total and not each.word_for_total)
            ]
        else:
            first, last = total.first or date.min, total.last or date.max
            lines = [each for each in self if each.first and first <= each.first <= last]
        return [each for each in lines if said.items() <= each.specific.items()]


def _adds_up(total: Line, parts: Sequence[Line]) -> bool:
    # A campaign can cost what one other does.
    is_named = "campaign" in total.specific and not total.label
    if len(parts) < (2 if is_named else 1):
        return False
    cost, *counts = (
        sum(each or 0 for each in column)
        for column in zip(*(p.measures for p in parts), strict=True)
    )
    if is_named and counts != [each or 0 for each in total.measures[1:]]:
        return False
    return abs(total.cost - cost) <= max(_CENT * len(parts) / 2, abs(cost) / 10_000)


def _hollow(lines: Sequence[Line]) -> Iterator[int]:
    """Lines whose campaign may be a word for total that is not listed: it stands at an end of the
    file or before a colon, and the line leaves out a text that all ordinary lines have."""
    named = [each for each in lines if "campaign" in each.specific and each.is_one_day]
    for line in named:
        if line.label or line is lines[0] or line is lines[-1]:
            for position in (n for n, cell in enumerate(line.row.cells) if is_blank(cell)):
                others = (e.row.cell(position) for e in named if e is not line and not e.label)
                if (first := next(others, "")) and all(map(_is_text, (first, *others))):
                    yield line.row.line
                    break


def _is_text(cell: str) -> bool:
    return not is_blank(cell) and any(map(str.isalpha, cell))
