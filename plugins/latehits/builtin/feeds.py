"""Assembles a property's feeds from the settings: spend, ad clicks, rates and user exports."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from latehits.errors import LatehitsError
from latehits.settings import Settings
from latehits.settings.ga4 import Ga4Settings, PropertySettings
from latehits.shards import Source
from latehits.sources.files import GA4_SHARD_FILE, DatedFiles
from latehits.sources.rates import Rates
from latehits.sources.spend.files import SpendFiles
from latehits.sources.spend.tables import GoogleAdsClicks, GoogleAdsSpend, SpendTable
from latehits.sources.tables import NamedTable
from latehits.sources.user_exports import PREFIXES, UserTables
from latehits.warehouses.base import Warehouse


def feed_names(ga4: Ga4Settings) -> list[str]:
    """Those that any property has. dbt enables their models."""
    is_named = {
        "spend": ga4.marts.campaigns and ga4.spend,
        "ad_clicks": ga4.marts.campaigns and any(each.google_ads for each in ga4.spend),
        "rates": ga4.rates,
        "user_exports": ga4.marts.user_exports,
    }
    return [name for name, is_on in is_named.items() if is_on]


def feeds_of(
    settings: Settings,
    of: PropertySettings,
    events: Source,
    location: Mapping[str, str],
    warehouse: Any,
) -> Iterator[tuple[str, Source]]:
    """`location` is that of the property's events."""
    ga4 = settings.ga4
    spend: list[Source] = []
    for each in ga4.spend if ga4.marts.campaigns else ():
        if each.property not in (None, of.id):
            continue
        if each.file:
            spend.append(SpendFiles(each.file, each, ga4.currency))
        elif each.table:
            spend.append(SpendTable(warehouse, each, ga4.currency))
        else:
            spend.append(GoogleAdsSpend(warehouse, each, ga4.currency))
            yield "ad_clicks", GoogleAdsClicks(warehouse, each, ga4.currency)
        yield "spend", spend[-1]
    if ga4.rates:
        days = partial(_days_with_amounts, settings, of, events, spend, warehouse)
        yield "rates", Rates(ga4.rates, ga4.currency, warehouse, days)
    for prefix in PREFIXES if ga4.marts.user_exports and of.format == "ga4" else ():
        if "export" in location:
            pattern = GA4_SHARD_FILE.replace("events_", prefix)
            yield "user_exports", DatedFiles(Path(location["export"]), pattern)
        else:
            project, dataset = location["project"], location["dataset"]
            yield "user_exports", UserTables(warehouse, project, dataset, prefix)


def _days_with_amounts(
    settings: Settings,
    of: PropertySettings,
    events: Source,
    spend: Sequence[Source],
    warehouse: Warehouse,
) -> set[date]:
    """The dates of a property's events and spend, those that have left their source included."""

    def loaded(model: str, column: str) -> list[date]:
        name = f"{settings.bigquery.dataset if settings.bigquery else 'main'}.{model}"
        if not warehouse.columns_of(name):
            return []
        table = NamedTable(warehouse, name, "latehits")
        rows = warehouse.query(
            f"/* Reads all history. One column of a small table. */ select distinct {column}"
            f" from {table.quoted} where property_id = {warehouse.literal(of.id)}"
        )
        return [row[column] for row in rows]

    spread = range(-of.max_days_late, of.max_days_early + 1) if of.stream else [0]
    days = {
        day + timedelta(shift)
        for day in events.shards()
        if 1970 < day.year < 2100
        for shift in spread
    }
    days.update(loaded("int_ga4__daily_counts", "event_date"))
    for each in spend:
        try:
            days.update(each.shards())
        except LatehitsError:  # Its own listing reports that.
            days.update(loaded("stg_spend", "spend_date"))
    return days
