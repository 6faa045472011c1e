"""How each model of a daily run fared, as the task that built hands it to the models' own."""

import time
from dataclasses import asdict, dataclass
from typing import Any, Self

from latehits.run.flow.batch import Batch

UNCHANGED = "Nothing that it is made from has changed, so it was not built."


@dataclass(frozen=True)
class Report:
    made_at: float
    # How often tasks of the run had been cleared by then.
    clear_number: int
    has_published: bool
    # A sentence for each model that the report speaks for.
    lines: dict[str, str]
    failed: list[str]

    @classmethod
    def of(cls, batch: Batch | None, models: list[str], clear_number: int) -> Self:
        """Speaks for `models`, and for any other that the batch took up."""
        lines = dict.fromkeys(models, UNCHANGED)
        if batch is None:
            return cls(time.time(), clear_number, False, lines, [])
        results, failures = batch.building.outcome.results, batch.building.failures
        failed = list(dict.fromkeys(each.model for each in failures))
        cause = "\n".join(each.sentence(batch.dates) for each in failures) or "The build stopped."
        for name in (each.name for each in batch.plan.models):
            if name in batch.published:
                lines[name] = (
                    f"Built for {batch.dates} in {results[name].seconds:.1f} s, and published."
                )
            elif name in results and results[name].status == "success":
                lines[name] = f"Drafted, but not published. {cause}"
            else:
                lines[name] = f"Not built. {cause}"
        for name in failed:
            lines[name] = "\n".join(f.sentence(batch.dates) for f in failures if f.model == name)
        return cls(time.time(), clear_number, bool(batch.published), lines, failed)

    def as_plain(self) -> dict[str, Any]:
        return asdict(self)
