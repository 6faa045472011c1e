"""Alerts for a run that is one process, as under cron. Airflow's tasks each do their part."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from latehits.alerts.channels import Channels
from latehits.alerts.http import DeliveryError
from latehits.alerts.oncall import OnCall
from latehits.errors import LatehitsError
from latehits.run.commands import daily_command
from latehits.run.flow import BuildFailed, Flow
from latehits.timeline import Timeline

log = logging.getLogger("latehits")


@dataclass(frozen=True)
class Watch:
    """With nobody to tell, it records nothing as told: a run that can must still do it."""

    channels: Channels = field(default_factory=Channels)

    def page_failure(self, flow: Flow, error: BuildFailed) -> None:
        """Call it inside the flow's turn."""
        if self._reaches_someone:
            OnCall(flow, self.channels).page_failure(error)

    def review(self, flow: Flow, listing: Sequence[Timeline], *, has_succeeded: bool) -> None:
        if self._reaches_someone:
            with flow.turn():
                timelines = flow.settle(listing)
                OnCall(flow, self.channels).review(timelines, has_succeeded=has_succeeded)

    @contextmanager
    def over(self, flow: Flow, *, intraday: bool) -> Iterator[None]:
        """Pages for an error that ends the run, and sends the heartbeat unless it is stopped."""
        alerts = OnCall(flow, self.channels)
        try:
            yield
        except Exception as error:
            if self._reaches_someone:
                cause = str(error) if isinstance(error, LatehitsError) else repr(error)
                command = daily_command(flow.pipeline, flow.run.day, intraday=intraday)
                try:
                    alerts.page_crash("the run failed", {"error": cause, "to resume": command})
                except DeliveryError as undelivered:
                    log.error("%s", undelivered)
            if not intraday:
                alerts.heartbeat()
            raise
        if not intraday:  # Intraday runs would hide a dead daily one.
            alerts.heartbeat()

    @property
    def _reaches_someone(self) -> bool:
        return bool(self.channels.pagerduty or self.channels.slack)
