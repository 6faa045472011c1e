"""Runs and `latehits doctor` with real dbt, signed in with a key, against the stand-in."""

import json
import logging
import os
import re
import signal
import subprocess
from dataclasses import replace
from datetime import date
from unittest.mock import patch

import pyarrow as pa
import pytest

from latehits.airflow.google import HookIdentity
from latehits.builtin.pipelines import builtin_pipeline
from latehits.cli.doctor.bigquery import BigQueryEngine
from latehits.cli.doctor.examination import examine
from latehits.dates import DateRange
from latehits.demo.telemetry import TELEMETRY_SCHEMA
from latehits.errors import BadInput, LatehitsError
from latehits.facts import Attempt
from latehits.plan.request import Request
from latehits.run.caller import Caller
from latehits.run.dry_run import estimates, plans_of
from latehits.run.run import Run
from latehits.settings import load_settings
from tests.cli.calling import call
from tests.models.building import staging_of
from tests.support.events import page_view, write_days
from tests.support.records import record

from .engines import copy_shards
from .path_support import BLOCK, add_connection, key_of, private_key, site_on, wait_until
from .standin import billing
from .standin.arrow import table_from_arrow

DAYS = DateRange(date(2024, 3, 1), date(2024, 3, 2))
STAGING = ["stg_ga4__events"]
LEASE = "acme.latehits.ops_lease_ga4"


@pytest.fixture
def site(standin, monkeypatch, tmp_path):
    made = site_on(standin, monkeypatch, tmp_path)
    write_days(made.export, [page_view(f"{day} 10:00") for day in DAYS])
    copy_shards(made.export, standin)
    made.pipeline()
    return made


def build(pipeline, run_id):
    Run(staging_of(pipeline), Request(DAYS), Caller(run_id, "test")).carry_out()


def is_staging(job):
    return job.labels.get("model") == STAGING[0] and "create or replace table" in job.sql


def lease_of(standin):
    return json.loads(standin.catalog.table(LEASE).properties["description"])


def test_a_task_is_one_identity_within_its_limits_and_logs_no_key(
    site, standin, monkeypatch, caplog, capfd
):
    limits = {"maximum_bytes_billed": 2**30, "job_timeout_seconds": 600}
    site.configure(bigquery=BLOCK | limits | {"connection": "google"})
    add_connection(monkeypatch, keyfile_dict=json.dumps(key_of("dags", standin)))
    settings = load_settings(site.config)
    pipeline = builtin_pipeline("ga4", settings, HookIdentity(settings.bigquery))

    with caplog.at_level(logging.DEBUG):
        build(pipeline, "scheduled__2024-03-03T06:00:00+00:00")

    assert {job.token for job in standin.jobs} == {"token-of-dags@acme.example"}
    assert {job.labels["run"] for job in standin.jobs} == {"scheduled__2024-03-03t06_00_00_00_00"}
    assert {job.labels["model"] for job in standin.jobs} >= {"ledger", "listing", *STAGING}
    for job in standin.jobs:
        assert int(job.configuration["jobTimeoutMs"]) == 600_000
        assert int(job.configuration["query"]["maximumBytesBilled"]) == 2**30

    # Each table read here bills the minimum. Jobs before and after the batch are not its own.
    [batch] = pipeline.ledger.read(Attempt)
    start, end = batch.started_at.timestamp(), batch.finished_at.timestamp()
    inside = [job for job in standin.jobs if start <= job.created <= end]
    paid = [each for job in inside for each in job.statements if each.bytes_processed]
    read = [{scan.table for scan in each.scans if scan.columns} for each in paid]
    billed = sum(map(len, read)) * billing.MINIMUM_BYTES
    assert batch.bytes_billed == billed > 0

    written = [file.read_bytes() for file in pipeline.project.compiled.rglob("*.*")]
    said = caplog.text + "".join(capfd.readouterr())
    assert STAGING[0] in said
    assert private_key().splitlines()[3].encode() not in b"".join([said.encode(), *written])


def test_a_dry_run_shows_bytes_and_a_price_and_writes_nothing(site, standin):
    site.configure(bigquery=BLOCK | {"usd_per_tib": 2**40})  # A dollar a byte.
    shard = standin.catalog.table("acme.analytics.events_20240302")
    size = billing.logical_bytes(shard.rows, shard.fields)
    ran = call(site, "reprocess", "2024-03-01", "2024-03-02", "--batch-days", 1, "--dry-run")
    assert f"2024-03-02: 1 shard(s), {size} bytes, roughly $" in ran.out, ran.err
    *batches, total = (int(n.replace(",", "")) for n in re.findall(r"\$([\d,]+)", ran.out))
    assert len(batches) == 2
    assert total == sum(batches) > 0
    assert {job.labels["model"] for job in standin.jobs} == {"listing"}
    assert "acme.latehits" not in standin.catalog.datasets


