"""Tells a report's total rows from its spend. A total says less than the rows that it adds up."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from latehits.csv_files import Csv, Row
from latehits.settings.spend import SpendField
from latehits.sources.cells import is_text
from latehits.sources.spend.names import ALL, TOTALS

_TOTAL = "|".join(TOTALS)
# `Total: Account` and `Total of 5 rows`, but not `Total recall`.
_SAYS_TOTAL = re.compile(rf"({_TOTAL})\s*(?:$|[:\uff1a(]|of \d+ \w+$)", re.IGNORECASE)
_LABEL = re.compile(r"([^:\uff1a]+)[:\uff1a]")
_CENT = 10_000
# Stands for a line's dates among the positions of its texts.
_DATES = -1


@dataclass(frozen=True)
class Line:
    row: Row
    # Both are None where it has no date.
    first: date | None
    last: date | None
    # Its source, campaign and so on, for the columns that the file has.
    names: dict[SpendField, str]
    # By position, its cells in the columns that hold text: the ad group, the device and so on.
    texts: dict[int, str]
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
    lines = _without_subtotals(lines)
    hollow = {*_hollow(lines), *_always_the_sum(lines)}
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
        if is_labelled or _adds_up(each, parts) or (each.is_unnamed and not any(each.measures)):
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


def _without_subtotals(lines: Sequence[Line]) -> list[Line]:
    """As in a pivot table, they say `All` or nothing where the lines that they add up differ."""
    shapes: dict[frozenset[int], list[tuple[Line, dict[int, object]]]] = defaultdict(list)
    for line in lines:
        said: dict[int, object] = {n: t for n, t in line.texts.items() if t.casefold() not in ALL}
        said |= {_DATES: (line.first, line.last)} if line.first else {}
        shapes[frozenset(said)].append((line, said))
    subtotals = set()
    for shape in sorted(shapes, key=len, reverse=True):
        key, parts = sorted(shape), defaultdict(list)
        for line, said in (each for finer in shapes if shape < finer for each in shapes[finer]):
            if line.row.line not in subtotals:
                parts[tuple(said[n] for n in key)].append(line)
        for line, said in shapes[shape] if parts else ():
            own = parts[tuple(said[n] for n in key)]
            # One that only lacks its date may be a row that was copied and not finished.
            is_told = len(own) > 1 or line.first or any(c.casefold() in ALL for c in line.row.cells)
            if own and is_told and _is_sum(line, own, with_counts=True):
                subtotals.add(line.row.line)
    return [each for each in lines if each.row.line not in subtotals]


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
    return len(parts) > is_named and _is_sum(total, parts, with_counts=is_named)


def _is_sum(total: Line, parts: Sequence[Line], *, with_counts: bool) -> bool:
    cost, *counts = (
        sum(each or 0 for each in column)
        for column in zip(*(p.measures for p in parts), strict=True)
    )
    if with_counts and counts != [each or 0 for each in total.measures[1:]]:
        return False
    return bool(abs(total.cost - cost) <= max(_CENT * len(parts) / 2, abs(cost) / 10_000))


def _always_the_sum(lines: Sequence[Line]) -> Iterator[int]:
    """Lines such as `Word: Account` that are, on each of their days, the sum of several others."""
    plain: dict[date | None, list[Line]] = defaultdict(list)
    labelled: dict[str, list[Line]] = defaultdict(list)
    for each in (each for each in lines if "campaign" in each.specific and each.is_one_day):
        (labelled[each.names["campaign"]] if each.label else plain[each.first]).append(each)
    for own in labelled.values():
        if all(
            len(parts := plain[e.first]) > 1 and _is_sum(e, parts, with_counts=True) for e in own
        ):
            yield from (each.row.line for each in own)


def _hollow(lines: Sequence[Line]) -> Iterator[int]:
    """Lines whose campaign may be a word for total that is not listed: it stands at an end of the
    file or before a colon, and the line leaves out its date or a text that ordinary lines have."""
    yield from (each.row.line for each in (*lines[:1], *lines[-1:]) if not each.first)
    named = [each for each in lines if "campaign" in each.specific and each.is_one_day]
    ordinary = [each for each in named if not each.label]
    filled = Counter(n for each in ordinary for n, cell in each.texts.items() if is_text(cell))
    for line in (each for each in named if each.label or each is lines[0] or each is lines[-1]):
        others = len(ordinary) - (not line.label)
        if any(times == others for position, times in filled.items() if position not in line.texts):
            yield line.row.line
