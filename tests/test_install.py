"""Installs latehits into a new environment, outside the checkout, and uses it there."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[1]
UV = shutil.which("uv", path=Path(sys.executable).parent)


def run(*command, cwd):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    env["PYTHONDONTWRITEBYTECODE"] = "1"
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def files(folder):
    return {file: file.stat().st_mtime_ns for file in folder.rglob("*") if file.is_file()}


@pytest.mark.skipif(not UV, reason="needs uv beside Python, as `make install` puts it")
def test_the_wheel_runs_the_demo_twice_and_writes_nothing_into_its_environment(tmp_path):
    run(UV, "build", "--wheel", "--out-dir", tmp_path, cwd=ROOT)
    [wheel] = tmp_path.glob("*.whl")
    run(UV, "venv", "--python", sys.executable, cwd=tmp_path)
    pins = ["--constraint", ROOT / "requirements.txt"]
    run(UV, "pip", "install", "--python", ".venv", "--compile-bytecode", *pins, wheel, cwd=tmp_path)
    installed, latehits = files(tmp_path / ".venv"), tmp_path / ".venv/bin/latehits"

    first = run(latehits, "demo", cwd=tmp_path)
    for kind in ("daily", "reprocess"):
        assert f"ga4_{kind} and telemetry_{kind} succeeded" in first
    assert (tmp_path / ".demo/report.html").exists()
    second = run(latehits, "demo", "--pipeline", "ga4", cwd=tmp_path)
    rows = [[line for line in out.splitlines() if line.startswith("  ")] for out in (first, second)]
    assert any("Organic Search" in row for row in rows[0])
    assert rows[0] == rows[1]

    day = min((tmp_path / ".demo/export").iterdir()).stem.removeprefix("events_")
    where = ["--export", ".demo/export", "--warehouse", "w.duckdb"]
    assert "Built 1 day(s)" in run(latehits, "reprocess", day, day, *where, cwd=tmp_path)
    assert files(tmp_path / ".venv") == installed
