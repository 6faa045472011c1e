"""The readers' copy, on real files. Rows are published by hand, except where a run is needed."""

import errno
import os
import resource
import signal
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

import pytest

from latehits.cli.building import run_daily
from latehits.cli.undo import run_undo
from latehits.errors import LatehitsError
from latehits.facts import Erased, Publication, WrittenTable
from latehits.ledger.store import Ledger, table_of
from latehits.plan.graph import Place
from latehits.report import words
from latehits.warehouses.base import Commit, LedgerChange, Swap
from latehits.warehouses.duckdb import DuckDBWarehouse
from tests.support.small import Small, day

MART, DRAFT = Place("main", "mart"), Place("latehits_work", "ops_draft_p_mart")


class File(Small):
    def __init__(self, folder):
        super().__init__(folder)
        self.warehouse = DuckDBWarehouse(self.file, keeps_copy=True)
        self.warehouse.prepare(table_of(Erased))

    def publish(self, number, page, rows=1):
        self.values(
            f"create or replace table {'.'.join(DRAFT)} as select date '{day(number)}' as day,"
            f" '{page}' as page, md5(range::text) as noise from range({rows})"
        )
        swap = Swap(MART, DRAFT, "day", [day(number)])
        runs = table_of(Publication)
        self.warehouse.publish(Commit("p", 1, runs, [swap], [LedgerChange(runs, [])], 0))

    def read(self):
        return self.values("select distinct page from mart where page != 'history'", self.copy)


@pytest.fixture
def file(tmp_path):
    made = File(tmp_path)
    made.publish(0, "history", rows=50)  # Without it, each day would be most of the rows.
    made.publish(1, "first")
    made.warehouse.share()
    return made


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    site = Small(tmp_path_factory.mktemp("built"))
    site.write(8, "d,1,,good")
    site.run()
    site.write(9, "d,1,,bad")
    site.run()
    return site


@contextmanager
def room_for(size):
    """No file of this process can grow beyond it, as on a disk that is full."""
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.getsignal(signal.SIGXFSZ)
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@contextmanager
def held_open(path, read_only=True):
    script = f"import duckdb; d = duckdb.connect({str(path)!r}, {read_only}); print(); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-uc", script], **pipes) as reader:
        assert reader.stdout.readline()
        try:
            yield
        finally:
            reader.kill()


def test_it_follows_each_publishing_under_a_reader_and_after_several(file):
    with held_open(file.copy):
        for number, page in [(2, "second"), (1, "restated")]:
            file.publish(number, page)
            assert not file.warehouse.is_shared()
            file.warehouse.share()
    assert file.read() == ["restated", "second"]
    file.publish(3, "third")
    file.publish(2, "again")
    file.warehouse.share()
    assert (file.read(), file.warehouse.is_shared()) == (["again", "restated", "third"], True)


@pytest.mark.parametrize(("rows", "is_replayed"), [(1, True), (100, False)])
def test_a_day_is_replayed_on_the_spare_and_most_rows_are_copied_as_bytes(file, rows, is_replayed):
    with file.warehouse.copy.work_folder.joinpath("spare", file.file.name).open() as spare:
        file.publish(2, "second", rows)
        file.warehouse.share()
        assert os.path.samestat(os.fstat(spare.fileno()), file.copy.stat()) == is_replayed
    assert file.read() == ["first", "second"]
    assert file.values(
        "select count(*) from duckdb_tables() where table_name ^@ 'ops_d'", file.copy
    ) == [0]


def test_it_holds_no_draft_kept_row_failing_row_or_erased_id(file):
    erased = Erased(kind="user", id="private-id", run_id="r", erased_at=datetime.now(UTC))
    Ledger(file.warehouse, "p").write([erased])
    for name in ("latehits_work.ops_kept_p_1_mart", "ops_draft_p_new", "ops_some_test"):
        file.values(f"create table {name} as select 'private-row' as page")
    file.values("create table mine as select 1 as n")
    file.warehouse.share()
    assert file.values("select table_name from duckdb_tables()", file.copy) == [
        "mart", "mine", "ops_copy", "ops_publications",
    ]  # fmt: skip
    assert file.files_with("private-") == ["w.duckdb", "w.duckdb.work/erased.parquet"]


