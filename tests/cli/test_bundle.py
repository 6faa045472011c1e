"""`latehits bundle` gives a folder that works elsewhere, with the original gone."""

import json
import os
import shutil
import subprocess
import sys
from importlib.metadata import version

import pytest
import yaml

from latehits.resources import resource
from tests.support.site import Site

from .calling import latehits

PARSE = """
import json, sys
from airflow.dag_processing.dagbag import DagBag

bag = DagBag(sys.argv[1])
pipeline = bag.dags["ga4_daily"].get_task("wait_for_data").pipeline
found = {
    "errors": bag.import_errors,
    "files": sorted(each.file for each in bag.dagbag_stats),
    "package": sys.modules["latehits"].__file__,
    "models": list(pipeline.graph.models),
    "warehouse": pipeline.warehouse.name,
    "lookback": pipeline.settings.lookback_days,
    "wait": pipeline.settings.freshness.longest_wait_hours,
    "dbt": [str(pipeline.project.dbt.venv), pipeline.project.dbt.requirements.read_text()],
    "seed": (pipeline.project.compiled / "dbt/seeds/ga4_source_categories.csv").read_text(),
}
open(sys.argv[2], "w").write(json.dumps(found))
"""


def stamps(folder):
    return {file: file.stat().st_mtime_ns for file in folder.rglob("*")}


def test_a_bundle_works_over_an_earlier_one_and_holds_no_secret(tmp_path, monkeypatch):
    original, data = tmp_path / "original", tmp_path / "data"
    (original / "sql/deep").mkdir(parents=True)
    (original / "sql/deep/fct_old.sql").write_text("{{ all_history('small') }} select 1 as n")
    (original / "my list.csv").write_text("source,category\nforum.example,social\n")
    (original / "key.json").write_text("the-private-key")
    site = Site(
        original,
        export=data,
        bigquery={"project": "acme", "export_dataset": "raw", "key_file": "key.json"},
        custom_models="sql",
        ga4={"source_categories": {"file": "my list.csv"}, "own_domains": ["no", "1.example"]},
    )
    monkeypatch.setenv("LATEHITS_GA4__LOOKBACK_DAYS", "5")
    hosted, where = tmp_path / "hosted", ["--config", site.config, "--output", original / "out"]

    def deploy():
        called = latehits("bundle", *where, "--dbt-venv", "/var/dbt", "--install-dbt")
        assert called.status == 0, called.err
        assert "bigquery.key_file" in called.out
        shutil.copytree(original / "out", hosted, dirs_exist_ok=True)  # Which deletes nothing.

    # An earlier release had a model more, and the user's had another name.
    earlier = shutil.copytree(resource("dbt"), tmp_path / "earlier")
    (earlier / "models/retired.sql").write_text("select 1 as n")
    with monkeypatch.context() as patch:
        patch.setattr(
            "latehits.cli.bundle.resource", lambda n: earlier if n == "dbt" else resource(n)
        )
        patch.setattr("latehits.cli.bundle._compile", lambda *_: (["ga4"], []))
        deploy()
    (original / "sql/deep/fct_old.sql").rename(original / "sql/deep/fct_mine.sql")
    deploy()
    monkeypatch.delenv("LATEHITS_GA4__LOOKBACK_DAYS")

    shutil.rmtree(original)
    before = stamps(hosted)
    assert not any(b"the-private-key" in f.read_bytes() for f in before if f.is_file())
    command = [sys.executable, "-B", "-c", PARSE, hosted / "dags", tmp_path / "found.json"]
    subprocess.run(command, cwd="/", env=os.environ | {"PYTHONPATH": ""}, check=True)
    found = json.loads((tmp_path / "found.json").read_text())
    assert stamps(hosted) == before
    assert found["errors"] == {}
    assert [name.rpartition("/")[2] for name in found["files"]] == ["latehits_ga4.py"]
    assert found["package"].startswith(str(hosted))
    assert {"fct_mine", "fct_old", "retired"}.intersection(found["models"]) == {"fct_mine"}
    assert "forum.example" in found["seed"]
    assert (found["warehouse"], found["lookback"], found["wait"]) == ("acme.latehits", 5, 23)

    pins = (hosted / "requirements-dbt.txt").read_text()
    assert found["dbt"] == ["/var/dbt", pins]
    assert {f"{name}=={version(name)}" for name in ("dbt-core", "dbt-bigquery")} < set(pins.split())
    beside_airflow = (hosted / "requirements.txt").read_text()
    assert "astronomer-cosmos" in beside_airflow
    assert "dbt" not in beside_airflow
    assert "apache-airflow" not in beside_airflow
    settings = yaml.safe_load((hosted / "dags/latehits_deploy/include/latehits.yml").read_text())
    assert settings["ga4"]["own_domains"] == ["no", "1.example"]


@pytest.mark.parametrize(
    ("blocks", "arguments", "fix"),
    [
        ({}, ["--output", "."], "Choose another --output"),
        ({}, ["--output", "latehits.yml"], "Choose a path"),
        ({}, ["--install-dbt"], "Name it with --dbt-venv"),
        ({}, ["--dbt-venv", "dbt"], "start it with /"),
        ({"custom_models": "gone"}, [], "custom_models: "),
    ],
)
def test_bad_input_is_named_and_writes_nothing(tmp_path, monkeypatch, blocks, arguments, fix):
    site = Site(tmp_path, **blocks)
    monkeypatch.chdir(tmp_path)
    before = set(stamps(tmp_path))
    called = latehits("bundle", "--config", site.config, *arguments)
    assert (called.status, set(stamps(tmp_path))) == (2, before)
    assert fix in called.err
