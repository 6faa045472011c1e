"""`latehits doctor` on DuckDB. Its BigQuery checks are in tests/bigquery/test_path_runs.py."""

import json
import os
import re
import sqlite3
import subprocess
from contextlib import closing
from unittest.mock import patch

import duckdb
import pytest

from tests.support import records
from tests.support.events import page_view, write_days
from tests.support.site import Site

from .calling import latehits

SECRET = "0123456789abcdef0123456789abcdef"


@pytest.fixture
def site(tmp_path):
    made = Site(tmp_path / "site")
    write_days(made.export, [page_view("2024-03-01 10:00"), page_view("2024-03-04 10:00")])
    return made


def doctor(site, **variables):
    """As someone who has never run Airflow. Returns the exit status, and lines by subject."""
    home = site.folder.parent / "home"
    home.mkdir(exist_ok=True)
    env = {name: value for name, value in os.environ.items() if name != "AIRFLOW_HOME"}
    ran = subprocess.run(
        site.command("doctor"),
        env=env | {"HOME": str(home), **variables},
        capture_output=True,
        text=True,
        check=False,
    )
    assert not list(home.iterdir())
    assert "Traceback" not in ran.stderr
    assert SECRET not in ran.stdout + ran.stderr
    return ran.returncode, by_subject(ran.stdout)


def by_subject(said):
    return {line[6:].partition(":")[0]: line for line in said.splitlines()}


def test_a_sound_site_passes_and_stays_untouched(site):
    records.write_days(site.folder / "devices", [records.record("key")])
    site.configure(telemetry=records.CASE_SETTINGS | {"folder": site.folder / "devices"})
    site.pipeline()
    before = set(site.folder.rglob("*"))

    with patch.dict(os.environ, HOME=str(site.folder)):
        called = latehits("doctor", "--config", site.config)

    assert called.status == 0, called.out
    lines = by_subject(called.out)
    assert "2 day(s) from 2024-03-01 to 2024-03-04, with 2 missing" in lines["ga4 source"]
    assert "accepts stg_ga4__events" in lines["ga4 staging"]
    assert "accepts stg_telemetry__versions" in lines["telemetry staging"]
    for pipeline in ("ga4", "telemetry"):
        assert re.fullmatch(
            r"ok .* accepts (\d+) of the \1 later models.", lines[f"{pipeline} models"]
        )
    assert "alerts go to the log" in lines["alerts"]
    assert set(site.folder.rglob("*")) == before


def test_every_fault_is_named_in_one_go(site):
    site.configure(compiled_dir=site.folder / "never", ga4={"export": site.folder / "typo"})
    site.warehouse.write_text("not a database")
    empty = json.dumps({"conn_type": "pagerduty_events"})

    status, lines = doctor(site, AIRFLOW_CONN_LATEHITS_PAGERDUTY=empty)

    assert status == 1
    failures = {subject: line for subject, line in lines.items() if line.startswith("FAIL")}
    assert list(failures) == ["ga4 manifest", "warehouse", "ga4 source", "alerts"]
    assert "Run `latehits compile`" in failures["ga4 manifest"]
    assert "Set duckdb.path" in failures["warehouse"]
    assert "Check the source's folder" in failures["ga4 source"]
    assert "has no password" in failures["alerts"]


@pytest.mark.slow
def test_a_broken_shard_and_a_broken_model_are_named_and_alert_routes_are_told(site):
    (site.folder / "models").mkdir()
    (site.folder / "models" / "typo.sql").write_text(
        "{{ config(materialized='view') }} select chanel from {{ ref('fct_sessions') }}"
    )
    site.configure(custom_models=site.folder / "models")
    site.pipeline()
    duckdb.connect(site.warehouse).close()
    (site.export / "events_20240305.parquet").write_text("cut off")
    slack = json.dumps({"conn_type": "slackwebhook", "password": SECRET})

    status, lines = doctor(site, AIRFLOW_CONN_LATEHITS_SLACK=slack)

    assert status == 1
    assert lines["warehouse"].startswith("ok")
    assert re.match("FAIL .*events_20240305.parquet", lines["ga4 files"])
    assert re.match('FAIL .* typo: .*"chanel" not found', lines["ga4 models"])
    assert "Pages go to Slack, and warnings to Slack." in lines["alerts"]


def test_a_connection_in_airflows_database_is_seen(site, tmp_path):
    from airflow.models import Connection

    site.configure(ga4={"export": site.folder})
    columns = ", ".join(f'"{column.name}"' for column in Connection.__table__.columns)
    with closing(sqlite3.connect(tmp_path / "airflow.db")) as database, database:
        database.execute(f"create table connection ({columns})")
        database.execute(
            "insert into connection (id, conn_id, conn_type, password) values (1, ?, ?, ?)",
            ["latehits_pagerduty", "pagerduty_events", SECRET],
        )
    _, lines = doctor(site, AIRFLOW_HOME=str(tmp_path))
    assert "Pages go to PagerDuty, and warnings to the log." in lines["alerts"]


@pytest.mark.parametrize(
    ("blocks", "fix"),
    [
        ({"bigquery": {"project": "acme"}}, "Set bigquery.export_dataset"),
        ({"duckdb": {"path": "Temp.duckdb"}}, "DuckDB reserves the name"),
        ({"duckdb": {"path": "what?/w.duckdb"}}, "Use a path without"),
    ],
)
def test_bad_settings_exit_with_2(site, blocks, fix):
    site.configure(**blocks)
    called = latehits("doctor", "--config", site.config)
    assert called.status == 2
    assert fix in called.err
