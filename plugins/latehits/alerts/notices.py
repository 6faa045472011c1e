"""What is wrong with a pipeline's data right now, in words. Pure functions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from latehits.dates import DateRange, ranges_of
from latehits.ledger import CheckRecord
from latehits.pipeline import Pipeline
from latehits.plan.planner import Reprocess
from latehits.run.commands import refresh_of_stale, reprocess_command
from latehits.run.flow import Run
from latehits.settings import Freshness
from latehits.shards import fingerprint_of
from latehits.timeline import Timeline


@dataclass(frozen=True)
class Notice:
    # The same for as long as the trouble lasts.
    cause: str
    level: str
    topic: str
    dates: DateRange
    advice: str
    details: dict[str, str] = field(default_factory=dict)

    @property
    def summary(self) -> str:
        return f"{self.topic}: {self.dates}"


def missing_days(timeline: Timeline, freshness: Freshness) -> Iterator[Notice]:
    """One notice for each unbroken stretch of days whose data is overdue."""
    known = timeline.days or [day for day in timeline.lookback if timeline.property.covers(day)]
    overdue = [
        day
        for day in (DateRange.spanning([known[0], timeline.today]) if known else [])
        if not timeline.is_complete(day)
        and timeline.age(day) >= timedelta(hours=freshness.warn_after_hours)
    ]
    hours = freshness.page_after_hours
    for gap in ranges_of(overdue):
        is_due = hours is not None and timeline.age(gap.start) >= timedelta(hours=hours)
        yield Notice(
            cause=f"missing/{timeline.property.id}/{gap.start}",
            # A hole in old history, seen for the first time, is no reason to wake anyone.
            level="page" if is_due and not timeline.is_closed(gap.end) else "warn",
            topic=f"Data of {timeline.property.id} is missing",
            dates=gap,
            advice=timeline.fault(gap.start)
            or f"Check what writes to {timeline.property.source.name}. It loads on arrival.",
        )


def unreadable_files(timeline: Timeline) -> Iterator[Notice]:
    """They warn. A day that is overdue because of one pages as missing."""
    days = {timeline.fault(day): day for day in timeline.shards}
    for fault in timeline.faults():
        day = days.get(fault, timeline.today)
        yield Notice(
            cause=timeline.cause_of(fault),
            level="warn",
            topic=f"A file of {timeline.property.id} is not loaded",
            dates=DateRange(day, day),
            advice=fault,
        )


def failed_check(check: CheckRecord, run: Run) -> Notice:
    is_paging = check.level == "page" and run.request is None and check.run_id == run.id
    return Notice(
        cause=f"check/{check.test}/{check.property_id}/{check.day}",
        level="page" if is_paging else "warn",
        topic=f"The test {check.test} fails" + (check.property_id and f" for {check.property_id}"),
        dates=DateRange(check.day, check.day),
        advice=f"Failing rows: {check.stored_in or 'not stored'}. Loading goes on.",
        details={"failing row count": f"{check.failing_rows:,}"},
    )


def backlog(pipeline: Pipeline, days: Sequence[date]) -> Iterator[Notice]:
    if days:
        request = Reprocess(DateRange.spanning(days), only_outstanding=True)
        yield Notice(
            cause=f"backlog/{days[0]}/{days[-1]}",
            level="warn",
            topic=f"{len(days):,} days wait to be built, more than auto_reprocess_max_days allows",
            dates=request.dates,
            advice=f"To build them: {reprocess_command(pipeline, request)}",
        )


def stale_days(pipeline: Pipeline, timelines: Sequence[Timeline]) -> Iterator[Notice]:
    if request := refresh_of_stale(pipeline, timelines):
        yield Notice(
            cause=f"stale/{fingerprint_of(pipeline.graph.digests)}",
            level="warn",
            topic="Some days were built with older SQL or settings",
            dates=request.dates,
            advice=f"To rebuild them: {reprocess_command(pipeline, request)}",
        )


def digest_lines(notices: Iterable[Notice]) -> list[str]:
    """One line for each topic, however many days it has."""
    topics: dict[tuple[str, str], list[date]] = defaultdict(list)
    for notice in notices:
        topics[notice.topic, notice.advice] += notice.dates
    lines = []
    for (topic, advice), days in topics.items():
        ranges = ranges_of(days)
        many = f"{len(days)} days from {DateRange.spanning(days)}"
        lines.append(
            f"{topic}: {', '.join(map(str, ranges)) if len(ranges) < 4 else many}. {advice}"
        )
    return lines
