"""`latehits run`, `reprocess` and `compile`, as processes."""

import json
import os
import shlex
import signal
import subprocess
import sys

import pytest

from tests.promise.world import day
from tests.support.events import damage, page_view, write_shard
from tests.support.site import COMPILED, NO_MARTS, Site

from .calling import call, latehits


def write_day(folder, number):
    view = page_view(f"{day(number)} 12:00", session=number)
    return write_shard(folder, day(number), [view, view])[0]


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path)
    for number in range(3):
        write_day(site.export, number)
    return site


@pytest.mark.slow
def test_with_no_settings_file_a_failure_exits_1_and_prints_the_command_that_goes_on(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("LATEHITS_COMPILED_DIR", str(COMPILED))
    monkeypatch.setenv("LATEHITS_GA4__MARTS", json.dumps(NO_MARTS))
    export = tmp_path / "it's my [export]"
    shards = [write_day(export, number) for number in range(2)]
    damage(shards[1])

    def process(*words):
        command = [sys.executable, "-m", "latehits", *words]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    where = ["--export", export.name, "--warehouse", "w.duckdb"]
    failed = process("reprocess", "20240220", "2024-02-21", "--batch-days", "1", *where)
    assert failed.returncode == 1
    assert "stg_ga4__events failed on 2024-02-21" in failed.stderr
    assert "Stopped at batch 2 of 2" in failed.stdout

    write_day(export, 1)
    resumed = process(*shlex.split(failed.stderr.splitlines()[-1])[1:])
    assert resumed.returncode == 0
    assert "Skipping 2024-02-20: finished by an earlier attempt." in resumed.stdout
    assert " fct_sessions: " in resumed.stderr
    assert "semaphore" not in resumed.stderr
    assert "[1/1] 2024-02-21: 1 rows" in resumed.stdout
    assert "Built 1 day(s)" in resumed.stdout
    assert "1 rows, after dropping 1 duplicates" in resumed.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("reprocess 2024-02-22 2024-02-20", "Swap them"),
        ("reprocess 02/03/2024 2024-03-04", "2024-01-31 or 20240131"),
        ("reprocess 2999-01-01 2999-01-02", "in the future"),
        ("reprocess 2004-01-01 2024-01-01", "over ten years"),
        ("reprocess 2020-01-01 2024-01-01 --batch-days 1", "limit is 1,000"),
        ("reprocess 2024-02-20 2024-02-22 --select sesions", "Did you mean sessions?"),
        ("reprocess 2023-02-20 2023-02-22", "holds 2024-02-20 to 2024-02-22. Check the dates"),
        ("reprocess 2025-02-20 2025-02-22 --dry-run", "holds 2024-02-20 to 2024-02-22"),
        ("run --date 2999-01-01", "in the future"),
        ("run --export nowhere", "No such file"),
        ("run --pipeline telemetry", "Add a `telemetry:` block"),
    ],
)
def test_bad_input_exits_2_before_anything_is_written(site, arguments, cause):
    result = latehits(*arguments.split(), "--config", site.config)
    assert result.status == 2
    assert cause in result.err
    assert not site.warehouse.exists()


@pytest.mark.parametrize(
    "stop", [signal.SIGINT, *(pytest.param(n, marks=pytest.mark.slow) for n in (15, 9))]
)
def test_a_build_shows_as_running_until_it_is_stopped_and_then_says_how_to_go_on(site, stop):
    def status():
        [found] = json.loads(latehits("status", "--json", "--config", site.config).out)["pipelines"]
        return found["runs"][0]["outcome"], "A build is running" in found["verdict"]

    site.pipeline()
    with subprocess.Popen(
        [sys.executable, "-m", "latehits", "reprocess", str(day(0)), str(day(2))],
        env=os.environ | {"LATEHITS_CONFIG": site.config.name},
        cwd=site.folder,
        stderr=subprocess.PIPE,
        text=True,
        # A shell has its background jobs ignore Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as build:
        assert build.stderr.readline().startswith("   1/")
        build.send_signal(signal.SIGSTOP)
        try:
            assert status() == ("running", True)
        finally:
            build.send_signal(stop)
            build.send_signal(signal.SIGCONT)
        said = build.stderr.read()
    assert status() == ("interrupted", False)
    if stop != signal.SIGKILL:
        assert build.returncode == 128 + stop
        assert "Interrupted. " in said
        assert said.endswith(
            f"latehits reprocess {day(0)} {day(2)} --resume --config {site.config}\n"
        )


def test_a_dry_run_shows_the_batches_and_the_dates_that_each_model_writes(site):
    result = call(site, "reprocess", day(0), day(2), "--batch-days", 2, "--dry-run")
    lines = [" ".join(line.split()) for line in result.out.splitlines()]
    assert lines[-3].startswith("2024-02-20 to 2024-02-21: 2 shard(s)")
    assert lines[-2].startswith("2024-02-22: 1 shard(s)")
    assert "int_ga4__attribution 2024-02-20 to 2024-02-22" in lines
    assert not site.warehouse.exists()


@pytest.mark.slow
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
