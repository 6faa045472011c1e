"""How the drafts differ from the published rows that they would replace."""

from collections.abc import Sequence

from latehits.dates import in_words
from latehits.plan.graph import Model, Place
from latehits.run.building import Building
from latehits.text_table import aligned
from latehits.warehouses.base import on_dates

_CHANNELS = "fct_channel_daily"
_MEASURES = {"sessions": ",.0f", "conversions": ",.0f", "revenue": ",.2f"}


def table_lines(building: Building) -> list[str]:
    rows = [
        [model.name, *_row_changes(building, model)]
        for model in _compared(building)
        if not model.name.startswith("ops_")
    ]
    return aligned([["Table", "added", "removed", "changed"], *rows]) if rows else []


def channel_lines(building: Building) -> list[str]:
    """Over every date that would be written, which reach takes past the days asked for."""
    model = next((each for each in _compared(building) if each.name == _CHANNELS), None)
    if model is None or not (dates := building.plan.writes(model)):
        return []
    currency = getattr(building.pipeline.settings, "currency", "USD")
    column = "revenue_usd" if currency == "USD" else "revenue_base"
    sides = [
        f"select {is_draft} as is_draft, channel, sum(sessions) as sessions,"
        f" sum(conversions) as conversions, sum({revenue}) as revenue"
        f" from {building.warehouse.quoted(place)}"
        f" where {_written(building, model)} group by channel"
        for is_draft, place in _sides(building, model).items()
        # An older table has only USD.
        for revenue in [column if column in building.warehouse.columns(place) else "null"]
    ]
    found = building.warehouse.query(" union all ".join(sides))

    def line(label: str, channels: Sequence[str]) -> list[str]:
        cells = [label]
        for name, style in _MEASURES.items():
            before, after = (
                _total(
                    [r[name] for r in found if r["channel"] in channels and r["is_draft"] == s],
                    style,
                )
                for s in (False, True)
            )
            cells.append(before if before == after else f"{before} -> {after}")
        return cells

    channels = sorted({each["channel"] for each in found})
    rows = [*(line(each, [each]) for each in channels), line("All channels", channels)]
    title = f"By channel, before -> after, on {in_words(building.plan.state.with_data(dates))}:"
    header = ["Channel", "sessions", "conversions", f"revenue_{currency.lower()}"]
    return [title, *aligned([header, *rows])]


def _total(values: Sequence[float | None], style: str) -> str:
    total = sum(each or 0 for each in values)
    return "unknown" if None in values and not total else format(total, style)


def _compared(building: Building) -> list[Model]:
    """The tables that were drafted, even if a test of theirs then failed."""
    results = building.outcome.results
    return [
        model
        for model in building.drafts.models
        if model.shape != "view" and model.name in results
        if results[model.name].status == "success"
    ]


def _sides(building: Building, model: Model) -> dict[bool, Place]:
    """By whether it is the draft."""
    published = {False: model.place} if building.plan.state.has_table(model) else {}
    return published | {True: building.drafts.tables[model.name]}


def _written(building: Building, model: Model) -> str:
    dates = building.plan.writes(model)
    return "true" if dates is None else on_dates(str(model.date_column), dates)


def _row_changes(building: Building, model: Model) -> list[str]:
    """With no key to pair rows by, one that changes counts as removed and as added."""
    warehouse, sides = building.warehouse, _sides(building, model)
    columns = {is_draft: warehouse.columns(place) for is_draft, place in sides.items()}
    names = sorted({name for own in columns.values() for name in own})
    key = model.key if all(model.key in own for own in columns.values()) else None
    selects = []
    for is_draft, place in sides.items():
        content = warehouse.row_hash([n if n in columns[is_draft] else None for n in names])
        identity = warehouse.row_hash([key]) if key else content
        selects.append(
            f"select {identity} as row_key, {content} as content, {is_draft} as is_draft"
            f" from {warehouse.quoted(place)} as compared where {_written(building, model)}"
        )
    [counts] = warehouse.query(
        "select sum(greatest(drafted - stored, 0)) as added,"
        " sum(greatest(stored - drafted, 0)) as removed,"
        " sum(if(drafted > 0 and stored > 0 and differs, 1, 0)) as changed"
        " from (select sum(if(is_draft, 1, 0)) as drafted, sum(if(is_draft, 0, 1)) as stored,"
        f" min(content) != max(content) as differs from ({' union all '.join(selects)}) as sides"
        " group by row_key) as pairs"
    )
    added, removed, changed = (f"{each or 0:,}" for each in counts.values())
    return [added, removed, changed if key else "-"]
