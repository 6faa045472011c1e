"""The cost model, and how the benchmark feeds it, against sizes worked out by hand."""

from datetime import date

import pyarrow as pa

from benchmarks.billing_runs import scans_in
from benchmarks.billing_sizes import column_bytes
from latehits.dates import DateRange
from latehits.plan.cost import Scan, Tariff

TEN_DAYS = DateRange(date(2025, 1, 1), date(2025, 1, 10))
MIB = 2**20


def test_logical_sizes_count_utf8_bytes_and_no_nulls():
    rows = [
        {"name": "é", "seen": True, "params": [{"key": "ab", "n": 1}, {"key": None, "n": 2}]},
        {"name": None, "seen": None, "params": []},
    ]
    assert column_bytes([pa.RecordBatch.from_pylist(rows)] * 2) == {
        "name": 2 * (2 + 2),
        "seen": 2 * 1,
        "params.key": 2 * (2 + 2),
        "params.n": 2 * 16,
    }


def test_a_statement_bills_what_it_scans_or_the_minimum_for_each_table():
    tariff = Tariff({"hits": 2}, lambda day: day.day * MIB)
    quarter = Scan("hits", list(TEN_DAYS), 0.25)  # Of twice 55 MiB.
    assert tariff.billed([quarter, Scan("seed", [])]) == 27.5 * MIB
    assert tariff.billed([quarter, Scan("seed", []), Scan("ledger", [])]) == 30 * MIB


def test_a_query_pays_once_for_its_columns_and_a_delete_for_its_partitions(standin, client):
    client.create_dataset("shop")
    client.query_and_wait("""
        create table shop.hits (day date, n int64, note string) partition by day;
        select n from shop.hits where day between '2025-01-07' and '2025-01-09'
        union all select n from shop.hits where day = '2025-01-09';
        delete shop.hits where day between '2025-01-09' and '2025-01-12'
    """)
    sent = [("test", each) for each in standin.jobs[-1].statements[1:]]
    sizes = {"hits": {"day": 8, "n": 100, "note": 1000}}
    scanned = Tariff({"hits": 1108}, lambda _: 1).scanned
    # The 10th is not there yet.
    assert [round(scanned(scan)) for _, [scan] in scans_in(sent, sizes, TEN_DAYS)] == [
        3 * 108,
        1108,
    ]
