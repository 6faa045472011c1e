"""`latehits run` and `latehits reprocess`: the run in one process, without Airflow."""

import getpass
import logging
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path

from latehits.alerts import notices
from latehits.alerts.connections import find_channels, in_environment
from latehits.alerts.http import DeliveryError
from latehits.alerts.oncall import OnCall
from latehits.cli.console import interruptible, say
from latehits.cli.files import writing
from latehits.cli.progress import showing_progress
from latehits.commands import daily_command, reprocess_command
from latehits.errors import LatehitsError
from latehits.pipeline import Pipeline
from latehits.plan.request import Request
from latehits.plan.state import State
from latehits.run import dry_run as dry
from latehits.run.caller import Caller
from latehits.run.outcome import RunFailed, in_all
from latehits.run.preview.findings import Findings, Section
from latehits.run.preview.preview import preview
from latehits.run.run import Run

log = logging.getLogger("latehits")


def run_daily(pipeline: Pipeline, day: date | None, *, intraday: bool = False) -> None:
    run = new_run(pipeline, Request(kind="intraday" if intraday else "daily"), day=day)
    channels = find_channels(pipeline.alerts, in_environment, pipeline.name)
    on_call = OnCall(pipeline, run.caller.id, channels)
    # With nobody to tell, nothing is recorded as told: a run that can tell must still do it.
    run.on_call = on_call if channels.pagerduty or channels.slack else None
    command = daily_command(pipeline, day, intraday=intraday)
    with _watched(run, on_call, command):
        state = _carry_out(run, lambda: command)
    _warn([n for n in notices.standing(pipeline, state) if not day or n.dates.start <= day])


def run_reprocess(pipeline: Pipeline, request: Request, reason: str, *, dry_run: bool) -> None:
    """Someone is watching, so it alerts nobody."""
    run = new_run(pipeline, request, reason)
    if dry_run:
        pipeline = replace(pipeline, warehouse=pipeline.warehouse.for_readers())
        state = pipeline.state()
        say("\n".join(dry.describe(pipeline, state, run.batches(state))))
        return

    def way_on() -> str:
        # Until this run has begun to build, --resume might take up an earlier one.
        own = replace(run.request, resume=run.request.is_forced) if run.has_begun else request
        return reprocess_command(pipeline, own)

    _warn(notices.set_aside(_carry_out(run, way_on)))


def run_preview(
    pipeline: Pipeline, request: Request, *, keep: bool = False, markdown: Path | None = None
) -> None:
    title = f"Preview of {pipeline.name}, {request.dates}"
    # Written first, so that a wrong path costs no build, and no earlier comment is posted again.
    _write_comment(markdown, Findings([Section(lines=["It did not finish. See its log."])]), title)
    with showing_progress():
        findings = preview(new_run(pipeline, request), keep=keep)
    say(f"\n{findings.text}")
    _write_comment(markdown, findings, title)
    if findings.failures:
        raise LatehitsError(findings.verdict)


def _write_comment(file: Path | None, findings: Findings, title: str) -> None:
    if file:
        with writing(file):
            file.write_text(findings.markdown(title), encoding="utf-8")


def new_run(pipeline: Pipeline, request: Request, reason: str = "", day: date | None = None) -> Run:
    actor, now = "unknown", datetime.now(UTC)
    with suppress(KeyError, OSError):  # A container may run as a user id that has no name.
        actor = getpass.getuser()
    run_id = f"cli_{now:%Y%m%d_%H%M%S}_{uuid.uuid4().hex[:6]}"
    return Run(pipeline, request, Caller(run_id, actor, reason, day, now), say=say)


def _carry_out(run: Run, way_on: Callable[[], str]) -> State:
    advice = "Finished batches stay, and no half-built one is published. Go on with:\n  {}"
    with interruptible(lambda: advice.format(way_on())), showing_progress() as progress:
        run.watch = progress.of
        state = run.carry_out()
    say(in_all(state, run.caller.id, run.pipeline.warehouse), "green")
    _warn(notices.failed_checks(state, found_by=run.caller.id))
    return state


@contextmanager
def _watched(run: Run, on_call: OnCall, command: str) -> Iterator[None]:
    """Pages for an error that ends the run, and sends the heartbeat unless it is stopped."""
    error: Exception | None = None
    try:
        yield
    except RunFailed as failure:  # On-call has been told of it.
        error = failure
    except DeliveryError as undelivered:
        error = LatehitsError(str(undelivered))
    except Exception as crash:
        error, cause = crash, str(crash) if isinstance(crash, LatehitsError) else repr(crash)
        try:
            if run.on_call:
                on_call.page_crash(
                    run.request, "the run failed", {"error": cause, "to resume": command}
                )
        except DeliveryError as undelivered:
            log.error("%s", undelivered)
    if run.request.kind == "daily":  # Intraday runs would hide a dead daily one.
        on_call.heartbeat()
    if error:
        raise error


def _warn(found: list[notices.Notice]) -> None:
    for line in notices.digest_lines(found):
        say(f"Warning: {line}", "yellow")
