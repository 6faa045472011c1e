"""The byte model of the benchmark, against sizes worked out by hand."""

from datetime import date

import pyarrow as pa

from benchmarks.billing_model import History
from benchmarks.billing_sizes import column_bytes

TEN_DAYS = History({"hits": {"day": 8, "n": 100, "note": 1000}}, date(2025, 1, 10), 10)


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


def test_a_merge_pays_once_for_what_it_reads_and_for_the_partitions_it_replaces(standin, client):
    client.create_dataset("shop")
    client.query_and_wait("""
        create table shop.hits (day date, n int64, note string) partition by day;
        merge shop.hits as old
        using (select day, n from shop.hits where day between '2025-01-07' and '2025-01-09')
        as fresh on false
        when not matched by source and day between '2025-01-09' and '2025-01-12' then delete
        when not matched then insert (day, n) values (day, n)
    """)
    # The 7th and 8th are read, the 9th is replaced, and the 10th is not there yet.
    assert TEN_DAYS.read_by(standin.jobs[-1].statements[-1]) == {"hits": 2 * 108 + 1108}
