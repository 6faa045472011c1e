"""kill -9 at random moments of a build, of its publishing, and of the readers' copy."""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random

import psutil
import pytest

from tests.support.small import WINDOW, Small

pytestmark = pytest.mark.slow
KILLS, RESTATED = int(os.environ.get("KILLS", 30)), (3, 4, 5)
STEPS = (b"build", b"publish", b"close")
CUSTOM = {
    "dated.sql": WINDOW + "from {{ ref('mart') }} where day {{ window.reads }}",
    "whole.sql": "{{ config(materialized='table') }} from {{ ref('mart') }}",
}
# A reprocess that announces three of its steps.
ANNOUNCING = """
import json, sys
from latehits.run.run import Run
from latehits.warehouses.duckdb import DuckDBWarehouse as Warehouse
from tests.support.small import Small

def announced(step):
    return lambda *arguments: print(step.__name__) or step(*arguments)

Run.build, Run.close = announced(Run.build), announced(Run.close)
Warehouse.publish = announced(Warehouse.publish)
Small(sys.argv[1], custom=json.loads(sys.argv[2])).reprocess(3, 5)
"""


def restate(small, version):
    """Returns the pages that every table has once it is built."""
    for number in RESTATED:
        small.write(number, f"device,1,user,{number} v{version}")
    return [f"{n} v{version if n in RESTATED else 0}" for n in range(1, 10)]


def pages(small, file=None):
    """The same in every table, or the test fails."""
    names = ("staged", "mart", "dated", "whole")
    [found] = {tuple(small.values(f"select page from {each}", file)) for each in names}
    return list(found)


def start_build(small):
    command = [sys.executable, "-uc", ANNOUNCING, small.folder, json.dumps(CUSTOM)]
    return subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def wait_for(process, step):
    assert any(line.startswith(step) for line in process.stdout)
    return time.monotonic()


def test_a_kill_leaves_all_tables_old_or_all_new_and_the_next_run_converges(tmp_path):
    small = Small(tmp_path, custom=CUSTOM)
    for number in range(1, 10):
        small.write(number, f"device,1,user,{number} v0")
    small.reprocess()
    new = restate(small, 1)
    with start_build(small) as process:
        times = [wait_for(process, step) for step in (*STEPS, b"Built")]
    seconds = {step: times[n + 1] - times[n] for n, step in enumerate(STEPS)}

    rng, version, outcomes = Random(9), 1, Counter()
    while outcomes.total() < KILLS:
        version, step = version + 1, STEPS[outcomes.total() % 3]
        old, new = new, restate(small, version)
        with start_build(small) as process:
            wait_for(process, step)
            time.sleep(rng.random() * seconds[step])
            orphans = psutil.Process(process.pid).children()
            process.kill()

        # dbt's own process may hold the file until it notices.
        while any(map(is_alive, orphans)):
            time.sleep(0.05)
        published, copied = pages(small), pages(small, small.copy)
        assert (published, copied) in [(old, old), (new, old), (new, new)]
        assert copied == new or not small.status().is_up_to_date
        outcomes[step, published == new, copied == new] += process.returncode == -9
        small.run()
        assert pages(small) == pages(small, small.copy) == new
        assert small.status().is_up_to_date
    print(outcomes)
    # Before the commit, in the midst of it, and between it and the copy.
    wanted = {(b"build", False, False), (b"publish", False, False), (b"close", True, False)}
    assert wanted <= {*+outcomes}
    small.reprocess(1, 1)
    assert small.values("from duckdb_tables() where table_name like 'ops_draft%'") == []
