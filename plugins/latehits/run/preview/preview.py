"""Drafts a reprocess as one plan in a sandbox, and reads the drafts. It needs no lease."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from rich.filesize import decimal

from latehits.errors import BadInput
from latehits.facts import Erased
from latehits.ledger.store import table_of
from latehits.plan.batches import Batch
from latehits.plan.plan import Plan
from latehits.plan.planning import plan_batch
from latehits.run.building import Building
from latehits.run.changes import what_changed
from latehits.run.checks import failing_days
from latehits.run.outcome import unreadable
from latehits.run.preview.differences import channel_lines, table_lines
from latehits.run.preview.unmatched import unmatched_settings
from latehits.run.run import Run


@dataclass(frozen=True)
class Findings:
    # Paragraphs for a terminal or a task's log.
    text: str
    # What would make the reprocess fail.
    failures: Sequence[str] = ()

    @property
    def verdict(self) -> str:
        return "\n".join(["The reprocess would fail.", *self.failures])


def preview(run: Run) -> Findings:
    if all(model.is_direct for model in run.pipeline.graph.models.values()):
        raise BadInput(
            "A dbt project of your own writes in place, so it has no preview. Try a dry run."
        )
    events, started_at = run.list_events(), datetime.now(UTC)
    with run.pipeline.warehouse.sandbox(table_of(Erased), keep=False) as warehouse:
        pipeline = replace(run.pipeline, warehouse=warehouse)
        labels = run.caller.labels(pipeline.name, "preview")
        warehouse.label_jobs(labels)
        state = pipeline.state([*events, *pipeline.list_feeds(events)])
        days = {day for batch in run.batches(state) for day in batch.days}
        state = pipeline.inspected(state, days)
        faults = [failure.message for _, failure in unreadable(run.request, state)]
        if not days:
            why = "no shard of them can be loaded" if faults else "they are up to date"
            return Findings(f"Nothing to preview on these days: {why}.", faults)
        # One plan for all the batches, since none of them could read another's drafts.
        plan = _within_limit(plan_batch(state, Batch(run.request, days)), warehouse.most_shards)
        run.say(
            f"Preview of {plan.batch.dates}. It costs a build, and one more read of the rows to"
            " compare. Nothing is published."
        )
        building = Building(pipeline, run.caller.id, labels, plan, is_preview=True)
        building.draft_and_audit()
        changes = [f"  {each}" for each in what_changed(state)]
        paragraphs = [
            ["What has changed since the last build:", *changes]
            if changes
            else ["No setting and no SQL has changed since the last build."],
            table_lines(building),
            channel_lines(building),
            [*unmatched_settings(building), *_warnings(building), *_left_out(building)],
        ]
        billed = warehouse.bytes_billed(started_at) or building.outcome.bytes_billed
    if (price := warehouse.price_usd(billed)) is not None:
        paragraphs.append([f"Billed: {decimal(billed)}, about ${price:,.2f}."])
    failures = [f"{e.node}: {e.message}" for e in building.failures if e.message not in faults]
    text = "\n\n".join("\n".join(lines) for lines in paragraphs if lines)
    return Findings(text, [*dict.fromkeys(faults), *failures])


def _within_limit(plan: Plan, most_shards: int | None) -> Plan:
    if most_shards and len(plan.shards) > most_shards:
        raise BadInput(
            f"A preview is built in one step, which can read {most_shards} shards, and"
            f" {plan.batch.dates} takes {len(plan.shards):,}. Preview a shorter range, or select"
            " models that build on the staged rows."
        )
    return plan


def _warnings(building: Building) -> Iterator[str]:
    rows: Counter[tuple[str, str]] = Counter()
    for test in (each for each in building.plan.tests if each.level != "block"):
        aside = test.stored_in and building.warehouse.quoted(building.drafts.failures_of(test))
        for check in failing_days(building, replace(test, stored_in=aside)):
            rows[check.test, check.level] += check.failing_rows
    for (name, level), count in sorted(rows.items()):
        yield f"The test {name} would {level}, for {count:,} row(s)."


def _left_out(building: Building) -> Iterator[str]:
    in_place = [m.name for m in building.plan.models if m.name not in building.drafts.tables]
    if in_place:
        yield f"Not previewed, since dbt writes them in place: {', '.join(in_place)}."
