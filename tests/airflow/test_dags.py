"""What the DAG files build, and what parsing them may not do."""

import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from latehits.airflow.connections import load_channels
from latehits.cli.doctor.airflow import alert_routes
from latehits.errors import BadInput
from latehits.settings import AlertSettings
from tests.support.records import CASE_SETTINGS
from tests.support.site import Site

ROOT = Path(__file__).parents[2]
PARSE = """
import json, sys
from airflow.dag_processing.dagbag import DagBag
from airflow.models.serialized_dag import SerializedDagModel
from airflow.serialization.serialized_objects import DagSerialization

bag = DagBag(sys.argv[1])
stored = {name: DagSerialization.to_dict(dag) for name, dag in bag.dags.items()}
dags = {name: each["dag"] for name, each in stored.items()}
hashes = {name: SerializedDagModel.hash(each) for name, each in stored.items()}
found = {"dags": dags, "hashes": hashes, "errors": bag.import_errors, "modules": list(sys.modules)}
open(sys.argv[2], "w").write(json.dumps(found, default=str))
"""


def parse(site, **env):
    result = site.folder / "parsed.json"
    command = [sys.executable, "-c", PARSE, ROOT / "dags", result]
    env["LATEHITS_CONFIG"] = str(site.config)
    subprocess.run(command, env=os.environ | env, check=True)
    return json.loads(result.read_text())


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    site = Site(folder, telemetry=CASE_SETTINGS, airflow={"owner": "data-team"})
    site.pipeline()
    return site


@pytest.fixture(scope="module")
def parsed(site):
    return parse(site)


def tasks_of(dag):
    return {task["__var"]["task_id"]: task["__var"] for task in dag["tasks"]}


def test_parsing_runs_no_dbt_and_touches_no_warehouse(site, parsed):
    assert parsed["errors"] == {}
    assert sorted(parsed["dags"]) == [
        "ga4_daily", "ga4_reprocess", "ga4_undo",
        "telemetry_daily", "telemetry_reprocess", "telemetry_undo",
    ]  # fmt: skip
    assert "dbt.cli.main" not in parsed["modules"]
    assert not list(site.folder.glob("w.duckdb*"))


def test_parsing_twice_gives_the_same_dags(site, parsed):
    """Otherwise Airflow stores a new version at each parse."""
    assert parse(site)["hashes"] == parsed["hashes"]


def test_every_dag_has_docs_an_owner_tags_paging_and_an_explained_form(parsed):
    for dag in parsed["dags"].values():
        assert dag["doc_md"]
        assert "latehits" in dag["tags"]
        assert dag["has_on_failure_callback"]
        assert dag["default_args"]["__var"]["owner"] == "data-team"
        assert dag["default_args"]["__var"]["has_on_failure_callback"]
        assert all(param["description"] for _, param in dag["params"])
    assert [name for name, _ in parsed["dags"]["ga4_reprocess"]["params"]][:8] == [
        "start_date", "end_date", "batch_days", "select", "reason", "dry_run", "preview", "resume",
    ]  # fmt: skip


@pytest.mark.parametrize("name", ["ga4", "telemetry"])
def test_each_model_file_is_one_task_of_its_pipeline(parsed, name):
    folders = (
        [name, "custom", "core", "events", "sessions", "commerce"] if name == "ga4" else [name]
    )
    files = [file for each in folders for file in ROOT.glob(f"dbt/models/**/{each}/*.sql")]
    expected = {file.stem for file in files if "ephemeral" not in file.read_text()} | (
        {"ga4_source_categories"} if name == "ga4" else set()
    )
    tasks = tasks_of(parsed["dags"][f"{name}_daily"])
    assert {task.partition(".")[2] for task in tasks if "." in task} == expected


def test_tasks_follow_the_lineage(parsed):
    tasks = tasks_of(parsed["dags"]["ga4_daily"])
    assert tasks["plan_dates"]["downstream_task_ids"] == ["build_and_publish"]
    assert "build_models.stg_ga4__events" in tasks["build_and_publish"]["downstream_task_ids"]
    after_identity = tasks["build_models.int_ga4__identity"]["downstream_task_ids"]
    assert "build_models.fct_sessions" in after_identity
    assert "build_models.stg_ga4__events" not in after_identity


def test_a_starting_task_parses_its_own_dag_alone_and_finds_the_same_tasks(site, parsed):
    def lineage(found):
        tasks = tasks_of(found["dags"]["ga4_daily"])
        return {name: sorted(task.get("downstream_task_ids", [])) for name, task in tasks.items()}

    started = parse(
        site,
        _AIRFLOW_PARSING_CONTEXT_DAG_ID="ga4_daily",
        _AIRFLOW_PARSING_CONTEXT_TASK_ID="build_models.dim_users",
    )
    assert [name for name in started["dags"] if name.startswith("ga4")] == ["ga4_daily"]
    assert lineage(started) == lineage(parsed)
    assert "cosmos.converter" in set(parsed["modules"]) - set(started["modules"])


def test_an_outdated_manifest_is_a_clear_error_and_telemetry_needs_its_settings(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("LATEHITS_CONFIG", str(Site(tmp_path, ga4={"engaged_seconds": 4321}).config))
    with pytest.raises(BadInput, match=r"outdated.*Run `latehits compile`"):
        runpy.run_path(ROOT / "dags/ga4.py")
    assert runpy.run_path(ROOT / "dags/telemetry.py")["pipeline"] is None


def test_the_core_never_imports_airflow():
    modules = "latehits.cli.building, latehits.alerts.oncall, latehits.builtin.pipelines"
    check = f"import sys, {modules}; sys.exit('airflow' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def test_each_pipeline_has_its_own_heartbeat_or_else_the_shared_one(monkeypatch):
    def add(name):
        value = json.dumps({"conn_type": "generic", "password": f"https://monitor.example/{name}"})
        monkeypatch.setenv(f"AIRFLOW_CONN_LATEHITS_{name}", value)
        urls = [load_channels(AlertSettings(), pipeline=each).heartbeat_url for each in both]
        finding = alert_routes(AlertSettings(), both, has_database=False)
        return [url and url.rpartition("/")[2] for url in urls], "One heartbeat" in finding.text

    both = ["ga4", "telemetry"]
    assert add("SLACK") == ([None, None], False)
    assert add("HEARTBEAT") == (["HEARTBEAT", "HEARTBEAT"], True)
    assert add("HEARTBEAT_GA4") == (["HEARTBEAT_GA4", "HEARTBEAT"], False)


def test_connections_choose_the_region_and_may_be_absent(monkeypatch):
    def channels(**connections):
        for name, fields in connections.items():
            value = json.dumps({"conn_type": "generic", **fields})
            monkeypatch.setenv(f"AIRFLOW_CONN_LATEHITS_{name}", value)
        return load_channels(AlertSettings())

    found = channels(PAGERDUTY={"password": "key", "extra": {"region": "EU"}})
    assert found.pagerduty.url == "https://events.eu.pagerduty.com/v2/enqueue"
    assert (found.slack, found.heartbeat_url) == (None, None)
    token = channels(SLACK={"password": "T1/B2/c3"}).slack.webhook_url
    assert token == "https://hooks.slack.com/services/T1/B2/c3"
    with pytest.raises(BadInput, match="latehits_heartbeat has no password"):
        channels(HEARTBEAT={"host": "monitor.example"})
