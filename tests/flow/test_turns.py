"""One writer at a time on DuckDB, between real processes."""

import subprocess
import sys
import threading
import time

import pytest

from latehits.errors import LatehitsError
from latehits.run.turns import take_turn
from latehits.warehouses.duckdb import DuckDBWarehouse, FileLease


@pytest.fixture
def warehouse(tmp_path):
    return DuckDBWarehouse(tmp_path / "w.duckdb", wait_seconds=1)


def holder(code):
    """A process that holds something until it is killed."""
    script = f"{code}; print('holding', flush=True); input()"
    process = subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    assert process.stdout.readline() == b"holding\n"
    return process


def turn(warehouse, **options):
    return take_turn(warehouse.lease("ga4"), **options)


def test_a_killed_writer_frees_its_place(warehouse):
    code = "from pathlib import Path; from latehits.warehouses.duckdb import FileLease"
    with holder(f"{code}; l = FileLease(Path({warehouse.name!r})); l.try_acquire()") as process:
        assert not warehouse.lease("telemetry").try_acquire()
        threading.Timer(0.3, process.kill).start()
        with turn(warehouse, has_priority=False):
            assert process.wait() == -9


def test_a_daily_run_gets_its_turn_between_batches_and_keeps_it_between_tasks(warehouse):
    order = []

    def daily():
        for task, return_within in [("plan", 60), ("model", 60), ("record", 0)]:
            with turn(warehouse, has_priority=True, return_within=return_within):
                order.append(task)
            time.sleep(0.3)

    thread = threading.Thread(target=daily)
    with turn(warehouse, has_priority=False):
        thread.start()
        while not warehouse.lease("ga4").is_reserved():
            time.sleep(0.01)
        order.append("batch 1")
    with turn(warehouse, has_priority=False):
        order.append("batch 2")
    thread.join()
    assert order == ["batch 1", "plan", "model", "record", "batch 2"]


def test_a_place_that_is_reserved_just_as_the_lease_is_freed_counts(warehouse):
    reserved_at = []

    class Overtaken(FileLease):
        def try_acquire(self):
            if not reserved_at:
                reserved_at.append(time.monotonic())
                self.reserve(0.5)
            return super().try_acquire()

    with take_turn(Overtaken(warehouse.path), has_priority=False):
        assert time.monotonic() - reserved_at[0] >= 0.45


def test_the_place_of_a_daily_run_that_died_expires(warehouse):
    with turn(warehouse, has_priority=True, return_within=1):
        started = time.monotonic()
    with turn(warehouse, has_priority=False):
        assert time.monotonic() - started >= 0.9


def test_a_file_that_someone_holds_open_gives_a_short_wait_and_a_message(warehouse):
    with holder(f"import duckdb; db = duckdb.connect({warehouse.name!r})") as process:
        with pytest.raises(LatehitsError, match=rf"open in another program.*PID {process.pid}"):
            warehouse.query("select 1")
        threading.Timer(0.3, process.kill).start()
        assert warehouse.query("select 1 as one") == [{"one": 1}]