def test_it_follows_tables_that_others_write_however_they_are_declared(file):
    file.values("""
        create table z (id int primary key, twice int as (id * 2));
        create table m (id int primary key references z (id));
        create table a (id int references m (id));
        create view seen as from z join m using (id) join a using (id);
        create type mood as enum ('glad'); create sequence ids; create macro one() as 1;
        create table keyed (id int primary key default nextval('ids'), how mood);
        create index by_mood on keyed (how); insert into keyed (how) values ('glad');
        create table gone (n int); create view broken as from gone; drop table gone;
        insert into z values (1), (2); insert into m values (1), (2); insert into a values (1)
    """)
    merged = WrittenTable(table_schema="main", table_name="mart", model="mart", is_in_place=True)
    for number, page in enumerate(["one", "two", "three"]):
        file.values(f"update mart set page = '{page}'; update a set id = {number % 2 + 1}")
        Ledger(file.warehouse, "p").write([merged])
        file.warehouse.share()
        assert file.read() == [page]
        assert file.values("select twice from seen", file.copy) == [number % 2 * 2 + 2]
    file.warehouse.scrub()
    assert file.values("select twice from seen") == [2]


def test_a_file_that_is_restored_from_a_backup_gets_its_own_copy(file):
    backup = file.file.read_bytes()
    file.publish(2, "second")
    file.warehouse.share()
    file.file.write_bytes(backup)
    assert not file.warehouse.is_shared()
    file.warehouse.share()
    assert file.read() == ["first"]


def test_status_reads_it_while_the_file_is_locked_and_does_not_call_it_behind(file):
    with held_open(file.file, read_only=False):
        reader = file.warehouse.for_readers()
        assert reader.query("select min(page) as page from mart") == [{"page": "first"}]
        assert reader.is_shared()


@pytest.mark.parametrize("has_spare", [True, False])
def test_on_a_full_disk_the_good_copy_stays_and_it_says_so(file, has_spare):
    room = file.copy.stat().st_size
    file.publish(2, "large", rows=100_000)
    if not has_spare:
        file.warehouse.copy.discard_spare()
    with room_for(room), pytest.raises(LatehitsError, match=r"(?s)copy.*is behind.*Make room"):
        file.warehouse.share()
    assert (file.read(), file.warehouse.is_shared()) == (["first"], False)
    assert list(file.warehouse.copy.work_folder.iterdir()) == []
    file.warehouse.share()
    assert file.read() == ["first", "large"]


@pytest.mark.parametrize(("owner", "step"), [(os, "link"), (Path, "replace")])
def test_a_kill_as_the_copies_change_roles_loses_nothing(file, owner, step):
    file.publish(2, "second")
    dead = patch.object(type(file.warehouse.copy), "discard_spare")  # It would tidy nothing up.
    with dead, patch.object(owner, step, side_effect=SystemExit), pytest.raises(SystemExit):
        file.warehouse.share()
    assert (file.read(), file.warehouse.is_shared()) == (["first"], False)
    for number in (3, 4):
        file.publish(number, f"later-{number}")
        file.warehouse.share()
    assert file.read() == ["first", "later-3", "later-4", "second"]


def test_a_first_build_that_is_blocked_leaves_nothing_in_the_copy_or_its_bytes(tmp_path):
    site = Small(tmp_path)
    site.write(9, "a,1,,blocked-page", "b,1,,blocked-page")
    with pytest.raises(LatehitsError, match="page_once"):
        run_daily(site.pipeline(test_levels={"page_once": "block"}), None)
    drafts = "select count(*) > 0 from duckdb_tables() where table_name ^@ 'ops_draft'"
    assert (site.values(drafts), site.values(drafts, site.copy)) == ([True], [False])
    site.write(9, "a,1,,sound")
    site.run()
    assert (site.pages(site.copy), site.values(drafts)) == (["sound"], [False])
    assert b"blocked-page" not in site.copy.read_bytes()


def test_an_undo_that_is_killed_before_the_copy_is_outstanding_until_the_next_run(built, tmp_path):
    site = built.copied_to(tmp_path)
    with patch.object(DuckDBWarehouse, "share", side_effect=SystemExit), pytest.raises(SystemExit):
        run_undo(site.pipeline(), None, yes=True)
    assert (site.pages(), site.pages(site.copy)) == (["good"], ["bad", "good"])
    assert "The readers' copy is behind." in words.verdict(site.status())
    site.run()
    assert site.pages(site.copy) == ["good"]
    assert site.status().is_shared


def test_a_run_that_cannot_write_the_copy_fails_and_the_next_one_mends_it(built, tmp_path):
    site = built.copied_to(tmp_path)
    site.write(9, "d,1,,restated")
    full = OSError(errno.ENOSPC, "No space left on device")
    with (
        patch("latehits.warehouses.duckdb.readers_copy.shutil.copyfileobj", side_effect=full),
        pytest.raises(LatehitsError, match=r"is behind: .*No space left"),
    ):
        site.run()
    assert site.pages(site.copy) == ["bad", "good"]
    assert not site.status().is_up_to_date
    site.do_as_status_says()
    assert site.pages(site.copy) == ["good", "restated"]
    assert site.status().is_up_to_date
