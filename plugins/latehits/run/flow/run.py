"""Who is building, and why."""

import re
from dataclasses import dataclass
from datetime import date, datetime

from latehits.plan.planner import Reprocess
from latehits.shards import fingerprint_of

_LONGEST_LABEL = 63


@dataclass(frozen=True)
class Run:
    id: str
    actor: str
    reason: str = ""
    # None for a daily run.
    request: Reprocess | None = None
    # The newest day to load. By default, the day before `as_of` in each property's zone.
    day: date | None = None
    as_of: datetime | None = None
    # `preview` or `erase`, for a run that is neither a reprocess nor a daily one.
    purpose: str = ""

    @property
    def operation(self) -> str:
        return self.purpose or ("reprocessing" if self.request else "scheduled")

    @property
    def request_name(self) -> str:
        return self.request.name if self.request else self.purpose or "daily"

    def labels(self, pipeline: str) -> dict[str, str]:
        values = {"pipeline": pipeline, "run": self.id, "operation": self.operation}
        return {name: job_label(value) for name, value in values.items()}


def job_label(text: str) -> str:
    """In the form that BigQuery takes. A label that is cut stays distinct through a hash."""
    label = re.sub(r"[^a-z0-9_-]", "_", text.lower())
    return label if len(label) <= _LONGEST_LABEL else f"{label[:46]}-{fingerprint_of(text)}"
