"""`latehits explain` and `latehits tracking-plan`."""

import json
from dataclasses import asdict, replace
from datetime import date

import yaml

from latehits.cli.console import say
from latehits.cli.options import Target
from latehits.errors import BadInput
from latehits.explain.advice import first_plan, recent_days
from latehits.explain.days import Days
from latehits.explain.explanation import NOTHING, findings_on
from latehits.explain.tables import Tables
from latehits.pipeline import Pipeline

_MOST_FINDINGS = 5
_LABELS = {"tracking": "Tracking", "change": "Real change", "late": "Late", "restated": "Restated"}


def explain_day(target: Target, day: date, metric: str | None, *, as_json: bool) -> None:
    pipeline = _for_reading(target)
    pipeline.refuse_future(day)
    state = pipeline.state()
    days = Days(tables := Tables.of(pipeline.warehouse, state), [day])
    if "fct_sessions" not in tables.names:
        raise BadInput("Nothing is built yet. Run `latehits run` or `latehits reprocess` first.")
    if metric is not None:
        days.refuse_unknown(metric)
    owners = [each for each in state.events if each.property.covers(day)]
    if not owners:
        raise BadInput(f"No property covers {day}. Choose a day that `latehits status` shows.")
    by_owner = [findings_on(day, each, state, days, metric) for each in owners]
    found = [each for rank in range(_MOST_FINDINGS) for own in by_owner for each in own[rank:][:1]]
    notes = [
        f"{each.id} has less than a week of history before that day, too little to compare with."
        for each in owners
        if day in each.loads and not days.has_history(each.id, day)
    ]
    if "fct_tracking_breaks" not in tables.names:
        notes.append("Tracking is not checked: ga4.marts.tracking is off, or not built yet.")
    if as_json:
        whole = {"day": day, "metric": metric, "findings": [*map(asdict, found)], "notes": notes}
        print(json.dumps(whole, indent=2, default=str))
        return
    say(f"{day:%A} {day}" + (f", {metric}" if metric else ""), "bold")
    for number, each in enumerate(found, 1):
        owner = f" in {each.property_id}" if owners[1:] else ""
        say(f"{number}. {_LABELS[each.kind]}{owner}. {each.text}", "red" * each.is_urgent or None)
    for line in [NOTHING] * (not found) + notes:
        say(line)


def print_plan(target: Target) -> None:
    pipeline = _for_reading(target)
    state = pipeline.state()
    tables, days = Tables.of(pipeline.warehouse, state), recent_days(state)
    if not (plan := first_plan(tables, target.settings.ga4, days)):
        raise BadInput("The catalogue is empty. Build some days with ga4.marts.tracking on.")
    print(f"# From the events of {days[0]} to {days[-1]}. Add it to the settings.")
    print(yaml.safe_dump({"ga4": {"tracking_plan": plan}}, sort_keys=False), end="")


def _for_reading(target: Target) -> Pipeline:
    if target.pipeline().name != "ga4":
        raise BadInput("This is for web and app events. Telemetry has no catalogue.")
    pipeline = target.compiled_pipeline()
    return replace(pipeline, warehouse=pipeline.warehouse.for_readers())
