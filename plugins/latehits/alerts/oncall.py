"""Decides when a person is told: once for each cause, and again when that cause is gone."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from latehits.alerts import notices
from latehits.alerts.channels import Channels
from latehits.alerts.http import DeliveryError
from latehits.alerts.message import Alert
from latehits.alerts.notices import Notice
from latehits.ledger import AlertRecord, BatchRecord, CheckRecord
from latehits.plan.planner import plan_daily
from latehits.run.commands import reprocess_command, resumption, trigger_command
from latehits.run.flow import BuildFailed, Flow
from latehits.timeline import Timeline

log = logging.getLogger("latehits")


@dataclass(frozen=True)
class OnCall:
    """All but `page_crash` and `heartbeat` use the ledger: call them inside the flow's turn."""

    flow: Flow
    channels: Channels
    log_link: str | None = None

    def page_failure(self, error: BuildFailed) -> None:
        """Never raises `DeliveryError`, which would hide the failure itself."""
        pipeline, told = self.flow.pipeline, self._told()
        request = resumption(self.flow.run.request, error.dates)
        for cause, failure in {each.cause: each for each in reversed(error.failures)}.items():
            earlier = told.get(cause)
            is_open = earlier is not None and earlier.status == "sent"
            if earlier and is_open and (error.is_repeat or earlier.run_id == self.flow.run.id):
                log.info("On-call has already been paged for this: %s", earlier.summary)
                continue
            details = {
                "failed": failure.node,
                "error": failure.message,
                "dates": str(error.dates),
                **({"failing rows": failure.stored_in} if failure.stored_in else {}),
                "to resume": reprocess_command(pipeline, request),
                "to resume in Airflow": trigger_command(pipeline, request),
            }
            with _best_effort():
                self._page(cause, f"{failure.node} failed on {error.dates}", details)

    def page_crash(self, summary: str, details: dict[str, str]) -> None:
        """For a task that was killed, or could not reach the warehouse. Needs no ledger."""
        self.channels.page(self._alert(_crash(self.flow.run.request_name), summary, details))

    def page_missing_days(self, timelines: Sequence[Timeline]) -> None:
        self._announce([each for each in self._missing(timelines) if each.level == "page"])

    def review(self, timelines: Sequence[Timeline], *, has_succeeded: bool) -> None:
        """End a run: page what is new, send one digest, and resolve what is gone.

        Raises `DeliveryError` if a page reached nobody, since the run is otherwise green.
        """
        pipeline, run = self.flow.pipeline, self.flow.run
        failing = [each for each in self.flow.ledger.read(CheckRecord) if each.failing_rows]
        checks = {
            each: notices.failed_check(each, run) for each in failing if each.level != "block"
        }
        unbuilt = plan_daily(timelines, pipeline.settings.auto_reprocess_max_days).backlog
        standing = [
            *self._missing(timelines),
            *(notice for each in timelines for notice in notices.unreadable_files(each)),
            *notices.backlog(pipeline, unbuilt),
            *notices.stale_days(pipeline, timelines),
        ]
        alive = {notice.cause for notice in [*checks.values(), *standing]}
        alive |= {
            c for t in timelines for r in t.records.values() for c in r.failure_causes.values()
        }
        alive |= self._unrepaired_crashes(timelines)

        own = [notice for check, notice in checks.items() if check.run_id == run.id]
        self._announce(own + (standing if run.request is None else []))
        for record in self._told().values():
            if record.status == "sent" and record.level == "page" and record.cause not in alive:
                with _best_effort():
                    self.channels.resolve(self._key(record.cause))
                    self.flow.ledger.write([replace(record, status="resolved")])
        # A crash may have left no trace in the ledger. The same request succeeding ends it.
        if has_succeeded and _crash(run.request_name) not in alive:
            with _best_effort():
                self.channels.resolve(self._key(_crash(run.request_name)))

    def heartbeat(self) -> None:
        with _best_effort():
            self.channels.heartbeat()

    def _missing(self, timelines: Iterable[Timeline]) -> list[Notice]:
        freshness = self.flow.pipeline.settings.freshness
        return [notice for each in timelines for notice in notices.missing_days(each, freshness)]

    def _announce(self, found: Sequence[Notice]) -> None:
        told = self._told() if found else {}
        warnings = [each for each in found if each.level == "warn" and each.cause not in told]
        for each in found:
            if each.level == "page" and (
                each.cause not in told or told[each.cause].level == "warn"
            ):
                self._page(each.cause, each.summary, {"what to do": each.advice, **each.details})
        if warnings:
            lines = notices.digest_lines(warnings) + [f"Log: {self.log_link}"] * bool(self.log_link)
            with _best_effort():
                self.channels.digest(f"latehits {self.flow.pipeline.name}: warnings", lines)
                self.flow.ledger.write(self._record(w.cause, "warn", w.summary) for w in warnings)

    def _unrepaired_crashes(self, timelines: Sequence[Timeline]) -> set[str]:
        """A batch that is still `running` during our turn has died, and may have paged."""
        batches = self.flow.ledger.read(BatchRecord)
        dead = [replace(each, status="interrupted") for each in batches if each.status == "running"]
        causes = {_crash(each.request) for each in dead}
        self.flow.ledger.write(self._record(each, "page", "A task was killed") for each in causes)
        self.flow.ledger.write(dead)
        pending = {d for t in timelines for d, record in t.records.items() if record.pending_models}
        return {
            _crash(each.request)
            for each in [*batches, *dead]
            if each.status == "interrupted" and pending.intersection(each.dates)
        }

    def _page(self, cause: str, summary: str, details: dict[str, str]) -> None:
        self.channels.page(self._alert(cause, summary, details))
        self.flow.ledger.write([self._record(cause, "page", summary)])

    def _alert(self, cause: str, summary: str, details: dict[str, str]) -> Alert:
        title = f"latehits {self.flow.pipeline.name}: {summary}"
        return Alert(self._key(cause), title, {**details, "run": self.flow.run.id}, self.log_link)

    def _key(self, cause: str) -> str:
        # Staging and production may share one PagerDuty service.
        return f"latehits/{self.flow.pipeline.name}/{cause}@{self.flow.pipeline.warehouse.name}"

    def _record(self, cause: str, level: str, summary: str) -> AlertRecord:
        run_id = self.flow.run.id
        return AlertRecord(cause=cause, level=level, status="sent", summary=summary, run_id=run_id)

    def _told(self) -> dict[str, AlertRecord]:
        return {each.cause: each for each in self.flow.ledger.read(AlertRecord)}


@contextmanager
def _best_effort() -> Iterator[None]:
    """What was not delivered is not recorded as sent, so a later run tries again."""
    try:
        yield
    except DeliveryError as error:
        log.error("%s", error)


def _crash(request_name: str) -> str:
    return f"crash/{request_name}"
