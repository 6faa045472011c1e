"""`latehits run` and `latehits reprocess`: the flow without Airflow."""

import getpass
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime

from latehits.alerts import notices
from latehits.alerts.connections import find_channels, in_environment
from latehits.alerts.http import DeliveryError
from latehits.alerts.watch import Watch
from latehits.cli.console import interruptible, say
from latehits.cli.progress import Progress, showing_progress
from latehits.errors import BadInput, LatehitsError
from latehits.ledger import CheckRecord
from latehits.pipeline import Pipeline
from latehits.plan.planner import Reprocess
from latehits.run import daily
from latehits.run.commands import daily_command, reprocess_command, resumption
from latehits.run.dry_run import describe_plans
from latehits.run.flow import BuildFailed, Flow, Run
from latehits.run.flow.batch import Batch
from latehits.run.flow.flow import extent_of
from latehits.run.tally import Tally, skipped
from latehits.timeline import Timeline

_GO_ON = "Finished batches stay, and no half-built one is published. Go on with:\n  {}"


def run_daily(pipeline: Pipeline, day: date | None, *, intraday: bool = False) -> None:
    flow = Flow(pipeline, replace(new_run(), day=day))
    watch = Watch(find_channels(pipeline.alerts, in_environment, pipeline.name))
    errors: list[Exception] = []
    with (
        interruptible(lambda: _GO_ON.format(daily_command(pipeline, day, intraday=intraday))),
        showing_progress() as progress,
        watch.over(flow, intraday=intraday),
    ):
        # Listed first, so that a wrong folder or date is refused before any file is made.
        builder = _Builder(flow.listing(), progress, watch)
        with builder.step(flow, errors), flow.turn():
            inventory = flow.inventory(builder.listing)
            if not any(each.shards for each in builder.listing) and not inventory.records:
                advice = "Check the location, and that the export has begun."
                raise BadInput(f"{extent_of(builder.listing)} {advice}")
            plan = daily.choose_days(pipeline, inventory, intraday=intraday)
            if plan.days:
                builder.build(flow, flow.batch(daily.recent_order(pipeline, plan.days), inventory))
        if plan.healing:
            say(f"Healing days that are new, restated or unfinished within {plan.healing.dates}.")
            healing = daily.healing_flow(flow, plan.healing)
            with builder.step(healing, errors):
                builder.reprocess(healing)
    # These are not crashes: on-call has been told of each.
    if errors:
        raise LatehitsError("\n".join(map(str, errors)))
    timelines = builder.finish(flow)
    freshness = pipeline.settings.freshness
    missing = [each for t in timelines for each in notices.missing_days(t, freshness)]
    _warn([each for each in missing if day is None or each.dates.start <= day])
    _warn([*notices.backlog(pipeline, plan.backlog), *notices.stale_days(pipeline, timelines)])


def run_reprocess(pipeline: Pipeline, request: Reprocess, reason: str, *, dry_run: bool) -> None:
    """Someone is watching, so it alerts nobody."""
    flow = Flow(pipeline, replace(new_run(), reason=reason, request=request))
    pipeline.graph.select(request.select)
    listing = flow.listing()
    if dry_run:
        say("\n".join(describe_plans(pipeline, flow.plans(request, flow.inventory(listing)))))
        return
    with showing_progress() as progress:
        builder = _Builder(listing, progress)
        with interruptible(lambda: _GO_ON.format(builder.way_on(flow))):
            builder.reprocess(flow)
            builder.finish(flow)


def new_run() -> Run:
    actor, now = "unknown", datetime.now(UTC)
    with suppress(KeyError, OSError):  # A container may run as a user id that has no name.
        actor = getpass.getuser()
    return Run(f"cli_{now:%Y%m%d_%H%M%S}_{uuid.uuid4().hex[:6]}", actor, as_of=now)


class _Stopped(LatehitsError):
    """A build has failed, and the message says how to go on."""


@dataclass
class _Builder:
    """Builds a run's batches from one listing, and says how each went."""

    listing: Sequence[Timeline]
    progress: Progress
    watch: Watch = field(default_factory=Watch)
    total: Tally = field(default_factory=Tally)

    @contextmanager
    def step(self, flow: Flow, errors: list[Exception]) -> Iterator[None]:
        """A part of a daily run. The next follows even if it fails, or a page reaches nobody."""
        has_succeeded = True
        try:
            yield
        except _Stopped as error:
            has_succeeded = False
            errors.append(error)
        try:
            self.watch.review(flow, self.listing, has_succeeded=has_succeeded)
        except DeliveryError as error:
            errors.append(error)

    def reprocess(self, flow: Flow) -> None:
        request = flow.run.request
        assert request
        models = flow.pipeline.graph.select(request.select)
        with flow.turn():
            batches = flow.batches(request, flow.inventory(self.listing).timelines)
        for line in skipped(request, batches):
            say(line)
        for number, dates in enumerate(batches, 1):
            with flow.turn():
                batch = flow.batch(flow.order(dates, models), flow.inventory(self.listing))
                self.build(flow, batch, number, len(batches))

    def build(self, flow: Flow, batch: Batch, number: int = 1, count: int = 1) -> None:
        batch.building.on_result = self.progress.of(batch)
        try:
            batch.carry_out()
        except BuildFailed as error:
            self.watch.page_failure(flow, error)
            command = reprocess_command(flow.pipeline, resumption(flow.run.request, batch.dates))
            raise _Stopped(
                f"{error}\nStopped at batch {number} of {count}; earlier ones stay."
                f" After a fix, go on with:\n  {command}"
            ) from None
        tally = Tally.of(batch)
        self.total += tally
        say(f"[{number}/{count}] {tally.of_batch(batch.dates)}")

    def way_on(self, flow: Flow) -> str:
        request = flow.run.request
        assert request
        # Until this attempt has built something, --resume might take up an earlier one.
        remaining = resumption(request, request.dates) if self.total.days else request
        return reprocess_command(flow.pipeline, remaining)

    def finish(self, flow: Flow) -> list[Timeline]:
        with flow.turn():
            timelines = flow.settle(self.listing)
            checks = flow.ledger.read(CheckRecord)
        faults = flow.faults(timelines)
        total = self.total.in_all(flow.pipeline.warehouse, has_faults=bool(faults))
        say(total, None if faults else "green")
        own = [each for each in checks if each.failing_rows and each.run_id == flow.run.id]
        _warn([notices.failed_check(each, flow.run) for each in own])
        if faults:
            raise LatehitsError("\n".join(["Some data was not loaded.", *faults]))
        return timelines


def _warn(found: Sequence[notices.Notice]) -> None:
    for line in notices.digest_lines(found):
        say(f"Warning: {line}", "yellow")
