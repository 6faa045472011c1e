"""kill -9 at random moments of a build, and of its publishing."""

import subprocess
import sys
import time
from random import Random

import pytest

from tests.promise.world import REACHES, day, differences, edge_rows, random_rows
from tests.support.events import write_shard
from tests.support.site import Site

pytestmark = pytest.mark.slow
DAYS, RESTATED, KILLS = 12, (4, 5, 6), 30
# The command line, which also says when it begins and when it publishes.
ANNOUNCING = """
from latehits.warehouses.duckdb import DuckDBWarehouse as Warehouse
from latehits.cli.app import main
from latehits.run.flow.batch import Batch

def announced(step):
    return lambda *arguments: print(step.__name__, flush=True) or step(*arguments)

Batch.carry_out, Warehouse.publish = announced(Batch.carry_out), announced(Warehouse.publish)
main()
"""


def write_version(site, version):
    for number in RESTATED:
        rows = edge_rows(number) if version else random_rows(number, Random(number))
        write_shard(site.export, day(number), rows)


def start_build(site):
    arguments = site.command("reprocess", day(RESTATED[0]), day(RESTATED[-1]))[3:]
    return subprocess.Popen([sys.executable, "-c", ANNOUNCING, *arguments], stdout=subprocess.PIPE)


def wait_for(process, step):
    assert any(line.startswith(step) for line in process.stdout)
    return time.monotonic()


def test_a_kill_leaves_all_tables_old_or_all_new_and_the_next_run_converges(tmp_path):
    site = Site(tmp_path / "killed", ga4={**REACHES, "lookback_days": 0})
    for number in range(DAYS):
        write_shard(site.export, day(number), edge_rows(number))
    rebuilt = []
    for version in (0, 1):
        write_version(site, version)
        rebuild = Site(tmp_path / f"rebuild-{version}", export=site.export, ga4=REACHES)
        rebuild.reprocess(day(0), day(DAYS - 1))
        rebuilt.append(rebuild.tables())
    site.reprocess(day(0), day(DAYS - 1))
    with start_build(site) as process:
        begun, publishing = wait_for(process, b"carry_out"), wait_for(process, b"publish")
        seconds = {
            b"carry_out": publishing - begun,
            b"publish": wait_for(process, b"[1/1]") - publishing,
        }

    rng, version, outcomes = Random(9), 1, []
    while len(outcomes) < KILLS:
        version, step = 1 - version, list(seconds)[len(outcomes) % 2]
        old, new = rebuilt[1 - version], rebuilt[version]
        write_version(site, version)
        with start_build(site) as process:
            wait_for(process, step)
            time.sleep(rng.random() * seconds[step])
            process.kill()

        # This waits for dbt's own process, which holds the file, to notice.
        pipeline = site.pipeline()
        [timeline] = pipeline.timelines(day(DAYS - 1))
        tables = site.tables()
        assert tables in (old, new)
        assert [timeline.is_outstanding(day(n)) for n in RESTATED] == [tables == old] * 3
        outcomes += [(step, tables == new)] * (process.returncode == -9)
        site.run(day(DAYS - 1))
        assert differences(site.tables(), new) == {}
    assert {(b"publish", False), (b"publish", True), (b"carry_out", False)} <= set(outcomes)
    site.reprocess(day(0), day(0))
    assert site.rows("from duckdb_tables() where table_name like 'ops_draft%'") == []
