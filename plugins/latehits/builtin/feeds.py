"""Assembles a property's feeds from the settings: ad spend, ad clicks and GA4's user exports."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from latehits.settings.ga4 import Ga4Settings, PropertySettings
from latehits.shards import Source
from latehits.sources.files import GA4_SHARD_FILE, DatedFiles
from latehits.sources.spend.files import SpendFiles
from latehits.sources.spend.tables import GoogleAdsClicks, GoogleAdsSpend, SpendTable
from latehits.sources.user_exports import PREFIXES, UserTables


def feed_names(ga4: Ga4Settings) -> list[str]:
    """Those that any property has. dbt enables their models."""
    is_named = {
        "spend": ga4.marts.campaigns and ga4.spend,
        "ad_clicks": ga4.marts.campaigns and any(each.google_ads for each in ga4.spend),
        "user_exports": ga4.marts.user_exports,
    }
    return [name for name, is_on in is_named.items() if is_on]


def feeds_of(
    ga4: Ga4Settings, of: PropertySettings, location: Mapping[str, str], warehouse: Any
) -> Iterator[tuple[str, Source]]:
    """`location` is that of the property's events."""
    for each in ga4.spend if ga4.marts.campaigns else ():
        if each.property not in (None, of.id):
            continue
        if each.file:
            yield "spend", SpendFiles(each.file, each, ga4.currency)
        elif each.table:
            yield "spend", SpendTable(warehouse, each, ga4.currency)
        else:
            yield "spend", GoogleAdsSpend(warehouse, each, ga4.currency)
            yield "ad_clicks", GoogleAdsClicks(warehouse, each, ga4.currency)
    for prefix in PREFIXES if ga4.marts.user_exports and of.format == "ga4" else ():
        if "export" in location:
            pattern = GA4_SHARD_FILE.replace("events_", prefix)
            yield "user_exports", DatedFiles(Path(location["export"]), pattern)
        else:
            project, dataset = location["project"], location["dataset"]
            yield "user_exports", UserTables(warehouse, project, dataset, prefix)
