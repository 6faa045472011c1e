"""What recent days suggest for the settings: advice, and a first tracking plan."""

import json
from collections.abc import Iterator, Sequence
from datetime import date
from difflib import get_close_matches
from typing import Any

from latehits.explain.breaks import grouped
from latehits.explain.tables import IS_UNFLAGGED, Tables
from latehits.plan.state import State
from latehits.settings.ga4 import CustomColumn, Ga4Settings
from latehits.warehouses.base import Row, on_dates

_RECENT_DAYS = 8
_FEWEST_ITEMS = 10
# A plan requires a param, or its type, that this share of the events had.
_NEARLY_ALL = 0.99


def recent_days(state: State) -> list[date]:
    return sorted({day for each in state.events for day in each.loads})[-_RECENT_DAYS:]


def advice_from(tables: Tables, ga4: Ga4Settings, days: Sequence[date]) -> Iterator[str]:
    yield from _own_referrals(tables, days)
    yield from _empty_columns(tables, ga4.custom_columns, days)
    yield from _strange_items(tables, ga4.item_key, days)


def _own_referrals(tables: Tables, days: Sequence[date]) -> Iterator[str]:
    rows = tables.rows(
        "fct_sessions",
        "landing_hostname as host, if(medium = 'referral', lower(source), null) as referrer,"
        " count(*) as sessions",
        f"where {on_dates('session_date', days)} and landing_hostname is not null group by 1, 2",
    )
    # A translating proxy or a stranger's copy of a page also shows up as a host, but rarely.
    enough = sum(row["sessions"] for row in rows) / 100
    by_host = grouped(rows, lambda row: row["host"].removeprefix("www."))
    large = (own for own in by_host if sum(row["sessions"] for row in own) >= enough)
    hosts = {own[0]["host"].removeprefix("www.") for own in large}
    own = [
        row
        for row in rows
        if row["referrer"]
        if any(_is_under(row["referrer"], h) or _is_under(h, row["referrer"]) for h in hosts)
    ]
    if own:
        found = {row["referrer"] for row in own}
        domains = sorted(e for e in found if not any(_is_under(e, o) for o in found - {e}))
        yield (
            f"{sum(row['sessions'] for row in own):,} sessions in {len(days)} day(s) are referrals"
            f" from your own site. Add {json.dumps(domains)} to ga4.own_domains."
        )


def _is_under(host: str, domain: str) -> bool:
    return f".{host}".endswith(f".{domain}")


def _empty_columns(
    tables: Tables, columns: Sequence[CustomColumn], days: Sequence[date]
) -> Iterator[str]:
    for custom in columns:
        models, dated_by = ["stg_ga4__events", "stg_arrivals__events"], "event_date"
        if custom.scope == "item":
            models, dated_by = ["fct_transaction_items"], "transaction_date"
        select = f"count(*) as n, count(t.{tables.identifier(str(custom.column))}) as filled"
        rest = f"as t where {on_dates(dated_by, days)}"
        counts = [row for model in models for row in tables.rows(model, select, rest)]
        if any(row["n"] for row in counts) and not any(row["filled"] for row in counts):
            rest = f"where {on_dates('event_date', days)} and filled_events > 0"
            sent = [row["param"] for row in tables.rows("fct_param_daily", "distinct param", rest)]
            fix = "Check its name and scope"
            if custom.scope == "event" and custom.name in sent:
                fix = f"The param is sent, but is no {custom.type}. Change its type"
            elif near := get_close_matches(custom.name, sent, 1, 0.8):
                fix = f"Events have the param {near[0]}. {fix}"
            yield (
                f"The column {custom.column} is null in every row of {len(days)} day(s)."
                f" {fix} in ga4.custom_columns."
            )


def _strange_items(tables: Tables, key: Sequence[str], days: Sequence[date]) -> Iterator[str]:
    rows = tables.rows(
        "fct_item_daily",
        "min(item_name) as name, sum(views) as views, sum(purchases) as purchases",
        f"where {on_dates('date_day', days)} group by property_id, item_key",
    )
    viewed = {row["name"] for row in rows if row["views"]}
    bought = [row for row in rows if row["purchases"]]
    unseen = [row for row in bought if not row["views"]]
    if viewed and len(unseen) >= _FEWEST_ITEMS and len(unseen) > len(bought) / 2:
        by_name = sum(row["name"] in viewed - {None} for row in unseen)
        fix = "Send the same in both, or change ga4.item_key."
        if by_name > len(unseen) / 2:
            fix = f"By name, {by_name:,} of them were. Set ga4.item_key to [item_name]."
        yield (
            f"{len(unseen):,} of {len(bought):,} bought items were never viewed under the same"
            f" {' and '.join(key)}. {fix}"
        )


def first_plan(tables: Tables, ga4: Ga4Settings, days: Sequence[date]) -> list[dict[str, Any]]:
    """The events that came on most of these days, with the params that nearly all of them had."""
    dates = on_dates("event_date", days)
    rows = tables.rows(
        "int_tracking__counts",
        "property_id, event_name, param, sum(if(param_type = 'empty', 0, events)) as filled,"
        " sum(if(param_type = 'string', events, 0)) as texts, count(distinct event_date) as days",
        f"where {dates} and {IS_UNFLAGGED} and param_type != 'ecommerce'"
        " group by 1, 2, 3 order by 1, 2, 3",
    )
    left_out = {"(other)", *ga4.unwatched_names}
    rows = [row for row in rows if not {row["event_name"], row["param"]} & left_out]
    plan = []
    for event, *params in grouped(rows, lambda row: (row["property_id"], row["event_name"])):
        if event["days"] > len(days) / 2:
            enough = _NEARLY_ALL * event["filled"]
            required = {row["param"]: _type_of(row) for row in params if row["filled"] >= enough}
            owner = {"property": event["property_id"]} if ga4.properties[1:] else {}
            plan.append({"event": event["event_name"], **owner, "params": required})
    return plan


def _type_of(row: Row) -> str:
    share = row["texts"] / row["filled"]
    return "string" if share >= _NEARLY_ALL else "number" if share <= 1 - _NEARLY_ALL else "any"
