"""`latehits init` gives a project that works, and overwrites nothing."""

import runpy
import subprocess

import pytest

from latehits.builtin.pipelines import bundled_project, configured
from latehits.resources import resource
from latehits.settings import load_settings
from tests.support.site import COMPILED

from .calling import latehits


def files_of(folder):
    return {str(f.relative_to(folder)): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def test_the_new_project_compiles_and_its_dag_files_define_the_dags(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LATEHITS_COMPILED_DIR", str(COMPILED))
    # Other tests are using the other copies there.
    monkeypatch.setattr("latehits.project.dbt_project._COPIES_KEPT", 10**6)
    assert latehits("init", "--warehouse", "w.duckdb").status == 0
    assert set(files_of(tmp_path)) == {
        ".gitignore",
        "dags/latehits_ga4.py",
        "include/latehits.schema.json",
        "include/latehits.yml",
        "include/latehits_models/.gitkeep",
    }
    assert latehits("compile").status == 0
    monkeypatch.chdir("/")
    pipeline = runpy.run_path(tmp_path / "dags/latehits_ga4.py")["pipeline"]
    assert pipeline.warehouse.name == str(tmp_path / "w.duckdb")
    assert [name for name, model in pipeline.graph.models.items() if model.is_custom] == []


def test_the_example_is_the_users_own_once_it_is_asked_for(tmp_path):
    latehits("init", tmp_path, "--example")
    own = tmp_path / "include/latehits_models/models/fct_content_events.sql"
    own.write_text("select 'mine'")
    files = bundled_project(load_settings(tmp_path / "include/latehits.yml")).files()
    assert files["models/custom/fct_content_events.sql"] == b"select 'mine'"
    assert "models/custom/fct_content_events.yml" in files


@pytest.mark.parametrize("own", [None, "*.pyc\n"])
def test_git_ignores_what_is_compiled_and_the_data_but_not_the_project(tmp_path, own):
    if own:
        (tmp_path / ".gitignore").write_text(own)
    latehits("init", tmp_path)
    project = set(files_of(tmp_path))
    latehits("init", tmp_path)
    for name in ("compiled/0a/graph.json", "export/e.parquet", "latehits.duckdb", "w.duckdb.wal"):
        (tmp_path / "include" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "include" / name).touch()
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    seen = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=tmp_path)
    assert set(seen.decode().split()) == project
    assert not own or (tmp_path / ".gitignore").read_text() == own


def test_paths_stay_text_and_those_inside_the_project_move_with_it(tmp_path):
    project, export = tmp_path / "project", tmp_path / 'ü: #1 "x" \\n {{ y }}'
    latehits("init", project, "--export", export, "--warehouse", project / "data" / "my.duckdb")
    moved = project.rename(tmp_path / "deployed")
    settings = load_settings(moved / "include/latehits.yml")
    assert settings.ga4.export == export
    assert settings.separate_ops_schema
    assert settings.duckdb.path == moved / "data" / "my.duckdb"
    assert settings.custom_models == moved / "include" / "latehits_models"


def test_the_export_of_the_telemetry_pipeline_turns_it_on(tmp_path):
    latehits("init", tmp_path, "--pipeline", "telemetry", "--export", tmp_path / "records")
    settings = load_settings(tmp_path / "include/latehits.yml")
    assert (configured(settings), settings.telemetry.folder) == (
        ["telemetry"],
        tmp_path / "records",
    )
    assert [each.name for each in tmp_path.glob("dags/*")] == ["latehits_telemetry.py"]


def test_what_is_there_is_kept_and_no_dag_is_defined_twice(tmp_path):
    own = {
        "include/latehits.yml": b"mine",
        "dags/latehits_telemetry.py": b"mine too",
        "dags/ga4.py": (resource("dags") / "ga4.py").read_bytes(),
    }
    for name, content in own.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    called = latehits("init", tmp_path, "--export", "shards")
    assert own.items() < files_of(tmp_path).items()
    assert not (tmp_path / "dags/latehits_ga4.py").exists()
    assert "--export and --warehouse are not in it" in called.out


@pytest.mark.parametrize(
    ("arguments", "fix"), [(["file"], "Choose a path"), (["--config", "file"], "Drop --config")]
)
def test_bad_input_is_named(tmp_path, monkeypatch, arguments, fix):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    called = latehits("init", *arguments)
    assert (called.status, list(files_of(tmp_path))) == (2, ["file"])
    assert fix in called.err
