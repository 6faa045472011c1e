"""Who has asked for a run, and when."""

import re
import uuid
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any

from latehits.dates import DateRange
from latehits.facts import Attempt
from latehits.plan.request import Request
from latehits.shards import fingerprint_of

_LONGEST_LABEL = 63


@dataclass(frozen=True)
class Caller:
    # Of the run. Each of its tasks and retries has the same.
    id: str
    actor: str
    reason: str = ""
    # The newest day to load. By default, the day before `as_of` in each property's zone.
    day: date | None = None
    as_of: datetime = field(default_factory=lambda: datetime.now(UTC))

    def attempt(self, request: Request, dates: DateRange, /, **more: Any) -> Attempt:
        fields: dict[str, Any] = {
            "batch_id": uuid.uuid4().hex,
            "run_id": self.id,
            "operation": request.operation,
            "actor": self.actor,
            "reason": "healing" if request.kind == "healing" else self.reason,
            "request": request.name,
            "is_resume": request.resume,
            "start_date": dates.start,
            "end_date": dates.end,
            "models": "",
            "started_at": (now := datetime.now(UTC)),
            "finished_at": now,
        }
        return Attempt(**fields | more)

    def labels(self, pipeline: str, operation: str) -> dict[str, str]:
        values = {"pipeline": pipeline, "run": self.id, "operation": operation}
        return {name: job_label(value) for name, value in values.items()}


def job_label(text: str) -> str:
    """In the form that BigQuery takes. A label that is cut stays distinct through a hash."""
    label = re.sub(r"[^a-z0-9_-]", "_", text.lower())
    return label if len(label) <= _LONGEST_LABEL else f"{label[:46]}-{fingerprint_of(text)}"
