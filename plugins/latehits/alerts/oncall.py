"""Decides when a person is told: once for each cause, and again when that cause is gone."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from latehits.alerts import notices
from latehits.alerts.channels import Channels
from latehits.alerts.http import DeliveryError
from latehits.alerts.message import Alert
from latehits.alerts.notices import Notice
from latehits.facts import Attempt, Told
from latehits.pipeline import Pipeline
from latehits.plan.request import Request
from latehits.plan.state import State

log = logging.getLogger("latehits")


@dataclass(frozen=True)
class OnCall:
    """All but `page_crash` and `heartbeat` use the ledger: call them in the run's turn."""

    pipeline: Pipeline
    run_id: str
    channels: Channels
    log_link: str | None = None

    def page_failures(self, state: State, request: Request, failed: Sequence[Attempt]) -> None:
        """Never raises `DeliveryError`, which would hide the failure itself."""
        told = self._told()
        for attempt in failed:
            # A day that keeps failing for one cause does not page again. Other days do.
            histories = (state.unfinished[day].failed for day in attempt.days & {*state.unfinished})
            earlier = [each for own in histories for each in own if each.run_id != attempt.run_id]
            repeated = {cause for each in earlier for cause in each.causes}
            for each in notices.failures(self.pipeline, request, attempt):
                was = told.get(each.cause)
                is_known = was and (
                    each.cause in repeated or not attempt.days or was.run_id == self.run_id
                )
                if was and was.status == "sent" and was.level == "page" and is_known:
                    log.info("On-call has already been paged for this: %s", was.summary)
                    continue
                with _best_effort():
                    told[each.cause] = self._page(each)

    def page_crash(self, request: Request, summary: str, details: dict[str, str]) -> None:
        """For a task that was killed, or could not reach the warehouse. Needs no ledger."""
        self.channels.page(self._alert(_crash(request.name), summary, details))

    def note_crashes(self, dead: Sequence[Attempt]) -> None:
        """Each may have paged without the ledger, and is to be resolved like any other page."""
        causes = {_crash(each.request) for each in dead}
        self.pipeline.ledger.write(
            self._record(each, "page", "A task was killed") for each in causes
        )

    def page_missing_days(self, state: State) -> None:
        missing = notices.missing(self.pipeline, state)
        self._announce([each for each in missing if each.level == "page"])

    def review(self, state: State, request: Request, failed: Sequence[Attempt]) -> None:
        """Ends a run: pages what is new, sends one digest, and resolves what is gone.

        Raises `DeliveryError` if a page reached nobody, since the run is otherwise green.
        """
        self.page_failures(state, request, failed)
        paging_run = self.run_id if request.is_scheduled else None
        standing = notices.standing(self.pipeline, state)
        own = notices.failed_checks(state, paging_run, found_by=self.run_id)
        self._announce(own + (standing if request.is_scheduled else []))

        left = [attempt for each in state.unfinished.values() for attempt in each.attempts]
        crashes = {_crash(each.request) for each in left if each.status == "interrupted"}
        alive = {each.cause for each in [*notices.failed_checks(state), *standing]} | crashes
        alive |= {cause for each in [*left, *failed] for cause in each.causes}
        alive |= {each.cause for each in notices.unloaded_files(state.events)}
        for record in self._told().values():
            if record.status == "sent" and record.level == "page" and record.cause not in alive:
                with _best_effort():
                    self.channels.resolve(self._key(record.cause))
                    self.pipeline.ledger.write([replace(record, status="resolved")])
        # A crash may have left no trace in the ledger. The same request succeeding ends it.
        if not failed and _crash(request.name) not in alive:
            with _best_effort():
                self.channels.resolve(self._key(_crash(request.name)))

    def heartbeat(self) -> None:
        with _best_effort():
            self.channels.heartbeat()

    def _announce(self, found: Sequence[Notice]) -> None:
        told = self._told() if found else {}
        warnings = [each for each in found if each.level == "warn" and each.cause not in told]
        for each in (each for each in found if each.level == "page"):
            if each.cause not in told or told[each.cause].level == "warn":
                self._page(each)
        if warnings:
            lines = notices.digest_lines(warnings) + [f"Log: {self.log_link}"] * bool(self.log_link)
            with _best_effort():
                self.channels.digest(f"latehits {self.pipeline.name}: warnings", lines)
                self.pipeline.ledger.write(
                    self._record(w.cause, "warn", w.summary) for w in warnings
                )

    def _page(self, notice: Notice) -> Told:
        advice = {"what to do": notice.advice} if notice.advice else {}
        self.channels.page(self._alert(notice.cause, notice.summary, advice | notice.details))
        self.pipeline.ledger.write([told := self._record(notice.cause, "page", notice.summary)])
        return told

    def _alert(self, cause: str, summary: str, details: dict[str, str]) -> Alert:
        title = f"latehits {self.pipeline.name}: {summary}"
        return Alert(self._key(cause), title, {**details, "run": self.run_id}, self.log_link)

    def _key(self, cause: str) -> str:
        # Staging and production may share one PagerDuty service.
        return f"latehits/{self.pipeline.name}/{cause}@{self.pipeline.warehouse.name}"

    def _record(self, cause: str, level: str, summary: str) -> Told:
        return Told(cause=cause, level=level, status="sent", summary=summary, run_id=self.run_id)

    def _told(self) -> dict[str, Told]:
        return {each.cause: each for each in self.pipeline.ledger.read(Told)}


@contextmanager
def _best_effort() -> Iterator[None]:
    """What was not delivered is not recorded as sent, so a later run tries again."""
    try:
        yield
    except DeliveryError as error:
        log.error("%s", error)


def _crash(request_name: str) -> str:
    return f"crash/{request_name}"
