"""Sessions, conversions and revenue by channel, before and after."""

from collections.abc import Sequence

from latehits.dates import in_words
from latehits.run.building import Building
from latehits.run.preview.findings import Section
from latehits.run.preview.sides import compared

_MEASURES = {"sessions": ",.0f", "conversions": ",.0f", "revenue": ",.2f"}


def by_channel(building: Building) -> Section:
    """Over every date that would be written, which reach takes past the days asked for."""
    sides = compared(building).get("fct_channel_daily")
    if sides is None or not (dates := building.plan.writes(sides.model)):
        return Section()
    currency = getattr(building.pipeline.settings, "currency", "USD")
    column = "revenue_usd" if currency == "USD" else "revenue_base"
    selects = []
    for is_draft, columns in sides.columns.items():
        revenue = column if column in columns else "null"  # An older table has only USD.
        sums = (
            f"sum(sessions) as sessions, sum(conversions) as conversions, sum({revenue}) as revenue"
        )
        select = sides.select(is_draft, [f"{is_draft} as is_draft", "channel", sums])
        selects.append(f"{select} group by channel")
    found = building.warehouse.query(" union all ".join(selects))

    def row(label: str, channels: Sequence[str]) -> list[str]:
        cells, own = [label], [each for each in found if each["channel"] in channels]
        for name, style in _MEASURES.items():
            before, after = (
                _total([each[name] for each in own if each["is_draft"] == side], style)
                for side in (False, True)
            )
            cells.append(before if before == after else f"{before} -> {after}")
        return cells

    channels = sorted({each["channel"] for each in found})
    header = ["Channel", "sessions", "conversions", f"revenue_{currency.lower()}"]
    return Section(
        f"By channel, before -> after, on {in_words(building.plan.state.with_data(dates))}:",
        table=[header, *(row(each, [each]) for each in channels), row("All channels", channels)],
    )


def _total(values: Sequence[float | None], style: str) -> str:
    total = sum(each or 0 for each in values)
    return "unknown" if None in values and not total else format(total, style)
