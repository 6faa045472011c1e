"""`latehits run`, `reprocess` and `compile`, as processes."""

import shlex
import subprocess
import sys

import pytest

from tests.promise.world import day
from tests.support.events import page_view, write_shard
from tests.support.site import Site


def write_day(folder, number):
    view = page_view(f"{day(number)} 12:00", session=number)
    return write_shard(folder, day(number), [view, view])[0]


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path)
    for number in range(3):
        write_day(site.export, number)
    return site


def test_with_no_settings_file_a_failure_exits_1_and_prints_the_command_that_goes_on(tmp_path):
    export = tmp_path / "it's my [export]"
    shards = [write_day(export, number) for number in range(3)]
    shards[1].write_text("torn")

    def latehits(*words):
        command = [sys.executable, "-m", "latehits", *words]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    where = ["--export", export.name, "--warehouse", "w.duckdb"]
    failed = latehits("reprocess", "20240220", "2024-02-22", "--batch-days", "1", *where)
    assert failed.returncode == 1
    assert shards[1].name in failed.stderr
    assert "Stopped at batch 2 of 3" in failed.stderr

    write_day(export, 1)
    resumed = latehits(*shlex.split(failed.stderr.splitlines()[-1])[1:])
    assert resumed.returncode == 0
    assert "[1/2] 2024-02-21: 1 rows" in resumed.stdout
    assert "Built 2 day(s)" in resumed.stdout
    assert "2 rows, after dropping 2 duplicates" in resumed.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("reprocess 2024-02-22 2024-02-20", "Swap them"),
        ("reprocess 02/03/2024 2024-03-04", "2024-01-31 or 20240131"),
        ("reprocess 2999-01-01 2999-01-02", "in the future"),
        ("reprocess 2004-01-01 2024-01-01", "over ten years"),
        ("reprocess 2020-01-01 2024-01-01 --batch-days 1", "limit is 1,000"),
        ("reprocess 2024-02-20 2024-02-22 --select sesions", "Did you mean sessions?"),
        ("run --date 2999-01-01", "in the future"),
        ("run --export nowhere", "No such file"),
        ("run --pipeline telemetry", "Add a `telemetry:` block"),
    ],
)
def test_bad_input_exits_2_before_anything_is_written(site, arguments, cause):
    result = site.cli(*arguments.split())
    assert result.returncode == 2
    assert cause in result.stderr
    assert not site.warehouse.exists()


def test_a_dry_run_shows_the_batches_and_each_models_reach(site):
    result = site.cli("reprocess", day(0), day(2), "--batch-days", 2, "--dry-run")
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert lines[1].startswith("2024-02-20 to 2024-02-21: 2 shard(s)")
    assert lines[2].startswith("2024-02-22: 1 shard(s)")
    assert "int_ga4__attribution 2024-02-19 to 2024-03-24 (-1, +32 days)" in lines
    assert not site.warehouse.exists()


def test_a_selection_rebuilds_from_staged_events_after_the_shards_expired(site):
    site.reprocess(day(0), day(2))
    for shard in site.export.iterdir():
        shard.unlink()
    site.rows("delete from fct_sessions")
    site.reprocess(day(0), day(2), select="Sessions")
    assert site.rows("select count(*) as sessions from fct_sessions") == [{"sessions": 3}]
    [last] = site.rows("select models from ops_batches order by started_at desc limit 1")
    assert "dim_users" in last["models"]
    assert "stg_ga4__events" not in last["models"]
