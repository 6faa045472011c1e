"""Assembles the properties whose events come as one stream, by arrival day: all but GA4's."""

import re
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from latehits.errors import BadInput
from latehits.settings import Settings
from latehits.settings.formats import StreamSettings
from latehits.settings.ga4 import Ga4Settings, PropertySettings
from latehits.shards import Source
from latehits.sources.bigquery import EventTable
from latehits.sources.event_files import EventFiles
from latehits.timeline import Property

# Listed names that are also in the user agent of people who browse inside an app, or on a device.
_ALSO_PEOPLE = (
    r"(?:MetaIAB Facebook|WhatsApp|Viber|Tumblr|Notion|Bluesky|Mastodon|Goodreads|PayPal|Podimo"
    r"|upday|Hatena|Feedly|Daum|Sogou|coccoc|mail\\.ru|Valve\\/Steam|Sonic|Odin;|Fluid|Trae|Asana"
    r"|Nitro-|Magellan)(?:\\/)?$"
)


def format_vars(ga4: Ga4Settings) -> dict[str, Any]:
    """A key is left out where nothing needs it, so that it shapes no model's definition."""
    values: dict[str, Any] = {}
    for each in ga4.properties:
        if each.stream:
            limits = each.model_dump(include={"timezone", "max_days_late", "max_days_early"})
            values.setdefault("arrivals", {})[each.id] = limits | each.session_rule
            values.setdefault(each.format, {})[each.id] = each.stream.model_dump(mode="json")
        elif each.session_rule["sessions_by"] != "id":
            values.setdefault("ga4_gaps", {})[each.id] = each.session_rule
    if "arrivals" in values:
        values["formats"] = sorted({each.format for each in ga4.properties})
        values["crawlers"] = _crawlers()
    return values


def _crawlers() -> str:
    """A pattern for the user agents in the list of the package crawler-user-agents."""
    from crawleruseragents import CRAWLER_USER_AGENTS_DATA

    return "|".join(
        each["pattern"]
        for each in CRAWLER_USER_AGENTS_DATA
        # Servers and apps send real orders through such libraries.
        if each.get("tags") != ["http-library"] and not re.match(_ALSO_PEOPLE, each["pattern"])
    )


def table_location(table: str | None) -> dict[str, str]:
    return dict(zip(("project", "dataset", "table"), (table or "..").rsplit(".", 2), strict=True))


def stream_location(
    settings: Settings, of: PropertySettings, own: StreamSettings
) -> dict[str, Any]:
    if settings.bigquery:
        return table_location(of.table) | {"format": of.format}
    return {
        "format": of.format,
        "export": str(of.export or settings.ga4.export or ""),
        "arrival_columns": list(own.layout.arrival_columns),
        "headerless_fields": list(own.layout.headerless_fields),
    }


def stream_property(
    settings: Settings, of: PropertySettings, own: StreamSettings, warehouse: Any
) -> Property:
    """Its days are arrival days, in UTC. Its own zone dates the events."""
    source: Source
    location = stream_location(settings, of, own)
    if settings.bigquery and of.table:
        source = EventTable(warehouse, of.table, layout=own.layout)
    elif location.get("export"):
        source = EventFiles(Path(location["export"]), own.layout)
    else:
        fix = "Set its `table`" if settings.bigquery else "Pass --export, or set its `export`"
        raise BadInput(f"The property {of.id} has no source. {fix}.")
    offsets = (ZoneInfo(of.timezone).utcoffset(datetime(2024, month, 1)) for month in (1, 7))
    is_behind_utc = any(each and each < timedelta() for each in offsets)
    return Property(
        source,
        of.id,
        start_date=of.start_date,
        end_date=of.end_date,
        lookback_days=of.lookback_days,
        format=of.format,
        spills_over=is_behind_utc,
    )
