"""Plain dbt on BigQuery, at the edges: old schemas, broken tags, every setting, size and races."""

import copy
import json
import shutil
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from types import SimpleNamespace

import pyarrow as pa
import pytest

from latehits.demo.schema import EXPORT_SCHEMA
from latehits.warehouses.bigquery import BigQueryWarehouse
from tests.models import test_configured as configured
from tests.models import test_tracking_faults as faults
from tests.support import cases, wild
from tests.support.events import (
    SCHEMA_2020,
    SCHEMA_2023,
    by_day,
    older_schema,
    page_view,
    write_days,
    write_shard,
)

from . import rules
from .engines import bigquery_tables, copy_shards, differences, duckdb_tables
from .plain_dbt import DATASET, EXPORT_DATASET, PROJECT, dbt, on_duckdb, on_standin
from .standin import StandIn
from .standin.arrow import table_from_arrow

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("edges")]
STAGING = "run --select stg_ga4__events"
FIRST_WEEK = (date(2024, 3, 1), date(2024, 3, 7))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Two builds on each engine: of old shards alone, then of mixed ones with every setting."""
    folder = tmp_path_factory.mktemp("edges")
    export, warehouse = folder / "export", folder / "warehouse.duckdb"
    with StandIn() as standin:

        def build(days, settings=None):
            copy_shards(export, standin)
            already_sent = len(standin.jobs)
            for engine in (on_duckdb(export, warehouse), on_standin(standin)):
                ran = dbt("build", engine, folder, days, settings)
                assert ran.returncode == 0, ran.stdout
            return SimpleNamespace(
                jobs=standin.jobs[already_sent:],
                bigquery=bigquery_tables(standin, ops=True),
                duckdb=duckdb_tables(warehouse, ops=True),
            )

        old = build(write_days(export, cases.ROWS, schema=SCHEMA_2020))
        rows = cases.on_devices(faults.CASES | configured.CASES | wild.CASES)
        for day, day_rows in by_day(rows).items():
            schema = {2: SCHEMA_2020, 3: SCHEMA_2023}.get(day.day, EXPORT_SCHEMA)
            write_shard(export, day, day_rows, schema=schema)
        mixed = build(FIRST_WEEK, configured.SETTINGS)
        yield SimpleNamespace(
            old=old, mixed=mixed, catalog=standin.catalog, requests=standin.requests
        )


@pytest.fixture(params=["old", "mixed"])
def build(built, request):
    return getattr(built, request.param)


def test_models_and_failed_tests_equal_duckdbs(build):
    assert build.bigquery["fct_sessions"]
    assert any(rows for name, rows in build.bigquery.items() if name.startswith("ops_"))
    assert differences(build.bigquery, build.duckdb) == {}


def test_every_statement_is_accepted_pruned_and_labelled(built, build):
    assert rules.refused(build.jobs) == []
    assert rules.unpruned(build.jobs) == []
    assert rules.unlabelled(build.jobs, app="latehits", operation="manual") == []


@pytest.mark.parametrize(
    "view", ["int_ga4__events_sessionized", "stg_ga4__event_items", "fct_content_events"]
)
def test_a_date_filter_on_a_view_reaches_staging(built, standin, client, view):
    standin.catalog.datasets = copy.deepcopy(built.catalog.datasets)
    client.query_and_wait(f"select * from {DATASET}.{view} where event_date = '2024-03-05'")
    scans = [scan for scan in standin.jobs[-1].scans if scan.table.endswith("stg_ga4__events")]
    assert [(scan.first_day, scan.last_day) for scan in scans] == [(date(2024, 3, 5),) * 2]


def test_no_model_is_dropped_on_the_way_to_being_replaced(built):
    dropped = {path.rpartition("/")[2] for method, path in built.requests if method == "DELETE"}
    assert {name for name in dropped if not name.startswith("ops_")} == {"ga4_source_categories"}


def test_the_proof_turns_red_on_each_kind_of_fault(built, standin, tmp_path):
    project = shutil.copytree(PROJECT, tmp_path / "dbt", ignore=shutil.ignore_patterns("target"))
    framed = "row_number() over (order by event_at rows 1 preceding) as view_number,"
    mutations = {
        "fct_pageviews": ("events.page_title,", "list_extract([page_title], 1) as page_title,"),
        "fct_screen_views": ("{{ view_number(['screen_view']) }} as view_number,", framed),
        "fct_conversions": ("events.page_path,", "upper(event_name) as page_path,"),
        "int_ga4__attribution": ("{{ window.reads }}", ">= (select date '2000-01-01')"),
        "dim_users": (
            " as months",
            " as months where exists"
            " (select 1 from {{ ref('fct_transactions') }} as t where to_json_string(t) = '')",
        ),
    }
    for model, (right, wrong) in mutations.items():
        [file] = project.rglob(f"{model}.sql")
        assert right in file.read_text()
        file.write_text(file.read_text().replace(right, wrong, 1))
    # No fault: BigQuery refuses to replace a table whose clustering differs, so it is dropped.
    [users] = project.rglob("dim_users.sql")
    users.write_text(users.read_text() + "{{ config(cluster_by=['user_type']) }}")
    described = users.with_suffix(".yml")
    described.write_text(described.read_text().replace("may_be_view: true", "may_be_view: false"))
    standin.catalog.datasets = copy.deepcopy(built.catalog.datasets)

    command = f"run --select {' '.join(mutations)}"
    ran = dbt(command, on_standin(standin), tmp_path, FIRST_WEEK, configured.SETTINGS, project)

    assert ran.returncode == 1
    duckdb_only, framing = sorted(rules.refused(standin.jobs))
    assert "fct_pageviews" in duckdb_only and "Function not found: list_extract" in duckdb_only
    assert "fct_screen_views" in framing and "framing" in framing
    assert rules.unpruned(standin.jobs) == [
        f"dim_users reads most columns of {DATASET}.fct_transactions",
        f"int_ga4__attribution reads all of {DATASET}.int_ga4__sessions",
    ]
    clustering = standin.catalog.table(f"{DATASET}.dim_users").properties["clustering"]
    assert clustering == {"fields": ["user_type"]}
    assert "fct_conversions" in differences(bigquery_tables(standin, ops=True), built.mixed.duckdb)


def test_forty_properties_with_years_of_shards_stay_under_the_size_limit(standin, tmp_path):
    today, project = date(2025, 6, 30), "a-project-id-of-thirty-letters"
    days = [today - timedelta(days=age) for age in range(2 * 365)]
    vintages = [table_from_arrow("", s.empty_table()) for s in (EXPORT_SCHEMA, SCHEMA_2023)]
    properties = [
        {"id": str(number), "project": project, "dataset": f"analytics_{number}"}
        for number in range(123456700, 123456740)
    ]
    for position, each in enumerate(properties):
        dataset = standin.catalog.add_dataset(f"{project}.{each['dataset']}")
        for day in days:
            shard = replace(vintages[position % 2], id=f"{dataset.id}.events_{day:%Y%m%d}")
            standin.catalog.create(shard)

    settings = {"properties": properties}
    batch_days = BigQueryWarehouse.most_shards // 40
    ran = dbt(STAGING, on_standin(standin), tmp_path, (days[batch_days - 1], today), settings)

    assert ran.returncode == 0, ran.stdout
    assert list(rules.shards_read(standin.jobs).values()) == [1] * 40 * batch_days
    assert max(len(job.sql.encode()) for job in standin.jobs) < 1_000_000


def put_shard(standin, name, rows, schema=EXPORT_SCHEMA):
    if EXPORT_DATASET not in standin.catalog.datasets:
        standin.catalog.add_dataset(EXPORT_DATASET)
    table = table_from_arrow(f"{EXPORT_DATASET}.{name}", pa.Table.from_pylist(rows, schema))
    standin.catalog.create(table, replace=True)


def before_requests(standin, action):
    answer = standin.answer
    standin.answer = lambda request: action(request) or answer(request)


def test_a_shard_that_is_away_when_its_schema_is_read_fails_the_run(standin, tmp_path):
    rows = [page_view(cases.T0)]
    put_shard(standin, "events_20240301", rows)

    def replace_slowly(request):
        if request.path.endswith("/tables/events_20240301"):
            standin.catalog.drop(f"{EXPORT_DATASET}.events_20240301")
        else:
            put_shard(standin, "events_20240301", rows)

    before_requests(standin, replace_slowly)
    ran = dbt(STAGING, on_standin(standin), tmp_path, FIRST_WEEK)
    assert "If Google was replacing it, run again" in ran.stdout
    assert (ran.returncode, bigquery_tables(standin)) == (1, {})


def test_a_shard_that_changes_its_schema_before_it_is_read_fails_the_run(standin, tmp_path):
    rows = [page_view(cases.T0)]
    put_shard(standin, "events_20240301", rows)
    put_shard(standin, "events_20240302", rows)

    def swap_city_and_country(request):
        if b"create or replace table" in request.content:
            put_shard(standin, "events_20240302", rows, older_schema(reordered=["geo"]))

    before_requests(standin, swap_city_and_country)
    ran = dbt(STAGING, on_standin(standin), tmp_path, FIRST_WEEK)
    assert ran.returncode == 1
    assert "A shard changed its schema while it was being read" in ran.stdout


@pytest.mark.parametrize(
    ("engine", "hours", "status"), [("bigquery", 1, "pass"), ("duckdb", 100, "error")]
)
def test_freshness_is_the_newest_event_of_the_newest_shard(
    standin, tmp_path, engine, hours, status
):
    newest = datetime.now(UTC).replace(microsecond=0) - timedelta(hours=hours)
    export = tmp_path / "export"
    rows = [page_view(newest - timedelta(days=age)) for age in (0, 1, 2)]
    write_days(export, rows, format="json" if engine == "duckdb" else "parquet")
    for file in export.glob("*.json"):  # As BigQuery's console saves them: one array.
        lines = file.read_text().splitlines()
        file.write_text(json.dumps([json.loads(line) for line in lines], indent=2))
    copy_shards(export, standin)
    put_shard(standin, "events_29990101_backup", [page_view("2999-01-01")])
    engines = {"bigquery": on_standin(standin), "duckdb": on_duckdb(export, tmp_path / "w.duckdb")}

    dbt("source freshness", engines[engine], tmp_path)

    [result] = json.loads((tmp_path / "target" / "sources.json").read_text())["results"]
    assert (datetime.fromisoformat(result["max_loaded_at"]), result["status"]) == (newest, status)
    if engine == "bigquery":
        [scan] = standin.jobs[-1].scans
        assert scan.table == f"{EXPORT_DATASET}.events_{newest:%Y%m%d}"
        assert scan.columns == {"event_timestamp"}
