"""dbt in a process of its own, on a project of a few lines. Covers each private part in use."""

import os
import signal
import subprocess
import sys
import sysconfig
import threading
import time
import venv
from dataclasses import replace
from pathlib import Path

import duckdb
import psutil
import pytest

from latehits.errors import BadInput, LatehitsError
from latehits.plan.graph import Place
from latehits.project import runner
from latehits.project.dbt_process import DbtEnded, stop_idle
from latehits.project.dbt_project import DbtProject
from latehits.settings import DbtSettings

FILES = {
    "dbt_project.yml": "{name: small, profile: small}",
    "profiles.yml": """
        small: {target: t, outputs: {t: {type: duckdb, path: "{{ env_var('FILE', 'w.duckdb') }}"}}}
    """,
    "seeds/colours.csv": "colour\nred\nred\n",
    "seeds/colours.yml": "seeds: [{name: colours, columns: [{name: colour, tests: [unique]}]}]",
    "models/counted.sql": """
        {{ config(materialized='table') }}
        select count(*) as n, {{ var('ids', []) | length }} as ids from {{ ref('colours') }}
    """,
    "models/quoting.sql": "{{ config(materialized='table') }} select '{{ var('id', 1) }}'::int",
    "models/endless.sql": """
        {{ config(materialized='table') }} select sum(range % 7) from range(1000000000000)
    """,
}


class Reused(DbtProject):
    reuses_manifest = True


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    for name, text in FILES.items():
        (folder / "dbt" / name).parent.mkdir(exist_ok=True)
        (folder / "dbt" / name).write_text(text.strip())
    made = Reused(folder=folder / "dbt", compiled_dir=folder / "compiled")
    made.compile()
    return made


@pytest.fixture
def file(tmp_path):
    return tmp_path / "w.duckdb"


def build(project, file, *names, level=None, **options):
    graph = project.graph()
    tests = [replace(each, level=level) for each in graph.tests.values() if level]
    models = [graph.models[name] for name in names]
    options = {"run_vars": {}, "on_log": print, "credentials": {"FILE": str(file)}} | options
    return runner.build(project, models, tests, **options)


def statuses(outcome):
    return {name: result.status for name, result in outcome.results.items()}


def rows(file, sql):
    with duckdb.connect(file, read_only=True) as connection:
        return connection.sql(sql).fetchall()


def dbt_processes(parent=None):
    children = psutil.Process(parent).children()
    return [each for each in children if "dbt_side.serve" in " ".join(each.cmdline())]


def once_started(action):
    return lambda line: "START" in line and action()


def test_nodes_go_aside_and_report_as_they_end_and_the_file_is_free_again(project, file):
    heard = []
    outcome = build(
        project,
        file,
        *["colours", "counted"],
        level="warn",
        aside={"colours": ("drafts", "c1"), "counted": ("drafts", "c2")},
        on_result=lambda name, result: heard.append((name, result.status, result.failing_rows)),
    )
    assert heard[0] == ("colours", "success", 0)
    assert sorted(heard[1:]) == [("counted", "success", 0), ("unique_colours_colour", "warn", 1)]
    assert statuses(outcome) == {name: status for name, status, _ in heard}
    assert all(0 < result.seconds < 60 for result in outcome.results.values())
    assert rows(file, "select n from drafts.c2") == [(2,)]
    assert rows(file, "show tables") == []

    # The same process, with nothing left of those changes.
    outcome = build(project, file, "colours", "counted", level="block")
    assert statuses(outcome) == {
        "colours": "success",
        "unique_colours_colour": "fail",
        "counted": "skipped",
    }
    assert rows(file, "show tables") == [("colours",)]


def test_large_vars_reach_dbt_and_no_log_or_command_line(project, file, capfd):
    ids, said = [f"person-{number:08}" for number in range(30_000)], []

    def note(line):
        said.append(line)
        said.extend(word for each in dbt_processes() for word in each.cmdline())

    outcome = build(
        project,
        file,
        *["colours", "counted", "quoting"],
        run_vars={"ids": ids, "id": ids[7]},
        credentials={"FILE": str(file), "A_SECRET": ids[7]},
        on_log=note,
    )
    assert rows(file, "select ids from counted") == [(30_000,)]
    assert "Could not convert string '***'" in outcome.results["quoting"].message
    assert "person-" not in repr((said, outcome, capfd.readouterr()))


def test_a_build_waits_for_a_reader_and_then_keeps_the_file_to_its_end(project, file):
    duckdb.connect(file).close()
    reader, is_held = duckdb.connect(file, read_only=True), []

    def on_log(line):
        if "Concurrency" in line:  # dbt's last words before it connects.
            threading.Timer(1, reader.close).start()
        if "OK loaded" in line:
            with pytest.raises(duckdb.IOException, match="lock on file"):
                duckdb.connect(file, read_only=True)
            is_held.append(True)

    outcome = build(project, file, "colours", "counted", on_log=on_log)
    assert statuses(outcome) == {"colours": "success", "counted": "success"}
    assert is_held


