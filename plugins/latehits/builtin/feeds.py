"""Assembles a property's feeds from the settings: spend, ad clicks, rates and user exports."""

from collections.abc import Collection, Mapping
from itertools import count
from pathlib import Path
from typing import Any

from latehits.settings.ga4 import Ga4Settings, PropertySettings
from latehits.settings.spend import SpendSource
from latehits.shards import Source
from latehits.sources.rates import Rates
from latehits.sources.spend.files import SpendFiles
from latehits.sources.spend.tables import GoogleAdsClicks, GoogleAdsSpend, SpendTable
from latehits.sources.user_exports import KINDS, UserFiles, UserTables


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
    ga4: Ga4Settings, of: PropertySettings, location: Mapping[str, str], warehouse: Any
) -> dict[str, Source]:
    """By the id that the ledger and staging store. `location` is that of the property's events."""
    feeds: dict[str, Source] = {}
    for each in ga4.spend if ga4.marts.campaigns else ():
        if each.property not in (None, of.id):
            continue
        name = _name_of(each, [feed.partition("/")[2] for feed in feeds])
        kind = GoogleAdsSpend if each.google_ads else SpendTable
        feeds[f"spend/{name}"] = (
            SpendFiles(each.file, each, ga4.currency)
            if each.file
            else kind(warehouse, each, ga4.currency)
        )
        if each.google_ads:
            feeds[f"ad_clicks/{name}"] = GoogleAdsClicks(warehouse, each, ga4.currency)
    if ga4.rates:  # After spend, whose days need rates too.
        reach = (of.max_days_late, of.max_days_early) if of.stream else (0, 0)
        feeds["rates"] = Rates(ga4.rates, ga4.currency, warehouse, *reach)
    for users in KINDS if ga4.marts.user_exports and of.format == "ga4" else ():
        feeds[f"user_exports/{users}"] = (
            UserFiles.named(Path(location["export"]), users)
            if "export" in location
            else UserTables(warehouse, location["project"], location["dataset"], users)
        )
    return feeds


def _name_of(spend: SpendSource, taken: Collection[str]) -> str:
    """It outlasts a move to another folder or dataset, and the entries that are added after it."""
    if spend.google_ads:
        name = spend.google_ads.customer_id
    else:
        name = spend.file.name if spend.file else str(spend.table).rpartition(".")[2]
    names = (f"{name} ({number})" if number > 1 else name for number in count(1))
    return next(each for each in names if each not in taken)
