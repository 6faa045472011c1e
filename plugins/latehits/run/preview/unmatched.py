"""Finds the event names and rules of the GA4 settings that match nothing: likely misspellings."""

import json
from collections.abc import Iterator
from difflib import get_close_matches

from latehits.plan.graph import DataTest
from latehits.run.building import Building
from latehits.settings.ga4 import Ga4Settings

# dbt/tests/preview/ has it. It is in no graph, so that no build pays for it.
_MATCHES = DataTest(
    name="settings_matched",
    unique_id="test.latehits.settings_matched",
    models=["int_ga4__sessions"],
    level="warn",
    stored_in=None,
)
_RULES = {"bot_rules": "event", "internal_rules": "event", "channel_rules": "session"}


def unmatched_settings(building: Building) -> Iterator[str]:
    """Of the defaults, which not every site can match, only the conversion events are named."""
    plan, warehouse = building.plan, building.warehouse
    sessions = plan.graph.models.get(_MATCHES.models[0])
    if building.is_stopped or sessions is None:
        return
    if sessions.name not in plan.targets and not plan.state.has_table(sessions):
        return
    if error := building.run_aside(_MATCHES):
        yield f"The settings could not be checked against the events. {error}"
        return
    stored_in = warehouse.quoted(building.drafts.failures_of(_MATCHES))
    if not (rows := warehouse.query(f"select * from {stored_in}")):
        return

    settings, defaults = building.pipeline.project.vars["latehits"], Ga4Settings().dbt_vars()
    events = {each["event_name"] for each in rows} - {None}
    defaults["conversion_events"] = []
    for setting in ("conversion_events", "purchase_events", "background_events"):
        for name in settings[setting]:
            if name not in events and name not in defaults[setting]:
                close = get_close_matches(name.lower(), sorted(events), n=1, cutoff=0.8)
                hint = f" Did you mean {close[0]}?" if close else ""
                yield f"{setting}: no event of these days is named {name}.{hint}"
    for setting, unit in _RULES.items():
        for number, rule in enumerate(settings[setting], 1):
            is_matched = any(each[f"{setting}_{number}"] for each in rows)
            if not is_matched and rule not in defaults[setting]:
                written = json.dumps(rule, ensure_ascii=False)
                yield f"{setting}: rule {number} applies to no {unit} of these days: {written}"
