"""Drafts a reprocess as one plan, reads the drafts, and drops them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Self

from rich.filesize import decimal

from latehits.dates import DateRange
from latehits.errors import BadInput
from latehits.plan.inventory import Inventory
from latehits.plan.plan import Plan
from latehits.plan.records import DefinitionRecord
from latehits.run.changes import what_changed
from latehits.run.flow import Flow
from latehits.run.flow.building import Building
from latehits.run.flow.measures import changed_checks
from latehits.run.flow.publishing import Publisher
from latehits.run.preview.differences import channel_lines, table_lines
from latehits.run.preview.unmatched import unmatched_settings


@dataclass(frozen=True)
class Findings:
    # Paragraphs for a terminal or a task's log.
    text: str
    # What would make the reprocess fail.
    failures: Sequence[str] = ()

    @property
    def verdict(self) -> str:
        return "\n".join(["The reprocess would fail.", *self.failures])


@dataclass(frozen=True)
class Preview:
    """Make it, and carry it out, inside the flow's turn."""

    flow: Flow
    # None if the request leaves nothing to build.
    plan: Plan | None

    @classmethod
    def of(cls, flow: Flow, inventory: Inventory) -> Self:
        """One plan for all the batches, since none of them could read another's drafts."""
        request, pipeline = flow.run.request, flow.pipeline
        assert request
        if all(model.is_direct for model in inventory.graph.models.values()):
            raise BadInput(
                "A dbt project of your own writes in place, so it has no preview. Try a dry run."
            )
        days = {day for dates in flow.batches(request, inventory.timelines) for day in dates}
        if not days:
            return cls(flow, None)
        order = flow.order(request.dates, pipeline.graph.select(request.select))
        plan = flow.plan(replace(order, days=days), inventory)
        if (most := pipeline.warehouse.most_shards) and len(plan.shards) > most:
            raise BadInput(
                f"A preview is built in one step, which can read {most} shards, and"
                f" {request.dates} takes {len(plan.shards):,}. Preview a shorter range, or select"
                " models that build on the staged rows."
            )
        return cls(flow, plan)

    @property
    def announcement(self) -> str:
        if self.plan is None:
            return "Nothing to preview: every day asked for is up to date."
        return (
            f"Preview of {DateRange.spanning(self.plan.order.days)}. It costs a build, and one"
            " more read of the rows to compare. Nothing is published."
        )

    def carry_out(self) -> Findings:
        if self.plan is None:
            return Findings("")
        flow, warehouse, started_at = self.flow, self.flow.pipeline.warehouse, datetime.now(UTC)
        number = Publisher(flow.ledger, 0, self.plan.inventory.targets).next_number
        building = Building(flow.pipeline, flow.run, self.plan, number, stores_failures_aside=True)
        try:
            building.draft()
            changes = what_changed(self.plan.inventory, flow.ledger.read(DefinitionRecord))
            paragraphs = [
                ["What has changed since the last build:", *(f"  {each}" for each in changes)]
                if changes
                else ["No setting and no SQL has changed since the last build."],
                table_lines(building),
                channel_lines(building),
                [*unmatched_settings(building), *_warnings(building), *_left_out(building)],
            ]
        finally:
            warehouse.drop(building.drafts.leftovers(building.present(), of_this_attempt=True))
        billed = warehouse.bytes_billed(started_at) or building.outcome.bytes_billed
        if (price := warehouse.price_usd(billed)) is not None:
            paragraphs.append([f"Billed: {decimal(billed)}, about ${price:,.2f}."])
        return Findings(
            "\n\n".join("\n".join(lines) for lines in paragraphs if lines),
            [f"{each.node}: {each.message}" for each in building.failures],
        )


def _warnings(building: Building) -> Iterator[str]:
    quoted, drafts = building.warehouse.quoted, building.drafts
    tests = [
        replace(each, stored_in=each.stored_in and quoted(drafts.failures_of(each)))
        for each in building.plan.tests
        if each.level != "block"
    ]
    rows: Counter[tuple[str, str]] = Counter()
    for check in changed_checks(building, (), tests).values():
        rows[check.test, check.level] += check.failing_rows
    for (test, level), count in sorted(rows.items()):
        yield f"The test {test} would {level}, for {count:,} row(s)."


def _left_out(building: Building) -> Iterator[str]:
    in_place = [m.name for m in building.plan.models if m.name not in building.drafts.tables]
    if in_place:
        yield f"Not previewed, since dbt writes them in place: {', '.join(in_place)}."
