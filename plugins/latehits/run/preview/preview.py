"""Drafts a reprocess as one plan in a sandbox, and reads the drafts. It needs no lease."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime

from rich.filesize import decimal

from latehits.dates import in_words
from latehits.errors import BadInput
from latehits.facts import Check, Erased
from latehits.ledger.store import table_of
from latehits.plan.batches import Batch
from latehits.plan.plan import Plan
from latehits.plan.planning import plan_batch
from latehits.run.building import Building
from latehits.run.changes import what_changed
from latehits.run.checks import failing_days
from latehits.run.outcome import unreadable
from latehits.run.preview.channels import by_channel
from latehits.run.preview.differences import differences
from latehits.run.preview.findings import Findings, Section
from latehits.run.preview.unmatched import unmatched_settings
from latehits.run.run import Run


def preview(run: Run, *, keep: bool = False) -> Findings:
    if all(model.is_direct for model in run.pipeline.graph.models.values()):
        raise BadInput(
            "A dbt project of your own writes in place, so it has no preview. Try a dry run."
        )
    events, started_at = run.list_events(), datetime.now(UTC)
    with run.pipeline.warehouse.sandbox(table_of(Erased), keep=keep) as warehouse:
        pipeline = replace(run.pipeline, warehouse=warehouse)
        labels = run.caller.labels(pipeline.name, "preview")
        warehouse.label_jobs(labels)
        state = pipeline.state([*events, *pipeline.list_feeds(events)])
        days = {day for batch in run.batches(state) for day in batch.days}
        state = pipeline.inspected(state, days)
        faults = [failure.message for _, failure in unreadable(run.request, state)]
        if not days:
            why = "no shard of them can be loaded" if faults else "they are up to date"
            return Findings([Section(lines=[f"Nothing to preview on these days: {why}."])], faults)
        # One plan for all the batches, since none of them could read another's drafts.
        plan = _within_limit(plan_batch(state, Batch(run.request, days)), warehouse.most_shards)
        run.say(
            f"Preview of {plan.batch.dates}. It costs a build, and reads of the rows to"
            " compare. Nothing is published."
        )
        building = Building(pipeline, run.caller.id, labels, plan, is_preview=True)
        building.drafts = replace(building.drafts, shows_all=keep)
        building.draft_and_audit()
        changes = what_changed(state)
        sections = [
            Section("What has changed since the last build:", changes)
            if changes
            else Section(lines=["No setting and no SQL has changed since the last build."]),
            *differences(building),
            by_channel(building),
            Section(lines=[*unmatched_settings(building), *_tests(building), *_left_out(building)]),
        ]
        billed = warehouse.bytes_billed(started_at) or building.outcome.bytes_billed
    if (price := warehouse.price_usd(billed)) is not None:
        sections.append(Section(lines=[f"Billed: {decimal(billed)}, about ${price:,.2f}."]))
    if keep:
        where = warehouse.describe_schema(warehouse.work_schema)
        sections.append(Section(lines=[f"Kept: each table as it would be is in {where}"]))
    failures = [f"{e.node}: {e.message}" for e in building.failures if e.message not in faults]
    return Findings(sections, [*dict.fromkeys(faults), *failures])


def _within_limit(plan: Plan, most_shards: int | None) -> Plan:
    if most_shards and len(plan.shards) > most_shards:
        raise BadInput(
            f"A preview is built in one step, which can read {most_shards} shards, and"
            f" {plan.batch.dates} takes {len(plan.shards):,}. Preview a shorter range, or select"
            " models that build on the staged rows."
        )
    return plan


def _tests(building: Building) -> Iterator[str]:
    failing: defaultdict[tuple[str, str], list[Check]] = defaultdict(list)
    for test in building.plan.tests:
        aside = test.stored_in and building.warehouse.quoted(building.drafts.failures_of(test))
        for check in failing_days(building, replace(test, stored_in=aside)):
            failing[check.test, check.level].append(check)
    for (name, level), checks in sorted(failing.items()):
        rows, days = sum(e.failing_rows for e in checks), in_words({e.day for e in checks})
        yield f"The test {name} would {level}, for {rows:,} row(s) on {days}."


def _left_out(building: Building) -> Iterator[str]:
    in_place = [m.name for m in building.plan.models if m.name not in building.drafts.tables]
    if in_place:
        yield f"Not previewed, since dbt writes them in place: {', '.join(in_place)}."
