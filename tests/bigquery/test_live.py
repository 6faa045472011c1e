"""Builds the hard cases on a real BigQuery project, and compares the tables with DuckDB's.

    LATEHITS_LIVE_PROJECT=my-project pytest -m live

It uses default credentials, creates three datasets in US with random names, and drops them.
"""

import os
import uuid

import pytest
from google.cloud import bigquery

from latehits.facts import Attempt
from tests.support import cases
from tests.support.events import write_days
from tests.support.site import Site

from .engines import _comparable, differences, duckdb_tables

PROJECT = os.environ.get("LATEHITS_LIVE_PROJECT")
pytestmark = [
    pytest.mark.live,
    pytest.mark.skipif(not PROJECT, reason="LATEHITS_LIVE_PROJECT names no project"),
]


@pytest.fixture
def live():
    """A client, and the names of the export's dataset and the marts'."""
    client = bigquery.Client(PROJECT, location="US")
    export, marts = (f"latehits_test_{uuid.uuid4().hex}" for _ in range(2))
    client.create_dataset(export)
    yield client, export, marts
    for name in (export, marts, f"{marts}_ops"):
        client.delete_dataset(name, delete_contents=True, not_found_ok=True)


def test_bigquery_builds_what_duckdb_builds(live, tmp_path):
    client, export, marts = live
    embedded = Site(tmp_path / "duckdb")
    first, last = write_days(embedded.export, cases.ROWS)
    config = bigquery.LoadJobConfig(source_format="PARQUET")
    config.parquet_options = bigquery.ParquetOptions.from_api_repr({"enableListInference": True})
    for file in embedded.export.iterdir():
        with file.open("rb") as shard:
            client.load_table_from_file(shard, f"{export}.{file.stem}", job_config=config).result()
    block = {"project": PROJECT, "dataset": marts, "export_dataset": export}
    site = Site(tmp_path / "bigquery", bigquery=block | {"maximum_bytes_billed": 2**30})
    pipeline = site.pipeline()

    examined = site.cli("doctor")
    assert examined.returncode == 0, examined.stdout
    embedded.reprocess(first, last)
    site.reprocess(first, last)
    site.reprocess(first, last)  # The tables exist now, so this one replaces rows.

    built = {
        table.table_id: _comparable(
            map(dict, client.query_and_wait(f"select * from `{table.reference}`"))
        )
        for table in client.list_tables(marts)
        if not table.table_id.startswith("ops_")
    }
    assert differences(built, duckdb_tables(embedded.warehouse)) == {}
    assert all(batch.bytes_billed for batch in pipeline.ledger.read(Attempt))
    holder, rival = (site.pipeline().warehouse.lease("ga4") for _ in range(2))
    assert holder.try_acquire()
    assert not rival.try_acquire()
    holder.release()
