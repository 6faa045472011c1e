"""What only leaves a source has expired. What is restated or compacted loads. On real files."""

import gzip
import json
import os
import time

import duckdb
import pytest

from latehits.settings.formats import CollectorSettings, SnowplowSettings
from latehits.settings.rates import RatesSource
from latehits.settings.spend import SpendSource
from latehits.sources.event_files import EventFiles
from latehits.sources.export_folder import ExportFolder
from latehits.sources.rates import Rates
from latehits.sources.spend.files import SpendFiles
from latehits.sources.spend.tables import SpendTable
from latehits.sources.telemetry import TelemetryFiles
from latehits.sources.user_exports import UserFiles
from latehits.warehouses.duckdb import DuckDBWarehouse
from tests.models.building import on
from tests.support.sources import Loaded

# The source in a folder, and a row of it.
STREAMS = {
    "snowplow": (
        lambda folder: EventFiles(folder, SnowplowSettings().layout),
        lambda key, at: {"event_id": key, "collector_tstamp": at},
    ),
    "collector": (
        lambda folder: EventFiles(folder, CollectorSettings().layout),
        lambda key, at: {"event_name": "page", "device_id": key, "event_time": at},
    ),
    "telemetry": (TelemetryFiles, lambda key, at: {"primary_key": key, "inserted_at": at}),
}
SOURCES = STREAMS | {
    "ga4": (ExportFolder, lambda key, _: {"event_name": key, "event_timestamp": 1}),
    "users": (lambda folder: UserFiles.named(folder, "users"), lambda key, _: {"user_id": key}),
}


class Folder:
    """Day 1 is three files of two rows, and is loaded."""

    def __init__(self, folder, kind):
        source, self._row = SOURCES[kind]
        self._stem = folder / f"{'users' if kind == 'users' else 'events'}_20240301"
        self.files = [self.write(n, keys) for n, keys in enumerate(["ab", "cd", "ef"])]
        self.loaded = Loaded(source(folder))

    def write(self, number, keys, *times):
        file = self._stem.with_name(f"{self._stem.name}-{number:012}.json")
        rows = [self._row(key, at) for key in keys for at in times or ["2024-03-01 10:00:00"]]
        file.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return file

    def delete(self, *numbers):
        for each in numbers:
            self.files[each].unlink()


@pytest.fixture(params=SOURCES)
def folder(request, tmp_path):
    return Folder(tmp_path, request.param)


@pytest.mark.parametrize("gone", [(2,), (1, 2), (0, 1), (0, 1, 2)])
def test_a_day_that_loses_files_has_expired(folder, gone):
    folder.delete(*gone)
    assert folder.loaded.now() == {1: "expired"}


def test_so_has_a_copy_of_what_is_left(folder):
    folder.delete(1, 2)
    os.utime(folder.files[0], (1, 1))
    assert folder.loaded.now() == {1: "expired"}


@pytest.mark.parametrize("keys", ["abcdef", "abcde", "abcdefg"])
def test_a_compaction_loads_even_if_it_drops_a_duplicate(folder, keys):
    folder.delete(0, 1, 2)
    folder.write(0, keys)
    assert folder.loaded.now() == {1: "newer"}


@pytest.mark.parametrize(("number", "keys"), [(1, "cx"), (1, "c"), (3, "g")])
def test_a_restatement_loads(folder, number, keys):
    folder.write(number, keys)
    assert folder.loaded.now() == {1: "newer"}


@pytest.mark.parametrize("kind", STREAMS)
def test_a_straggler_does_not_replace_an_expired_day(tmp_path, kind):
    folder = Folder(tmp_path, kind)
    folder.delete(0, 1, 2)
    folder.write(3, "g")
    assert "lacks rows that were loaded from it" in folder.loaded.now()[1]


@pytest.mark.parametrize("kind", STREAMS)
def test_rows_of_a_clock_that_was_never_set_are_set_aside_and_counted(tmp_path, kind):
    folder = Folder(tmp_path, kind)
    times = ["0001-01-01", "1970-01-01 00:00:00", "9999-12-31 23:59:59", "2024-03-02 10:00:00"]
    file = folder.write(3, "g", *times)
    assert folder.loaded.now() == {2: "newer"}
    [note] = folder.loaded.source.shards().set_aside
    assert note.startswith(f"3 row(s) of {file} are set aside")


@pytest.mark.parametrize("kind", SOURCES)
@pytest.mark.parametrize("is_first", [True, False])
def test_a_line_of_gigabytes_is_refused_at_once(tmp_path, kind, is_first):
    folder = Folder(tmp_path, kind)
    start = (b"" if is_first else folder.files[2].read_bytes()) + b'{"event_name": "'
    # A gzip may be a row of others, so this is 3 GB of text in 3 MB.
    folder.files[2].write_bytes(gzip.compress(start) + gzip.compress(b"x" * 10**6) * 3000)
    began = time.process_time()
    timeline = folder.loaded.timeline()
    assert time.process_time() - began < 3
    assert timeline.readable_shard(on(1)) is None
    [fault] = {*timeline.faults.values(), *timeline.undated_faults}
    assert str(folder.files[2]) in fault
    assert "16 MB" in fault