def test_a_manifest_of_other_dbt_versions_is_never_loaded(project, file):
    [stored] = project.compiled.glob("*.msgpack")
    stored.unlink()
    stored.with_name("manifest-00000000.msgpack").write_bytes(b"of another version")
    for parses in (True, False):
        said = []
        assert statuses(build(project, file, "colours", on_log=said.append))["colours"] == "success"
        assert any("other dbt versions" in line for line in said) == parses


def test_templates_are_translated_once():
    from dbt_common.clients import jinja

    from latehits.project.dbt_side import commands  # noqa: F401

    first, second = (jinja.get_template("{{ a }}!", {}) for _ in range(2))
    assert first.root_render_func.__code__ is second.root_render_func.__code__
    assert (first.render({"a": 1}), second.render({"a": 2})) == ("1!", "2!")
    assert jinja.get_template("{{ a }}", {}, native=True).render({"a": [1]}) == [1]
    assert jinja.parse("{{ a }}") is jinja.parse("{{ a }}")


def test_a_caller_that_is_stopped_stops_dbt_within_airflows_five_seconds(project, file):
    stopped = []

    def stop():
        time.sleep(0.5)
        stopped.append(time.monotonic())
        sys.exit("The task was told to stop.")

    with pytest.raises(SystemExit):
        build(project, file, "endless", on_log=once_started(stop))
    assert time.monotonic() - stopped[0] < 4
    assert dbt_processes() == []
    assert rows(file, "show tables") == []


def test_dbt_that_is_killed_is_explained(project, file):
    with pytest.raises(DbtEnded, match="lack of memory"):
        build(project, file, "endless", on_log=once_started(lambda: dbt_processes()[0].kill()))


CALLER = """
import os, sys
from pathlib import Path
from tests.project.test_runner import Reused, build
folder, file, model = sys.argv[1:]
build(Reused(folder=Path(folder, "dbt"), compiled_dir=Path(folder, "compiled")), file, model)
assert not any(name.partition(".")[0] == "dbt" for name in sys.modules)
os._exit(0)  # As Airflow ends a task.
"""


@pytest.mark.slow
@pytest.mark.parametrize("model", ["colours", "endless"])
def test_however_the_caller_ends_dbt_follows_silently_and_leaves_no_sql(project, file, model):
    scratch = file.parent / "tmp"
    scratch.mkdir()
    with subprocess.Popen(
        [sys.executable, "-u", "-c", CALLER, project.folder.parent, file, model],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"TMPDIR": str(scratch)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as caller:
        assert any("START" in line for line in caller.stdout)
        [dbt] = dbt_processes(caller.pid)
        if model == "endless":
            caller.kill()
        assert caller.communicate()[1] == ""
    assert caller.returncode == (-signal.SIGKILL if model == "endless" else 0)
    deadline = time.monotonic() + 10
    while psutil.pid_exists(dbt.pid) and list(scratch.iterdir()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert list(scratch.iterdir()) == []


def test_dbt_runs_in_the_environment_that_is_named_and_one_without_it_is_explained(
    project, file, tmp_path, monkeypatch
):
    stop_idle()
    packages = sysconfig.get_path("purelib")
    monkeypatch.setenv("PYTHONPATH", packages)
    apart = replace(project, dbt=DbtSettings(venv=tmp_path / "venv"))
    assert apart.compiled == project.compiled
    with pytest.raises(BadInput, match="is no virtual environment"):
        build(apart, file, "colours")
    venv.create(apart.dbt.venv, symlinks=True)
    with pytest.raises(BadInput, match=r"(?s)cannot start dbt.*No module named 'dbt'"):
        build(apart, file, "colours")

    # A .pth file lends it dbt, but not latehits: the .pth files of that folder are not read.
    [own] = apart.dbt.venv.glob("lib/*/site-packages")
    (own / "dbt.pth").write_text(packages)
    aside, run_vars = {"colours": Place("drafts", "c")}, {"ids": [Place("a", "b")]}
    outcome = build(apart, file, "colours", aside=aside, run_vars=run_vars)
    assert statuses(outcome) == {"colours": "success"}
    assert [each.cmdline()[0] for each in dbt_processes()] == [str(tmp_path / "venv/bin/python")]
    stop_idle()


@pytest.mark.slow
def test_an_installation_that_fails_says_why_and_is_tried_again(project, file, tmp_path):
    requirements = tmp_path / "dbt.txt"
    requirements.write_text("--no-index\ndbt-core\n")
    apart = replace(project, dbt=DbtSettings(venv=tmp_path / "venvs", requirements=requirements))
    for _ in range(2):
        with pytest.raises(LatehitsError, match=r"(?s)Cannot install dbt.*dbt-core"):
            build(apart, file, "colours")
