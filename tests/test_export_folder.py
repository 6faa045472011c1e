"""Listing the GA4 export on disk. tests/models/test_shards.py loads what is listed."""

import gzip
import os
from datetime import date, datetime

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from latehits.errors import BadInput
from latehits.facts import Told
from latehits.ledger.store import Ledger
from latehits.sources.export_folder import ExportFolder
from latehits.sources.files import GA4_SHARD_FILE, DatedFiles
from latehits.warehouses.duckdb import DuckDBWarehouse

TOLD = Told(cause="a", level="warn", status="sent", summary="", run_id="b")
DAY = date(2020, 12, 25)
JSON = b'{"event_name": "page_view", "event_timestamp": "1"}\n'


def parquet(**columns):
    sink = pa.BufferOutputStream()
    pq.write_table(pa.table(columns), sink, compression="none")
    return sink.getvalue().to_pybytes()


PARQUET = parquet(event_name=["page_view"], event_timestamp=[1])


def listed(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    source = ExportFolder(folder)
    shard = source.shards()[DAY]
    return shard if shard.fault else source.inspected(shard)


@pytest.mark.parametrize(
    "names",
    [
        [
            "events_20201225.parquet/part-00000.parquet",
            "events_20201225.parquet/part-00001.parquet",
        ],
        ["events_20201225/000000000000", "events_20201225/deeper/more"],
        ["event_date=20201225/part-00007-5f3a.c000.snappy.parquet"],
        ["event_date=2020-12-25/data_0.parquet"],
        ["events_20201225.snappy.parquet"],
        ["EVENTS_2020-12-25.GZ"],
        ["events_20201225"],
        ["events_20201225000000000000", "events_20201225000000000001"],
        ["events_20201225.json-000000000000.gz"],
        ["events_20201225-1.json", "events_20201225-2.json"],
    ],
    ids=lambda names: names[0],
)
@pytest.mark.parametrize(
    ("content", "form"), [(PARQUET, "parquet"), (gzip.compress(JSON), "gzip")], ids=["pq", "gz"]
)
def test_a_day_is_found_under_any_usual_name_and_read_by_its_content(
    tmp_path, names, content, form
):
    litter = ["events_20201225/_SUCCESS", "events_20201225.parquet.tmp", "events_20201225 (1).json"]
    files = dict.fromkeys(litter[names == ["events_20201225"] :], b"litter")
    shard = listed(tmp_path, files | dict.fromkeys(names, content))
    assert shard.fault == ""
    assert shard.formats == tuple((str(tmp_path / name), form) for name in names)


FAULTS = {
    "events_20201225.avro": (b"Obj\x01", "bq extract --destination_format=PARQUET"),
    "events_20201225.parquet": (b"", "zero bytes"),
    "events_20201225.snappy.parquet": (PARQUET[:-9], "Extract it again"),
    "events_20201225/users.parquet": (parquet(user_id=["ada"]), "no column event_name"),
    "events_20201225.json": (JSON + JSON[:-9], "unexpected end"),
    "events_20201225.jsonl": (JSON + b"{]\n" + JSON, "Malformed JSON"),
    "events_20201225.ndjson": (JSON + b'{"user_id": "ada"}', "1 rows that are not GA4 events"),
    "events_20201225.JSON": (
        b"".join(b'{"event_date": "2020122%d", ' % day + JSON[1:] for day in (5, 7, 6, 5)),
        "3 event dates, from 20201225 to 20201227",
    ),
    "events_20201225.pq": (
        parquet(event_name=["a", "b"], event_timestamp=[1, 2], event_date=["20201225", "20201226"]),
        "a file per day",
    ),
    "events_20201225.parq": (
        parquet(event_name=["page_view"], event_timestamp=[datetime(2020, 12, 25)]),
        "event_timestamp is a timestamp[us]. Google exports integer microseconds",
    ),
    "events_20201225.gz": (gzip.compress(JSON)[:-9], "end of GZIP"),
    "events_20201225": (b"event_name,event_timestamp\npage_view,1\n", "Parquet or as JSON"),
    "events_20201225.csv": (b"", "not named as a shard"),
    "events_20201225 (1).parquet": (PARQUET, "Name it events_20201225"),
    "2020-12-25.parquet": (PARQUET, "Name it events_20201225"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_file_that_cannot_be_loaded_is_named_with_its_cause(tmp_path, name):
    content, cause = FAULTS[name]
    fault = listed(tmp_path, {name: content, "events_20201226.parquet": PARQUET}).fault
    assert str(tmp_path / name) in fault
    assert cause in fault
    assert not ExportFolder(tmp_path).shards()[date(2020, 12, 26)].fault


def test_a_dead_link_an_empty_folder_and_an_impossible_date_are_named(tmp_path, caplog):
    (tmp_path / "events_20201224.parquet").symlink_to(tmp_path / "gone")
    (tmp_path / "events_20201225").mkdir()
    (tmp_path / "events_20210231.parquet").write_bytes(PARQUET)
    link, folder = ExportFolder(tmp_path).shards().values()
    assert "events_20201224.parquet: No such file" in link.fault
    assert "events_20201225 holds no data file" in folder.fault
    assert "events_20210231.parquet is not loaded" in caplog.text


@pytest.mark.parametrize(
    ("name", "there", "missing"),
    [
        ("events_20201225_{:012}.parquet", [1], 0),
        ("events_20201225{:012}", [0, 1, 3], 2),
        ("events_20201225/{:012}.parquet", [999_999_999_999], 0),
        ("events_20201225/part-{:05}.parquet", [1, 2], 0),
        ("events_20201225-{}.parquet", [1, 3], 2),
    ],
)
def test_a_missing_part_is_named(tmp_path, name, there, missing):
    fault = listed(tmp_path, {name.format(number): PARQUET for number in there}).fault
    assert f"{tmp_path / name.format(missing)} is missing" in fault


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (PARQUET, parquet(event_name=["page_view"], event_timestamp=[2])),
        (gzip.compress(JSON, 0, mtime=0), gzip.compress(JSON.replace(b"1", b"2"), 0, mtime=0)),
    ],
    ids=["parquet", "gzip"],
)
def test_a_restatement_of_the_same_size_and_time_is_seen(tmp_path, before, after):
    assert len(before) == len(after)
    file, fingerprints = tmp_path / "events_20201225", []
    for content in (before, before, after):
        listed(tmp_path, {file.name: content})
        os.utime(file, (1, 1))
        fingerprints.append(listed(tmp_path, {}).fingerprint)
    assert fingerprints[0] == fingerprints[1] != fingerprints[2]


def test_the_first_releases_fingerprint_holds_unless_it_missed_the_files(tmp_path):
    def is_known(folder, files):
        shard = listed(folder, files)
        return DatedFiles(folder, GA4_SHARD_FILE).shards()[DAY].fingerprint in (
            shard.former_fingerprints
        )

    parts = {f"events_20201225-{n:012}.parquet": PARQUET for n in range(2)}
    assert is_known(tmp_path / "flat", parts)
    assert not is_known(tmp_path / "nested", {"events_20201225.parquet/0.parquet": PARQUET})


@pytest.mark.parametrize("written", [0, 100, 4096, 8192])
def test_the_stub_that_a_full_disk_leaves_of_a_warehouse_is_started_afresh(tmp_path, written):
    path = tmp_path / "w.duckdb"
    duckdb.connect(path).close()
    os.truncate(path, written)
    ledger = Ledger(DuckDBWarehouse(path), "ga4")
    assert ledger.read(Told) == []
    ledger.write([TOLD])
    assert ledger.read(Told) == [TOLD]


def test_a_small_file_of_another_kind_is_not_taken_for_a_stub(tmp_path):
    path = tmp_path / "w.duckdb"
    path.write_text("my notes")
    with pytest.raises(BadInput, match="no DuckDB file"):
        Ledger(DuckDBWarehouse(path), "ga4").write([TOLD])
    assert path.read_text() == "my notes"