def download(folder, name, *rows):
    lines = [f"{on(day)},{campaign},{cost}" for day, campaign, cost in rows]
    (folder / name).write_text("\n".join(["Day,Campaign,Cost", *lines]))


def spend_in(path):
    return Loaded(SpendFiles(path, SpendSource(file=path, source="ads", medium="cpc"), "USD"))


@pytest.fixture
def downloads(tmp_path):
    download(tmp_path, "old.csv", (1, "Hats", 10), (2, "Hats", 20), (2, "Socks", 15))
    download(tmp_path, "new.csv", (2, "Hats", 30), (3, "Hats", 40))
    return spend_in(tmp_path)


@pytest.mark.parametrize(("name", "days"), [("old.csv", (1, 2)), ("new.csv", (2, 3))])
def test_the_days_of_a_deleted_download_keep_their_cost(downloads, tmp_path, name, days):
    (tmp_path / name).unlink()
    assert downloads.now() == dict.fromkeys(days, "expired")


def test_a_download_may_be_renamed_copied_or_followed_by_one_that_agrees(downloads, tmp_path):
    (tmp_path / "old.csv").rename(tmp_path / "first.csv")
    download(tmp_path, "newest.csv", (3, "Hats", 40), (4, "Hats", 50))
    assert downloads.now() == {4: "newer"}


def test_downloads_may_take_each_others_place_but_not_lose_a_campaign(downloads, tmp_path):
    for name in ("old.csv", "new.csv"):
        (tmp_path / name).unlink()
    download(tmp_path, "newest.csv", (2, "Hats", 31), (3, "Hats", 41))
    found = downloads.now()
    assert (found[1], found[3]) == ("expired", "newer")
    assert "lacks rows that were loaded from it" in found[2]


def test_a_row_that_is_taken_out_of_a_single_file_is_a_restatement(tmp_path):
    download(tmp_path, "spend.csv", (1, "Hats", 10), (2, "Hats", 20), (2, "Socks", 15))
    loaded = spend_in(tmp_path / "spend.csv")
    download(tmp_path, "spend.csv", (2, "Hats", 20))
    assert loaded.now() == {1: "expired", 2: "newer"}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("delete from ads where day = '2024-03-01'", {1: "expired"}),
        ("delete from ads where day = '2024-03-01' and campaign = 'a'", {1: "expired"}),
        ("delete from ads where source = 'meta'", dict.fromkeys([1, 2, 3], "expired")),
        ("delete from ads where day = '2024-03-03' and campaign = 'a'", {3: "newer"}),
        ("update ads set cost = 1 where day = '2024-03-01'", {1: "newer"}),
        ("insert into ads values ('0001-01-01', 'meta', 'a', 1), ('1970-01-01', '', '', 1)", {}),
    ],
)
def test_a_table_of_spend_that_is_trimmed_has_expired(tmp_path, change, expected):
    file = tmp_path / "w.duckdb"
    with duckdb.connect(file) as connection:
        connection.execute(
            "create table ads as select date '2024-02-29' + n as day, source, campaign, 5 as cost"
            " from unnest([1, 2, 3]) as days (n), unnest(['meta', 'bing']) as sources (source),"
            " unnest(['a', 'b']) as campaigns (campaign)"
        )
    settings = SpendSource(table="main.ads", medium="cpc")
    loaded = Loaded(SpendTable(DuckDBWarehouse(file), settings, "USD"))
    with duckdb.connect(file) as connection:
        connection.execute(change)
    assert loaded.now() == expected
    counted = [note[:18] for note in loaded.source.shards().set_aside]
    assert counted == ["2 row(s) of main.a"] * (not expected)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Date,USD,GBP\n2024-03-04,1.25,0.8", {1: "expired"}),
        ("Date,USD\n2024-03-01,1.6\n2024-03-04,1.25", {1: "expired", 4: "expired"}),
        ("Date,USD,GBP\n2024-03-01,1.6,0.5\n2024-03-04,1.25,0.9", {4: "newer"}),
    ],
)
def test_rates_that_leave_their_file_have_expired(tmp_path, content, expected):
    file = tmp_path / "rates.csv"
    file.write_text("Date,USD,GBP\n2024-03-01,1.6,0.5\n2024-03-04,1.25,0.8")
    loaded = Loaded(Rates(RatesSource(file=file), "EUR", None).on([on(1), on(4)]))
    file.write_text(content)
    assert loaded.now() == expected
