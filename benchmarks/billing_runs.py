"""Runs a pipeline against the stand-in, publishing included, and says what each statement read."""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import pytest

from latehits.dates import DateRange
from latehits.plan.cost import Scan
from tests.bigquery.path_support import site_on
from tests.bigquery.plain_dbt import EXPORT_DATASET
from tests.bigquery.standin import StandIn

# The name under which the export's shards are sized.
RAW = "events_*"
_DRAFT = re.compile(r"ops_draft_\w+?_[0-9a-f]{8}_[0-9a-f]{8}_(\w+)")
# A statement of the stand-in, with who spends it: a model, `tests`, or a step such as `publish`
Sent = tuple[str, Any]
# For each table, what a day adds to each leaf column.
Sizes = Mapping[str, Mapping[str, float]]


@dataclass(frozen=True)
class Runs:
    standin: Any
    site: Any

    def rebuild(self, days: DateRange) -> list[Sent]:
        """In as few batches as may be, which is the cheapest that a rebuild can be."""
        return self._sent_by(
            lambda: self.site.reprocess(days.start, days.end, batch_days=len(days))
        )

    def daily(self, day: date) -> list[Sent]:
        return self._sent_by(lambda: self.site.run(str(day)))

    def grouping(self, view: str, columns: str) -> list[Sent]:
        """A reader's query, grouped by its first column."""
        pipeline = self.site.pipeline()
        query = f"select {columns} from {pipeline.graph.models[view].relation} group by 1"
        return self._sent_by(lambda: pipeline.warehouse.query(query))

    def _sent_by(self, run: Callable[[], object]) -> list[Sent]:
        already_sent = len(self.standin.jobs)
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            run()
        return [
            (_spender(job.labels["model"], statement), statement)
            for job in self.standin.jobs[already_sent:]
            if not job.is_dry_run
            for statement in job.statements
        ]


@contextmanager
def on_standin(name: str, scratch: Path, **blocks: Any) -> Iterator[Runs]:
    with StandIn() as standin, pytest.MonkeyPatch.context() as patch:
        standin.catalog.add_dataset(EXPORT_DATASET)
        blocks["ga4"] = {"marts": {}, **blocks.get("ga4", {})}
        yield Runs(standin, site_on(standin, patch, scratch, name=name, **blocks))


def scans_in(
    sent: Sequence[Sent], sizes: Sizes, held: DateRange
) -> Iterator[tuple[str, list[Scan]]]:
    """Of each statement, in a warehouse that holds those days, of which the last is new."""
    # The statement that publishes a draft tells which dates that holds.
    drafts = {s.table: s for _, each in sent if each.statement_type == "INSERT" for s in each.scans}
    for spender, statement in sent:
        is_delete = statement.statement_type == "DELETE"
        read: dict[str, dict[date, set[str]]] = {}
        for scan in (each for each in statement.scans if each.columns):
            columns = read.setdefault(scan.table, defaultdict(set))
            draft = drafts.get(scan.table, scan) if _DRAFT.search(scan.table) else scan
            is_shard = _model_of(scan.table) == RAW
            for day in [date.fromisoformat(scan.table[-8:])] if is_shard else held:
                # A month's totals are filed under its first day.
                filed = (
                    day.replace(day=1) if (scan.partition_column or "").endswith("_month") else day
                )
                if scan.reads(filed) and draft.reads(filed) and not (is_delete and day == held.end):
                    columns[day] |= scan.columns
        yield spender, [_scan(table, days, sizes, is_delete) for table, days in read.items()]


def _scan(table: str, days: Mapping[date, set[str]], sizes: Sizes, is_whole: bool) -> Scan:
    """Each column of each partition counts once, however often the statement reads it."""
    columns = sizes.get(name := _model_of(table), {})
    read = sum(columns.get(column, 0) for own in days.values() for column in own)
    return Scan(
        name, days.keys(), 1 if is_whole else read / (sum(columns.values()) * len(days) or 1)
    )


def _model_of(table: str) -> str:
    name = table.rpartition(".")[2]
    return draft[1] if (draft := _DRAFT.fullmatch(name)) else RAW if name[:7] == "events_" else name


def _spender(label: str, statement: Any) -> str:
    creates = statement.statement_type == "CREATE_TABLE_AS_SELECT"
    return "tests" if creates and _model_of(statement.target) != label else label
