"""The page's charts, as the JSON that plotly.js draws."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from latehits.dates import DateRange
from latehits.report.lateness import LateChange
from latehits.settings.ga4 import Thresholds
from latehits.warehouses.base import Row

Chart = dict[str, Any]

_BLUE, _PALE_BLUE, _RED, _GREY = "#2f6fb3", "#dbe9f7", "#d64541", "#b0b7bf"
# Later is darker. The last colour takes all that is later still.
_LATE_COLOURS = ("#fdd49e", "#fdae6b", "#f1803c", "#d94801", "#a63603", "#7f2704", "#3d1302")
_MILLISECONDS_A_DAY = 86_400_000
_MOST_DATE_TICKS, _MOST_ON_A_PHONE = 12, 4


def events(
    counted: Mapping[date, int],
    usual: Mapping[date, float],
    period: DateRange,
    thresholds: Thresholds,
) -> Chart:
    """`counted` holds the complete days. The band is drawn where the volume tests apply it."""
    band = {
        day: (expected * thresholds.band_low, expected * thresholds.band_high)
        for day, expected in usual.items()
        if expected >= thresholds.min_events
    }
    outside = {
        day: count
        for day, count in counted.items()
        if day in band and not band[day][0] <= count <= band[day][1]
    }
    return _chart(
        [
            {
                "type": "bar",
                "name": "Expected band",
                **_points({day: high - low for day, (low, high) in band.items()}),
                "base": [low for low, _ in band.values()],
                "customdata": list(band.values()),
                "width": _MILLISECONDS_A_DAY,
                "marker": {"color": _PALE_BLUE, "line": {"width": 0}},
                "hovertemplate": "%{customdata[0]:,.0f} to %{customdata[1]:,.0f}",
            },
            {
                "name": "Events",
                **_points({day: counted.get(day) for day in period}),
                "mode": "lines+markers",
                "marker": {"color": _BLUE, "size": 5},
            },
            {
                "name": "Outside the band",
                **_points(outside),
                "mode": "markers",
                "marker": {"color": _RED, "size": 11, "symbol": "x"},
            },
        ],
        **_by_day(period, "Events"),
    )


def records(rows: Sequence[Row], period: DateRange) -> Chart:
    kinds = [
        ("Kept", "kept", _BLUE),
        ("Duplicates", "duplicates", _GREY),
        ("Set aside", "aside", _RED),
    ]
    return _chart(
        [
            _bars(name, {r["inserted_date"]: r[column] for r in rows}, colour)
            for name, column, colour in kinds
        ],
        **_by_day(period, "Rows"),
    )


def late_data(changes: Sequence[LateChange]) -> Chart:
    latest = len(_LATE_COLOURS)
    shares: dict[int, dict[date, float]] = {}
    for change in changes:
        days = shares.setdefault(min(change.days_late, latest), {})
        days[change.day] = days.get(change.day, 0) + change.share
    names = {1: "1 day late", latest: f"{latest} or more days late"}
    layout = _by_day(DateRange.spanning(each.day for each in changes), "Share of the day's rows")
    layout["yaxis"] |= {"tickformat": ".1~%"}
    return _chart(
        [
            _bars(names.get(late, f"{late} days late"), days, _LATE_COLOURS[late - 1])
            for late, days in sorted(shares.items())
        ],
        **layout,
    )


def _bars(name: str, values: Mapping[date, float], colour: str) -> Chart:
    look = {"marker": {"color": colour}, "width": 0.8 * _MILLISECONDS_A_DAY}
    return {"type": "bar", "name": name, **_points(values), **look}


def _points(values: Mapping[date, float | None]) -> Chart:
    return {"x": [str(day) for day in values], "y": list(values.values())}


def _by_day(period: DateRange, measure: str) -> Chart:
    def from_the_newest(most: int) -> list[str]:
        return [str(day) for day in period][:: -len(period) // most]

    ticks = {"tickvals": from_the_newest(_MOST_DATE_TICKS), "tickformat": "%b %-d"}
    return {
        "narrow": {"xaxis.tickvals": from_the_newest(_MOST_ON_A_PHONE), "yaxis.title.text": ""},
        "height": 260,
        "barmode": "relative",
        "hovermode": "x unified",
        "showlegend": True,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "xaxis": {"type": "date", "hoverformat": "%a %Y-%m-%d", "showgrid": False, **ticks},
        "yaxis": {
            "title": {"text": measure, "standoff": 12},
            "rangemode": "tozero",
            "tickformat": ",~r",
        },
    }


def _chart(traces: Sequence[Chart], narrow: Chart, **layout: Any) -> Chart:
    """`narrow` is what changes on a phone."""
    shared = {
        # With nothing to zoom or drag, a swipe scrolls the page.
        "dragmode": False,
        "font": {"family": "system-ui, sans-serif", "color": "#1c2530"},
        "margin": {"l": 8, "r": 24, "t": 28, "b": 8},
        "template": {
            "layout": {
                "xaxis": {"automargin": True, "fixedrange": True},
                "yaxis": {"automargin": True, "fixedrange": True, "ticklabelstandoff": 6},
            }
        },
    }
    smaller = {"font.size": 10, "margin.l": 0, "margin.r": 16}
    return {"data": traces, "layout": shared | layout, "narrow": smaller | narrow}
