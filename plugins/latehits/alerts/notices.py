"""What is wrong with a pipeline's data right now, in words. Pure functions."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta

from latehits.commands import reprocess_command, trigger_command
from latehits.dates import DateRange, first_of_spell, in_words, ranges_of
from latehits.facts import Attempt, Check
from latehits.pipeline import Pipeline
from latehits.plan.batches import healing_of
from latehits.plan.request import Request
from latehits.plan.state import State
from latehits.settings import Freshness
from latehits.shards import fingerprint_of
from latehits.timeline import Timeline

_MOST_OTHER_FINDINGS = 4


@dataclass(frozen=True)
class Notice:
    # The same for as long as the trouble lasts.
    cause: str
    level: str
    topic: str
    dates: DateRange
    advice: str
    details: dict[str, str] = field(default_factory=dict)
    joint: str = ": "

    @property
    def summary(self) -> str:
        return f"{self.topic}{self.joint}{self.dates}"


def missing_days(timeline: Timeline, freshness: Freshness) -> Iterator[Notice]:
    """One notice for each unbroken stretch of days whose data is overdue."""
    known = timeline.days or [day for day in timeline.lookback if timeline.property.covers(day)]
    overdue = [
        day
        for day in (DateRange.spanning([known[0], timeline.today]) if known else [])
        if not (timeline.is_complete(day) or day in timeline.faults)  # That fails the run.
        and timeline.property.covers(day)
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
            advice=f"Check what writes to {timeline.source.name}. It loads on arrival.",
        )


def missing(pipeline: Pipeline, state: State) -> list[Notice]:
    return [n for each in state.events for n in missing_days(each, pipeline.settings.freshness)]


def set_aside(state: State) -> list[Notice]:
    return [
        Notice(each.cause_of(text), "warn", f"Rows of {each.id} have no day", each.lookback, text)
        for each in state.timelines
        for text in each.set_aside
    ]


def unloaded_files(sources: Iterable[Timeline]) -> Iterator[Notice]:
    """Those of a feed wake nobody."""
    for each in sources:
        level, topic = (
            "warn" if each.feed else "page",
            f"A file of {each.property.id} is not loaded",
        )
        for day, fault in each.faults.items():
            yield Notice(each.cause_of(fault), level, topic, DateRange(day, day), fault)
        for fault in each.undated_faults:
            yield Notice(each.cause_of(fault), level, topic, each.lookback, fault)


def failures(pipeline: Pipeline, request: Request, attempt: Attempt) -> list[Notice]:
    """One for each cause. A feed that is refused fails the run, but wakes nobody."""
    way_on, found = request.resumed(attempt.dates), {}
    for each in (e for e in reversed(attempt.failures) if not e["cause"].startswith("feed/")):
        details = {"failed": each["node"], "error": each["message"], "dates": str(attempt.dates)}
        details |= {"failing rows": each["stored_in"]} if each.get("stored_in") else {}
        details["to resume"] = reprocess_command(pipeline, way_on)
        details["to resume in Airflow"] = trigger_command(pipeline, way_on)
        topic = f"{each['node']} failed"
        found[each["cause"]] = Notice(
            each["cause"], "page", topic, attempt.dates, "", details, " on "
        )
    return list(found.values())


def failed_checks(
    state: State, paging_run: str | None = None, found_by: str | None = None
) -> list[Notice]:
    """One for each cause, or for those that a run has seen. Only what a daily run has seen pages.

    Tags that break on one day are one cause for as long as they stay broken, whichever tests fail.
    """
    failing = [e for e in state.facts.of(Check) if e.failing_rows and e.level != "block"]
    failing.sort(key=lambda each: (each.day, each.level != "page", each.test))
    days: dict[tuple[str, str], set[date]] = defaultdict(set)
    causes: dict[str, list[tuple[Check, str]]] = defaultdict(list)
    for each in failing:
        for subject, text in each.findings or [["", ""]]:
            cause = f"check/{each.test}/{each.property_id}/{each.day}"
            if subject:
                (own := days[each.property_id, subject]).add(each.day)
                cause = f"tracking/{each.property_id}/{first_of_spell(each.day, own)}"
            causes[cause].append((each, text))
    return [
        _of_checks(cause, own, paging_run)
        for cause, own in causes.items()
        if found_by is None or any(each.run_id == found_by for each, _ in own)
    ]


def _of_checks(cause: str, own: list[tuple[Check, str]], paging_run: str | None) -> Notice:
    checks = [each for each, _ in own]
    is_page = any(each.level == "page" and each.run_id == paging_run for each in checks)
    # What pages is told first, as it was last seen.
    top = max(checks, key=lambda each: (each.level == "page", each.day))
    finding, *others = dict.fromkeys(text for each, text in own if each.day == top.day)
    if cause.startswith("tracking/"):
        topic = f"Tracking of {top.property_id} is broken"
        advice = f"{finding} `latehits explain {top.day}` has more."
        details = {"failing tests": ", ".join(sorted({each.test for each in checks}))}
        details |= {"also": " ".join(others[:_MOST_OTHER_FINDINGS])} if others else {}
    else:
        topic = f"The test {top.test} fails" + (top.property_id and f" for {top.property_id}")
        advice = f"Failing rows: {top.stored_in or 'not stored'}. Loading goes on."
        advice += finding and f" Top finding: {finding}"
        details = {"failing row count": f"{top.failing_rows:,}"}
    dates = DateRange.spanning([each.day for each in checks])
    return Notice(cause, "page" if is_page else "warn", topic, dates, advice, details)


def standing(pipeline: Pipeline, state: State) -> list[Notice]:
    """All that a daily run has to say beside its own failures and tests."""
    feeds = (each for each in state.timelines if each.feed)
    found = [*missing(pipeline, state), *set_aside(state), *unloaded_files(feeds)]

    def to_build(cause: str, topic: str, days: Collection[date]) -> Notice:
        dates = DateRange.spanning(days)
        command = reprocess_command(pipeline, Request(dates, only_outstanding=True))
        return Notice(cause, "warn", topic, dates, f"To build them: {command}")

    if days := healing_of(state, pipeline.settings.auto_reprocess_max_days, ())[1]:
        topic = f"{len(days):,} days wait to be built, more than auto_reprocess_max_days allows"
        found.append(to_build(f"backlog/{days[0]}/{days[-1]}", topic, days))
    if days := [home for each in state.stale.values() for home in each.values()]:
        cause = f"stale/{fingerprint_of([m.definition for m in pipeline.graph.models.values()])}"
        found.append(to_build(cause, "Some days were built with older SQL or settings", days))
    return found


def all_open(pipeline: Pipeline, state: State) -> list[Notice]:
    """Whichever run has found it, and whether or not anyone has been told."""
    found = []
    last_tries = {e.batch_id: e for left in state.unfinished.values() for e in left.attempts[-1:]}
    for each in last_tries.values():
        found += failures(pipeline, Request(kind="daily"), each)
        if each.status == "interrupted":
            advice = f"The run {each.run_id} ended without a result."
            found.append(Notice("crash/", "page", "A build was interrupted", each.dates, advice))
    known = {each.cause for each in found}
    found += [each for each in unloaded_files(state.events) if each.cause not in known]
    return [*found, *failed_checks(state), *standing(pipeline, state)]


def digest_lines(notices: Iterable[Notice]) -> list[str]:
    """One line for each topic, however many days it has."""
    topics: dict[tuple[str, str], list[date]] = defaultdict(list)
    for notice in notices:
        topics[notice.topic, notice.advice] += notice.dates
    return [f"{topic}: {in_words(days)}. {advice}" for (topic, advice), days in topics.items()]