@pytest.mark.slow
def test_estimates_are_within_twice_the_bill_and_the_doctors_limit_is_enough(site, standin):
    """These rows are so few that the minimums make the bill, as they do for a small site."""
    pages = [page_view(f"{day} 10:0{n}", f"/page/{n}") for day in DAYS for n in range(10)]
    write_days(site.export, pages)
    copy_shards(site.export, standin)
    site.configure(bigquery=BLOCK | {"maximum_bytes_billed": 10 * billing.MINIMUM_BYTES})
    limit = int(re.search(r"maximum_bytes_billed to (\d+)", diagnose(site)["fail"]["ga4 cost"])[1])
    site.configure(bigquery=BLOCK | {"maximum_bytes_billed": limit})

    for run_id in ("first", "replacing"):
        run = Run(pipeline := site.pipeline(), Request(DAYS), Caller(run_id, "me"))
        state = pipeline.state()
        [estimate] = estimates(pipeline, list(plans_of(state, run.batches(state))))
        sent = len(standin.jobs)
        run.carry_out()
        jobs = [job for job in standin.jobs[sent:] if not job.is_dry_run]
        assert 1 / 2 < estimate.total / sum(job.bytes_billed for job in jobs) < 2


def test_a_batch_beyond_bigquerys_limits_is_refused_before_any_cost(site, standin, monkeypatch):
    pipeline = site.pipeline()
    for written, read, words in [(100, 1, "publish 100 tables"), (1, 1000, "read 1,000 shards")]:
        with pytest.raises(BadInput, match=words):
            pipeline.warehouse.refuse_too_large(written=written, read=read)
    for limit, words in [("READ", "read 2 shards"), ("WRITTEN", "publish 1 tables")]:
        monkeypatch.setattr(f"latehits.warehouses.bigquery.warehouse._MOST_{limit}", 0)
        with pytest.raises(BadInput, match=words):
            build(pipeline, "large")
    assert {job.labels["model"] for job in standin.jobs} == {"listing"}


@pytest.mark.slow
def test_a_command_that_is_told_to_stop_cancels_its_jobs_and_frees_the_lease(site, standin):
    standin.leaves_running = is_staging
    process = subprocess.Popen(site.command("reprocess", DAYS.start, DAYS.end))
    try:
        wait_until(lambda: any(job.sql and is_staging(job) for job in standin.jobs))
        [staging] = [job for job in standin.jobs if job.sql and is_staging(job)]
        assert staging.labels["writer"] == lease_of(standin)["holder"]
        process.terminate()
        assert process.wait(60) == 128 + signal.SIGTERM
    finally:
        process.kill()
    assert [job.id for job in standin.jobs if job.sql and job.state != "DONE"] == []
    assert lease_of(standin) == {}


@pytest.mark.slow
def test_a_build_that_loses_its_lease_stops_dbt_and_records_nothing_more(site, standin):
    settings = load_settings(site.config)
    brief = settings.bigquery.model_copy(update={"lease_seconds": 16})
    pipeline = builtin_pipeline("ga4", settings.model_copy(update={"bigquery": brief}))

    def take_over(job):
        if is_staging(job):
            standin.catalog.drop(LEASE)
        return is_staging(job)

    standin.leaves_running = take_over
    with pytest.raises(LatehitsError, match="could not renew its lease"):
        build(pipeline, "r")
    assert is_staging(standin.jobs[-1])
    assert standin.jobs[-1].error.detail["reason"] == "stopped"
    assert [(e.status, e.unbuilt) for e in pipeline.ledger.read(Attempt)] == [("running", STAGING)]


