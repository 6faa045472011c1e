"""Finds where a metric has really moved, after Adtributor (Bhagwan et al., 2014).

A segment must be surprising, and account for a fair part of the day. Only the best dimension is
told, since the others mostly show the same visits again.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, timedelta
from math import sqrt
from statistics import median

from latehits.explain.finding import Finding
from latehits.warehouses.base import Row

HISTORY_DAYS, FEWEST_DAYS = 28, 7
_STANDARD_ERRORS = 4
_LEAST_PART_OF_DAY, _LEAST_CHANGE = 0.05, 0.2
# Makes a median absolute deviation comparable with a standard deviation.
_MAD_TO_SD = 1.48
_MOST_SEGMENTS = 3
_WEEK = timedelta(7)


def changes_on(day: date, metric: str, rows: Iterable[Row], column: str) -> list[Finding]:
    """`rows` are one property's: by day and segment, the sums of `column` and of its squares."""
    series: dict[tuple[str, str], dict[date, float]] = defaultdict(lambda: defaultdict(float))
    squares, owner, lumps = 0.0, "", {}
    for row in (row for row in rows if 0 <= (day - row["day"]).days <= HISTORY_DAYS):
        series[row["dimension"], row["segment"]][row["day"]] = float(row[column] or 0)
        if row["day"] == day and row[column]:
            lumps[row["dimension"], row["segment"]] = float(row[f"{column}_squared"] / row[column])
        if row["dimension"] == "all" and row["day"] < day:
            squares, owner = squares + float(row[f"{column}_squared"] or 0), row["property_id"]
    totals = series.pop(("all", ""), {})
    before = {each: total for each, total in totals.items() if each < day and total > 0}
    if len(before) < FEWEST_DAYS:
        return []
    weekdays = [total for each, total in before.items() if each.weekday() == day.weekday()]
    total, usual = totals.get(day, 0), median(weekdays or before.values())
    # How much comes at once, as an order's value does. Chance moves a sum by such lumps.
    lump = squares / sum(before.values())

    def finding(observed: float, expected: float, variance: float, where: str, why: str) -> Finding:
        change = f" ({observed / expected - 1:+.0%})" if expected >= 1 else ""
        return Finding(
            kind="change",
            property_id=owner,
            text=f"{where}: {metric} {observed:,.0f}{change}, against {expected:,.0f} {why}.",
            metrics=[metric],
            observed=round(observed, 2),
            expected=round(expected, 1),
            score=round(abs(observed - expected) / sqrt(variance + lump * lump), 1),
        )

    found, moved = [], []
    for (dimension, segment), own in series.items():
        share = median(own[each] / whole for each, whole in before.items())
        if not 0 <= share <= 0.9:
            continue
        # Against the rest of the same day, so that a quiet holiday moves no segment.
        odds, rest = share / (1 - share), total - own[day]
        spread = median(abs(own[each] / whole - share) for each, whole in before.items())
        expected, sd = rest * odds, _MAD_TO_SD * spread * rest / (1 - share) ** 2
        excess = own[day] - expected
        is_large = abs(excess) >= max(_LEAST_PART_OF_DAY * usual, _LEAST_CHANGE * expected)
        # Otherwise it is the rest that has moved.
        if rest > 0 and is_large and excess * (own[day] - share * usual) > 0:
            where = f"{dimension.replace('_', ' ').capitalize()} {segment}"
            # One very busy visitor is no trend.
            one = max(lump, lumps.get((dimension, segment), 0))
            variance = lump * expected * (1 + odds) + sd * sd + one * max(excess, 0) / 2
            each = finding(own[day], expected, variance, where, "expected from the rest of the day")
            found.append((excess, replace(each, dimension=dimension, segment=segment)))
    found.sort(key=lambda pair: -pair[1].score)
    for excess, each in found:
        is_like_first = each.dimension == found[0][1].dimension and excess * found[0][0] > 0
        if is_like_first and each.score >= _STANDARD_ERRORS:
            moved.append((excess, each))
    del moved[_MOST_SEGMENTS:]

    left = total - usual - sum(excess for excess, _ in moved)
    told = [each for _, each in moved]
    swings = [abs(n - before[d - _WEEK]) for d, n in before.items() if d - _WEEK in before]
    noise = max(_LEAST_CHANGE * usual, 3 * sqrt(lump * usual), 2 * median(swings or [0]))
    if min(abs(left), abs(total - usual)) > noise:
        where = "Much of that is spread evenly" if moved else "No one segment accounts for it"
        why = f"on a usual {day:%A}. {where}"
        told.append(finding(total, usual, (noise / 2) ** 2, "In all", why))
    return told
