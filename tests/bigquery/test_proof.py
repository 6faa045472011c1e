"""latehits' own flow, with dbt's adapter, beside the same flow on DuckDB.

Every model that the project holds is built, so a new one is covered as it is.
"""

import re
from dataclasses import dataclass
from datetime import date

import pyarrow as pa
import pytest

from latehits.dates import DateRange
from latehits.demo.telemetry import TELEMETRY_SCHEMA
from tests.support import cases, records
from tests.support.events import SCHEMA_2020, by_day, event, item, page_view, write_shard
from tests.support.site import ALL_MARTS, Site

from . import rules
from .engines import bigquery_tables, copy_shards, differences, duckdb_tables
from .path_support import site_on
from .plain_dbt import DATASET, EXPORT_DATASET
from .standin import StandIn
from .standin.arrow import table_from_arrow
from .standin.catalog import Table

DAY_1, DAY_2, DAY_60 = map(date.fromisoformat, (cases.DAY_1, cases.DAY_2, cases.DAY_60))
RECORDS = f"{EXPORT_DATASET}.records"
BROWSING = [
    event(name, cases.T0, device="browsing", items=[item("hat", 5.0)])
    for name in ("view_item", "add_to_cart")
]
STEPS = ["first build", "incremental run", "reprocess"]
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("proof")]


@dataclass
class Step:
    pipeline: str
    operation: str
    jobs: list
    bigquery: dict
    duckdb: dict


class Twins:
    """One source, loaded into both engines."""

    def __init__(self, folder, standin, patch):
        self.standin, self.steps = standin, {}
        self.records = folder / "records"
        telemetry = {**records.CASE_SETTINGS, "folder": self.records, "lookback_days": 1}
        self.embedded = Site(folder / "duckdb", ga4=ALL_MARTS, telemetry=telemetry)
        telemetry |= {"table": RECORDS}
        self.export = self.embedded.export
        self.google = site_on(standin, patch, folder / "google", ga4=ALL_MARTS, telemetry=telemetry)

    def put_records(self, rows):
        """Replace the inserted days of these rows, and leave the others' fingerprints alone."""
        records.write_days(self.records, rows)
        catalog = self.standin.catalog
        empty = table_from_arrow(RECORDS, TELEMETRY_SCHEMA.empty_table(), "inserted_at")
        table = catalog.find(RECORDS) or catalog.create(empty)
        days = set(map(table.partition_of, rows))
        table.rows = [row for row in table.rows if table.partition_of(row) not in days] + rows
        catalog.touch(table, days)

    def step(self, name, title, dates):
        """A daily run for a day, or a reprocess of a range."""
        already_sent, is_reprocess = len(self.standin.jobs), isinstance(dates, DateRange)
        for site in (self.embedded, self.google):
            if is_reprocess:
                site.reprocess(dates.start, dates.end, pipeline=name, batch_days=60)
            else:
                site.run(str(dates), pipeline=name)
        self.steps[name, title] = Step(
            name,
            "reprocessing" if is_reprocess else "scheduled",
            self.standin.jobs[already_sent:],
            bigquery_tables(self.standin),
            duckdb_tables(self.embedded.warehouse),
        )


def run_ga4(twins):
    rows, export, catalog = by_day(cases.ROWS + BROWSING), twins.export, twins.standin.catalog
    decoy = [page_view(cases.T0, device="decoy")]

    write_shard(export, DAY_1, rows[DAY_1])
    write_shard(export, DAY_1, decoy, "fresh")
    copy_shards(export, twins.standin)
    for name in ("events_20240301_backup", "pseudonymous_users_20240301"):
        copy = pa.Table.from_pylist([{"event_name": "decoy"}], SCHEMA_2020)
        catalog.create(table_from_arrow(f"{EXPORT_DATASET}.{name}", copy))
    for name in ("events_latest", "events_20240315"):
        view = {"view": {"query": f"select * from `{EXPORT_DATASET}.events_20240301`"}}
        catalog.create(Table(f"{EXPORT_DATASET}.{name}", [], properties=view))
    twins.step("ga4", "first build", DAY_1)

    write_shard(export, DAY_2, rows[DAY_2])
    write_shard(export, DAY_2, decoy, "intraday")
    copy_shards(export, twins.standin)
    twins.step("ga4", "incremental run", DAY_2)

    # The first day's shard expires, which leaves only its fresh one.
    (export / "events_20240301.parquet").unlink()
    catalog.drop(f"{EXPORT_DATASET}.events_20240301")
    write_shard(export, DAY_60, rows[DAY_60], "intraday")
    copy_shards(export, twins.standin)
    twins.step("ga4", "reprocess", DateRange(DAY_1, DAY_60))