@pytest.mark.parametrize("with_telemetry", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_the_doctor_passes_a_sound_project_without_writing_or_billing(
    site, standin, monkeypatch, with_telemetry
):
    more = {"telemetry": {"table": "acme.analytics.records"}} if with_telemetry else {}
    site.configure(bigquery=BLOCK | {"connection": "google"}, **more)
    site.pipeline()
    add_connection(monkeypatch, keyfile_dict=key_of("dags", standin))
    rows = pa.Table.from_pylist([record("key")], TELEMETRY_SCHEMA)
    standin.catalog.create(table_from_arrow("acme.analytics.records", rows, "inserted_at"))

    with patch.dict(os.environ):
        ran = call(site, "doctor")

    assert ran.status == 0, ran.out + ran.err
    assert "acme.analytics holds 2 day(s) from 2024-03-01 to 2024-03-02." in ran.out
    assert "BigQuery accepts stg_ga4__events" in ran.out
    assert ("BigQuery accepts stg_telemetry__versions" in ran.out) == with_telemetry
    assert len(re.findall(r"accepts (\d+) of the \1 later models", ran.out)) == 1 + with_telemetry
    assert "The first run will create acme.latehits_ops" in ran.out
    assert [job.sql for job in standin.jobs if not job.is_dry_run] == []
    assert {scan.table for job in standin.jobs for scan in job.scans} == {
        "acme.analytics.events_20240302",
        *["acme.analytics.records"] * with_telemetry,
    }
    assert {job.token for job in standin.jobs} == {"token-of-dags@acme.example"}
    assert set(standin.catalog.datasets) == {"acme.analytics"}


def diagnose(site):
    """Findings by level and subject."""
    found = {"ok": {}, "note": {}, "fail": {}}
    with patch.dict(os.environ):
        for each in examine(load_settings(site.config), ["ga4"]):
            found[each.level][each.subject] = each.text
    return found


def withhold(permission, dataset=None):
    def apply(catalog):
        (catalog.dataset(dataset) if dataset else catalog).denied.add(permission)

    return apply


def existing(*changes, **dataset):
    """After a first run: the dataset is there, with a table in it."""

    def apply(catalog):
        catalog.add_dataset("acme.latehits", **dataset)
        catalog.create(table_from_arrow("acme.latehits.dim_users", pa.table({"n": [1]})))
        for change in changes:
            change(catalog)

    return apply


def ops(**dataset):
    return lambda catalog: catalog.add_dataset("acme.latehits_ops", **dataset)


def export(**changes):
    return lambda catalog: vars(catalog.dataset("acme.analytics")).update(changes)


@pytest.mark.parametrize(
    ("fault", "subject", "fix"),
    [
        (withhold("bigquery.jobs.create"), "credentials", "roles/bigquery.user"),
        (withhold("bigquery.datasets.create"), "warehouse", "roles/bigquery.user"),
        (existing(location="EU"), "warehouse", "is in EU, but bigquery.location is US"),
        (existing(withhold("bigquery.tables.create")), "warehouse", "dataEditor"),
        (existing(withhold("bigquery.tables.update")), "warehouse", "bigquery.tables.update."),
        (existing(properties={"defaultTableExpirationMs": "9"}), "warehouse", "alter schema"),
        (ops(location="EU"), "warehouse", "latehits_ops is in EU"),
        (ops(properties={"defaultPartitionExpirationMs": "9"}), "warehouse", "alter schema"),
        (existing(withhold("bigquery.datasets.create")), "warehouse", "create acme.latehits_ops"),
        (export(location="EU"), "ga4 source", "is in EU, but bigquery.location is US"),
        (export(tables={}), "ga4 source", "that the export has begun"),
        (lambda catalog: catalog.datasets.clear(), "ga4 source", "bigquery.export_dataset"),
        (withhold("bigquery.tables.list", "acme.analytics"), "ga4 source", "dataViewer"),
        (withhold("bigquery.tables.getData", "acme.analytics"), "ga4 staging", "dataViewer"),
    ],
)
def test_the_doctor_names_each_fault_once_with_its_fix(site, standin, fault, subject, fix):
    fault(standin.catalog)
    failures = diagnose(site)["fail"]
    assert list(failures) == [subject]
    assert fix in failures[subject]
    assert all(job.is_dry_run for job in standin.jobs)


@pytest.mark.parametrize("lack", ["bigquery.tables.setIamPolicy", "every row"])
def test_the_doctor_names_the_role_that_grants_and_row_policies_need(site, standin, lack):
    existing(withhold(lack))(standin.catalog)
    standin.catalog.table("acme.latehits.dim_users").row_policies = {"eu": lack != "every row"}
    pipeline = site.pipeline()
    users = replace(pipeline.graph.models["dim_users"], grants={"roles/viewer": ["user:a@b.c"]})
    pipeline = replace(pipeline, part=lambda whole: whole.replacing([users]))
    found = next(BigQueryEngine(pipeline.warehouse).look_ahead(pipeline))
    assert (found.level, lack in found.text) == ("fail", True)
    assert "roles/bigquery.dataOwner" in found.text


@pytest.mark.parametrize(("policies", "shape"), [({}, "view"), ({"eu": True}, "whole")])
def test_a_table_of_all_history_gives_way_to_its_view_unless_it_has_a_policy(
    site, standin, policies, shape
):
    existing()(standin.catalog)
    standin.catalog.table("acme.latehits.dim_users").row_policies = policies
    assert site.pipeline().state().graph.models["dim_users"].shape == shape


def test_the_doctor_explains_missing_credentials(site, standin, monkeypatch, tmp_path):
    site.configure(bigquery=BLOCK | {"key_file": None, "connection": "absent"})
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(tmp_path / "gone.json"))
    found = diagnose(site)
    assert "gcloud auth application-default login" in found["fail"]["credentials"]
    assert "found no connection absent" in (found["note"] | found["fail"])["identity"]
    assert not standin.requests
