"""Listing the days of a folder of telemetry."""

import gzip
from datetime import datetime
from unittest.mock import patch

import pytest

from latehits.errors import BadInput
from latehits.sources import telemetry
from latehits.sources.telemetry import TelemetryFiles
from tests.support.records import day, record, write_days, write_json, write_parquet
from tests.support.sources import Loaded

WRITERS = [("all.parquet", write_parquet), ("all.json", write_json), ("all.json.gz", write_json)]


def fingerprints(folder):
    return {shard.day: shard.fingerprint for shard in TelemetryFiles(folder).shards().values()}


@pytest.mark.parametrize(("name", "write"), WRITERS)
def test_only_the_days_whose_rows_changed_get_a_new_fingerprint(tmp_path, name, write):
    rows = [record("a"), record("b", created=2, battery=1), record("c", created=3)]
    write(tmp_path / name, rows)
    before = fingerprints(tmp_path)
    rows[1] = record("b", created=2, battery=22)
    write(tmp_path / name, [record("d", created=4), *reversed(rows), rows[2]])
    after = fingerprints(tmp_path)
    assert list(before) == [day(1), day(2), day(3)]
    assert [d for d in after if after[d] != before.get(d)] == [day(2), day(3), day(4)]


def test_a_day_may_span_files_and_goes_by_utc(tmp_path):
    late_evening = datetime.fromisoformat("2024-03-01T23:30-05:00")
    write_parquet(tmp_path / "20240301.parquet", [record("a", inserted_at=late_evening)])
    before = fingerprints(tmp_path)
    (tmp_path / "more.jsonl").write_text('{"inserted_at": "2024-03-01T23:30:00-05:00"}')
    (shard,) = TelemetryFiles(tmp_path).shards().values()
    assert (shard.day, shard.kind) == (day(2), "daily")
    assert shard.size_bytes == sum(file.stat().st_size for file in tmp_path.iterdir())
    assert shard.fingerprint != before[day(2)]


def test_a_parquet_file_of_one_day_is_listed_from_its_footer(tmp_path):
    write_days(tmp_path, [record("a"), record("b", created=2)])
    with patch.object(telemetry, "_scan", side_effect=AssertionError):
        before = fingerprints(tmp_path)
        write_days(tmp_path, [record("b", created=2), record("c", created=2)])
        after = fingerprints(tmp_path)
    assert [after[d] == before[d] for d in (day(1), day(2))] == [True, False]


@pytest.mark.parametrize(("name", "write"), WRITERS[:2])
def test_empty_files_and_undated_rows(tmp_path, name, write):
    write(tmp_path / f"empty-{name}", [])
    write(tmp_path / name, [record("a"), record("b", inserted_at=None)])
    assert list(fingerprints(tmp_path)) == [day(1)]
    [note] = TelemetryFiles(tmp_path).shards().set_aside
    assert note.startswith(f"1 row(s) of {tmp_path / name} are set aside")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("cut.parquet", b"PAR1 half an upload", "Cannot read .*cut.parquet .*Extract it again"),
        ("cut.json", b'{"inserted_at": "2024-03-01"}\n{"ins', "Cannot read .*cut.json"),
        ("cut.json.gz", b"\x1f\x8b", "Cannot read .*cut.json.gz"),
        ("pretty.json", b'[\n {"inserted_at": "2024-03-01"}\n]', "pretty.json .*one record a line"),
        ("other.json", b'{"at": "2024-03-01"}', r"other.json .*telemetry\.columns\.inserted_at"),
    ],
)
def test_an_unreadable_file_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(BadInput, match=message):
        fingerprints(tmp_path)


def test_a_wrong_column_or_folder_is_named(tmp_path):
    write_days(tmp_path, [record("a")])
    with pytest.raises(BadInput, match=r"2024-03-01\.parquet has no column received"):
        TelemetryFiles(tmp_path, "received").shards()
    with pytest.raises(BadInput, match=r"missing: No such file.*telemetry\.folder"):
        fingerprints(tmp_path / "missing")


def test_files_are_found_in_folders_and_by_their_content(tmp_path):
    (tmp_path / "day=1" / "_temporary").mkdir(parents=True)
    write_parquet(tmp_path / "day=1" / "000000000000", [record("a")])
    write_parquet(tmp_path / "day=1" / "_temporary" / "0.parquet", [record("a", created=9)])
    (tmp_path / "records.gz").write_bytes(gzip.compress(b'{"inserted_at": "2024-03-02"}'))
    (tmp_path / "records").write_text('{"inserted_at": "2024-03-03"}')
    (tmp_path / "README").write_text("Notes")
    assert list(fingerprints(tmp_path)) == [day(1), day(2), day(3)]
    assert not TelemetryFiles(tmp_path).shards().faults


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "zero bytes"), (b"{", "Cannot read"), (b"Obj\x01", "is Avro")]
)
def test_a_spoilt_file_takes_no_loaded_rows_away_and_holds_no_other_day_back(
    tmp_path, content, cause
):
    source = TelemetryFiles(tmp_path)
    write_json(tmp_path / "sound.json", [record("a"), record("b", created=2)])
    write_json(tmp_path / "spoilt.json", [record("c")])
    loaded = Loaded(source)
    (tmp_path / "spoilt.json").write_bytes(content)
    write_json(tmp_path / "later.json", [record("d", created=2), record("e", created=3)])

    fault, *others = (loaded.now()[number] for number in (1, 2, 3))
    assert others == ["newer", "newer"]
    assert str(tmp_path / "spoilt.json") in fault
    assert cause in fault
