"""One HTML page that holds all it needs, the chart library included."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime

import jinja2
from plotly.offline import get_plotlyjs

from latehits.dates import DateRange
from latehits.facts import Arrival
from latehits.report import charts, formats, words
from latehits.report.charts import Chart
from latehits.report.facts import Facts
from latehits.report.lateness import Delay, delays, late_changes
from latehits.report.metrics import metrics
from latehits.report.operations import operations
from latehits.report.overview import Overview
from latehits.report.period import MEANINGS
from latehits.run.status import PropertyStatus, Status
from latehits.settings.ga4 import Ga4Settings
from latehits.warehouses.base import Row


@dataclass(frozen=True)
class Section:
    """One property's part of the operations tab. A chart with nothing to show is left out."""

    status: PropertyStatus
    charts: dict[str, Chart]
    delays: Sequence[Delay]
    # The days that changed after they had left the lookback.
    changed_when_final: Sequence[date] = ()


def render(statuses: Sequence[Status], overviews: Sequence[Overview]) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("latehits.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("page.html").render(
        pipelines=[
            (facts, [_section(facts, each) for each in facts.status.properties])
            for facts in map(Facts, statuses)
        ],
        written_at=datetime.now(UTC),
        plotly=get_plotlyjs(),
        operations=operations,
        gravest=max(statuses, key=lambda each: each.health),
        overviews=overviews,
        metrics=metrics(),
        meanings=MEANINGS,
        formats=formats,
        words=words,
        spanning=DateRange.spanning,
    )


def _section(facts: Facts, of: PropertyStatus) -> Section:
    timeline, period, settings = of.timeline, facts.period, facts.status.pipeline.settings

    def own(rows: Sequence[Row]) -> list[Row]:
        return [row for row in rows if row["property_id"] == timeline.property.id]

    drawn = dict[str, Chart]()
    if period is None:
        return Section(of, drawn, [])
    if isinstance(settings, Ga4Settings) and own(facts.events):
        events = {row["event_date"]: row["events"] for row in own(facts.events)}
        # Half a day always looks like a collapse, and a day that was not loaded has no count.
        counted = {
            day: events.get(day, 0)
            for day, record in timeline.loads.items()
            if day in period and record.loaded_rows is not None and timeline.is_complete(day)
        }
        usual = {row["event_date"]: row["usual"] for row in own(facts.expected_events)}
        drawn["events"] = charts.events(counted, usual, period, settings.thresholds)
    if rows := own(facts.records):
        drawn["records"] = charts.records(rows, period)
    loads = facts.status.state.facts.of(Arrival)
    changes = late_changes(e for e in loads if e.property_id == timeline.id and e.day in period)
    if changes:
        drawn["late"] = charts.late_data(changes)
    beyond = {each.day for each in changes if each.days_late >= len(timeline.lookback)}
    return Section(of, drawn, delays(changes), sorted(beyond))
