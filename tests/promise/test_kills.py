"""kill -9 at random moments of a build, of its publishing, and of the readers' copy."""

import os
import subprocess
import sys
import time
from collections import Counter
from random import Random

import duckdb
import pytest

from latehits.run.status import status_of
from tests.promise.world import REACHES, day, differences, edge_rows, random_rows
from tests.support.events import write_shard
from tests.support.site import Site

pytestmark = pytest.mark.slow
DAYS, RESTATED, KILLS = 12, (4, 5, 6), int(os.environ.get("KILLS", 30))
STEPS = (b"build", b"publish", b"close")
# The command line, which also announces three of its steps.
ANNOUNCING = """
from latehits.warehouses.duckdb import DuckDBWarehouse as Warehouse
from latehits.cli.app import main
from latehits.run.run import Run

def announced(step):
    return lambda *arguments: print(step.__name__, flush=True) or step(*arguments)

Run.build, Run.close = announced(Run.build), announced(Run.close)
Warehouse.publish = announced(Warehouse.publish)
main()
"""


def write_version(site, version):
    for number in RESTATED:
        rows = edge_rows(number) if version else random_rows(number, Random(number))
        write_shard(site.export, day(number), rows)


def sessions(file):
    with duckdb.connect(file, read_only=True) as copy:
        columns = ", ".join(f'"{each}"' for each in sorted(copy.table("fct_sessions").columns))
        rows = f"select list_sort(list(to_json(t))) from (select {columns} from fct_sessions) as t"
        return copy.execute(rows).fetchone()[0]


def start_build(site):
    arguments = site.command("reprocess", day(RESTATED[0]), day(RESTATED[-1]))[3:]
    return subprocess.Popen([sys.executable, "-uc", ANNOUNCING, *arguments], stdout=subprocess.PIPE)


def wait_for(process, step):
    assert any(line.startswith(step) for line in process.stdout)
    return time.monotonic()


def test_a_kill_leaves_all_tables_old_or_all_new_and_the_next_run_converges(tmp_path):
    site = Site(tmp_path / "killed", ga4={**REACHES, "lookback_days": 0})
    for number in range(DAYS):
        write_shard(site.export, day(number), edge_rows(number))
    rebuilt, readers_copy = [], site.folder / "w.duckdb.published/w.duckdb"
    for version in (0, 1):
        write_version(site, version)
        rebuild = Site(tmp_path / f"rebuild-{version}", export=site.export, ga4=REACHES)
        rebuild.reprocess(day(0), day(DAYS - 1))
        rebuilt.append(rebuild.tables())
    site.reprocess(day(0), day(DAYS - 1))
    with start_build(site) as process:
        times = [wait_for(process, step) for step in (*STEPS, b"Built")]
    seconds = {step: times[n + 1] - times[n] for n, step in enumerate(STEPS)}

    rng, version, outcomes = Random(9), 1, Counter()
    while outcomes.total() < KILLS:
        version, step = 1 - version, STEPS[outcomes.total() % 3]
        old, new = rebuilt[1 - version], rebuilt[version]
        write_version(site, version)
        with start_build(site) as process:
            wait_for(process, step)
            time.sleep(rng.random() * seconds[step])
            process.kill()

        # This waits for dbt's own process, which holds the file, to notice.
        site.pipeline().warehouse.query("select 1")
        tables, copied = site.tables(), sessions(readers_copy)
        assert tables in (old, new)
        assert copied in (old["fct_sessions"], new["fct_sessions"])
        is_new, is_copied = tables == new, copied == new["fct_sessions"]
        assert is_copied or not status_of(site.pipeline()).is_up_to_date
        outcomes[step, is_new, is_copied] += process.returncode == -9
        site.run(day(DAYS - 1))
        assert differences(site.tables(), new) == {}
        assert sessions(readers_copy) == new["fct_sessions"]
    print(outcomes)
    # Before the commit, between it and the copy, and in the midst of publishing.
    assert {(b"build", False, False), (b"close", True, False), (b"publish", False, False)} <= {
        *+outcomes
    }
    site.reprocess(day(0), day(0))
    assert site.rows("from duckdb_tables() where table_name like 'ops_draft%'") == []
