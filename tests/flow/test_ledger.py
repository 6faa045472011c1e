"""What a build leaves in the ledger."""

from dataclasses import fields

import duckdb
import pytest

from latehits.cli.building import run_daily, run_reprocess
from latehits.dates import DateRange
from latehits.errors import BadInput, LatehitsError
from latehits.facts import Arrival, Attempt, Check, DayRow, Told
from latehits.plan.request import Request
from latehits.run.caller import job_label
from latehits.run.status import status_of
from tests.support.in_memory import InMemory
from tests.support.orders import EXAMPLE, Orders, ago

# People's own queries read these.
DOCUMENTED = {
    DayRow: "property_id day status pending_models is_final shard_kind fingerprint source_rows"
    " loaded_rows operation run_id model_hashes failure_causes failed_runs failed_run_id",
    Attempt: "batch_id run_id operation actor reason request is_resume start_date end_date"
    " models status started_at finished_at source_rows duplicate_rows loaded_rows bytes_billed"
    " error",
    Arrival: "property_id day fingerprint shard_kind age_days loaded_rows loaded_at",
    Check: "test property_id day level failing_rows stored_in run_id",
    Told: "cause level status summary run_id",
}


@pytest.fixture
def orders(tmp_path):
    orders = Orders(tmp_path)
    for days_ago in range(1, 7):
        orders.write(days_ago, days_ago)
    return orders


def reprocess(pipeline, first, last, **options):
    request = Request(DateRange(ago(first), ago(last)), **options)
    run_reprocess(pipeline, request, "", dry_run=False)


def states(pipeline):
    return " ".join(status_of(pipeline).properties[0].states.values())


@pytest.mark.parametrize("kind", DOCUMENTED)
def test_the_documented_tables_keep_their_columns(kind):
    assert set(DOCUMENTED[kind].split()) <= {each.name for each in fields(kind)}


def test_a_newer_format_is_refused(orders):
    pipeline = orders.pipeline()
    pipeline.ledger.write([DayRow(property_id="default", day=ago(1), status="built")])
    with duckdb.connect(orders.warehouse.path) as database:
        database.execute("update ops_ledger set format_version = 4")
    with pytest.raises(BadInput, match=r"format 4.*Upgrade latehits"):
        reprocess(pipeline, 1, 1)


def test_a_selection_without_staging_neither_advances_a_fingerprint_nor_clears_a_failure():
    orders = InMemory(days=6)
    pipeline = orders.pipeline(lookback_days=0)
    with pytest.raises(BadInput, match="Nothing is staged"):
        reprocess(pipeline, 6, 1, select=["sessions"])
    reprocess(pipeline, 6, 1)
    orders.write(5)
    orders.spoil(3)
    with pytest.raises(LatehitsError, match="is_sound failed"):
        reprocess(pipeline, 3, 3)
    reprocess(pipeline, 6, 1, select=["sessions"])
    assert states(pipeline) == "final restated final unfinished final provisional"


def test_changed_sql_makes_days_stale_which_no_run_rebuilds_unasked(orders):
    reprocess(orders.pipeline(lookback_days=0), 6, 1)
    sql = (EXAMPLE / "orders/models/daily_sales.sql").read_text()
    commented = orders.pipeline({"models/daily_sales.sql": f"-- A note.\n{sql}"}, lookback_days=0)
    assert "stale" not in states(commented)

    doubled = {"models/daily_sales.sql": sql.replace("sum(amount)", "sum(amount * 2)")}
    pipeline = orders.pipeline(doubled, lookback_days=0)
    run_daily(pipeline, None)
    assert states(pipeline) == "stale stale stale stale stale provisional"
    assert orders.sales() == {1: 2, 2: 2, 3: 3, 4: 4, 5: 5, 6: 6}


def test_job_labels_are_valid_and_distinct():
    assert (
        job_label("ga4_daily/Manual__2024-01-01T06:00+00")
        == "ga4_daily_manual__2024-01-01t06_00_00"
    )
    long = [job_label("é" * 70 + end) for end in "ab"]
    assert [len(each) for each in long] == [63, 63]
    assert long[0] != long[1]