def run_telemetry(twins):
    earlier = [row for row in records.CASES if row["inserted_at"] < records.moment(3, 0)]
    later = [row for row in records.CASES if row not in earlier]
    twins.put_records(earlier)
    twins.step("telemetry", "first build", records.day(2))

    twins.put_records(later)
    twins.step("telemetry", "incremental run", records.day(4))

    # One record falls back to the version of another day, and one has none left.
    withdrawn = {("corrected", 2), ("plain", 1)}
    twins.put_records([r for r in later if (r["primary_key"], r["version"]) not in withdrawn])
    twins.step("telemetry", "reprocess", DateRange(records.day(3), records.day(4)))


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("proof")
    with StandIn() as standin, pytest.MonkeyPatch.context() as patch:
        twins = Twins(folder, standin, patch)
        run_ga4(twins)
        run_telemetry(twins)
        yield twins


@pytest.fixture(params=[(p, s) for p in ("ga4", "telemetry") for s in STEPS], ids=" ".join)
def step(twins, request):
    return twins.steps[request.param]


def test_the_analyzer_accepts_every_statement(step):
    assert rules.refused(step.jobs) == []
    assert {"ledger", "listing"} <= {job.labels.get("model") for job in step.jobs}


def test_every_table_equals_duckdbs(step):
    assert differences(step.bigquery, step.duckdb) == {}


def test_every_read_of_a_partitioned_table_has_constant_dates(step):
    assert any(scan.partition_column for job in step.jobs for scan in job.scans)
    assert rules.unpruned(step.jobs) == []


def test_no_statement_expands_to_many_scans_or_scans_a_shard_twice(step):
    assert any(job.expanded_scans for job in step.jobs)
    assert rules.too_complex(step.jobs) + rules.shards_scanned_again(step.jobs) == []


def test_every_job_is_labelled(twins, step):
    expected = {"app": "latehits", "pipeline": step.pipeline, "operation": step.operation}
    assert rules.unlabelled(step.jobs, **expected) == []
    [run] = {job.labels["run"] for job in step.jobs if job.sql}
    assert run.startswith("cli_")
    models = twins.embedded.pipeline(step.pipeline).graph.models
    for job in step.jobs:
        for statement in job.statements:
            dataset, _, written = (statement.target or "").rpartition(".")
            if dataset == DATASET and written in models:  # One job publishes them all.
                assert job.labels["model"] == "publish"
            elif drafted := re.fullmatch(r"ops_draft_\w+_[0-9a-f]{8}_(\w+)", written):
                assert job.labels["model"] in (drafted[1], "publish")


def test_every_model_is_compared_on_rows_and_partitioned_unless_it_says_why(twins):
    built = twins.steps["telemetry", "reprocess"].bigquery
    without_rows = []
    for name, model in twins.embedded.pipeline().project.graph().models.items():
        table = twins.standin.catalog.table(f"{DATASET}.{name}")
        if not built.get(name, table.rows) and "custom" not in model.groups:
            without_rows.append(name)
        assert table.partition_column == (None if table.view_query else model.date_column)
    # A break takes a week of history. tests/tracking/test_bigquery.py compares those.
    assert without_rows == ["fct_tracking_breaks"]


@pytest.mark.parametrize(
    ("title", "shards"),
    [
        ("first build", ["events_20240301"]),
        ("incremental run", ["events_20240301", "events_20240302"]),
        ("reprocess", ["events_20240302", "events_intraday_20240429"]),
    ],
)
def test_a_run_reads_each_planned_shard_once_and_no_other(twins, title, shards):
    read = rules.shards_read(twins.steps["ga4", title].jobs)
    assert read == {f"{EXPORT_DATASET}.{name}": 1 for name in shards}


def test_the_day_whose_shard_expired_keeps_its_rows(twins):
    before, after = (twins.steps["ga4", title].bigquery["stg_ga4__events"] for title in STEPS[1:])
    assert not before - after
    assert (after - before).total() == 1  # Day 60's purchase.


def test_no_run_replaces_a_staging_table_that_an_earlier_one_made(twins):
    for (_, title), step in twins.steps.items():
        staging = {
            statement.statement_type
            for job in step.jobs
            for statement in job.statements
            if f"{DATASET}.stg_" in (statement.target or "")
        }
        assert "INSERT" in staging or title != "first build"
        assert staging <= {"CREATE_VIEW", "DELETE", "INSERT"}
