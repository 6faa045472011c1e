"""The warehouse, the sources and the identities, through Google's client against the stand-in."""

import hashlib
import json
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from functools import partial

import pytest

from latehits.airflow.google import HookIdentity
from latehits.dates import DateRange
from latehits.errors import BadInput, LatehitsError
from latehits.facts import Attempt, DayRow, Load, Told
from latehits.ledger.store import Ledger
from latehits.plan.graph import Place
from latehits.sources.bigquery import ShardTables, TablePartitions
from latehits.sources.tables import NamedTable
from latehits.timeline import Property, Timeline
from latehits.warehouses.bigquery import SettingsIdentity

from .path_support import add_connection, key_of, settings, warehouse_with
from .standin import wire
from .standin.catalog import Table
from .standin.errors import ApiError
from .standin.sql import metadata
from .standin.sql.values import field

MARCH_1, MARCH_2, MARCH_3 = (date(2024, 3, n) for n in (1, 2, 3))
NOON = datetime(2024, 3, 1, 12, 0, 0, 123456, UTC)
AWKWARD = '\'); drop table x; -- "q" `b` \\ @records {{ j }} %s\nnäive 日本 😀'


def alert(cause, summary=""):
    return Told(cause=cause, level="page", status="sent", summary=summary, run_id="r")


def test_reading_an_empty_ledger_creates_nothing(standin, warehouse):
    assert Ledger(warehouse, "ga4").read(DayRow) == []
    assert not warehouse.lease("ga4").is_reserved()
    assert {method for method, _ in standin.requests} == {"GET"}


def test_the_ledger_keeps_types_and_text_and_replaces_by_key(standin):
    warehouse = warehouse_with(
        standin, location="EU", maximum_bytes_billed=2**30, job_timeout_seconds=90
    )
    warehouse.label_jobs({"pipeline": "ga4", "run": "r1", "operation": "scheduled"})
    ledger, other = Ledger(warehouse, "ga4"), Ledger(warehouse, "telemetry")
    batch = Attempt(
        batch_id="b",
        run_id="r1",
        operation="scheduled",
        actor="",
        reason=AWKWARD,
        request="daily",
        is_resume=False,
        start_date=MARCH_1,
        end_date=MARCH_2,
        models="all",
        status="running",
        started_at=NOON,
    )
    done = replace(batch, status="succeeded", finished_at=NOON, bytes_billed=2**62 + 1)
    ledger.write([batch])
    other.write([batch])
    ledger.write([batch, done])

    assert ledger.read(Attempt) == [done]
    assert other.read(Attempt) == [batch]
    assert standin.catalog.dataset("acme.latehits").location == "EU"
    table = standin.catalog.table("acme.latehits.ops_batches")
    assert table.properties["clustering"] == {"fields": ["pipeline", "batch_id"]}
    assert len(standin.jobs) == 3  # One for each write, and none to read.
    for job in standin.jobs:
        assert "drop table" not in job.sql
        assert job.labels == {
            "app": "latehits",
            "pipeline": "ga4",
            "run": "r1",
            "operation": "scheduled",
            "model": "ledger",
        }
        assert job.configuration["jobTimeoutMs"] == "90000"
        assert job.configuration["query"]["maximumBytesBilled"] == str(2**30)


def test_a_ledger_of_several_pages_is_read_whole(warehouse):
    ledger = Ledger(warehouse, "ga4")
    days = [DayRow(status="built", property_id="p", day=MARCH_1 + timedelta(n)) for n in range(120)]
    ledger.write(days)
    assert sorted(ledger.read(DayRow), key=lambda record: record.day) == days


def test_rows_too_large_for_a_parameter_arrive_by_one_merge(standin, warehouse):
    ledger = Ledger(warehouse, "ga4")
    ledger.write([alert("a", "old"), alert("kept")])
    large = [alert(cause, AWKWARD + cause * 600_000) for cause in "ab"]
    ledger.write(large)
    assert sorted(ledger.read(Told), key=lambda a: a.cause) == [*large, alert("kept")]
    assert [bool(job.sql) for job in standin.jobs] == [True, False, True]
    assert standin.jobs[1].labels["model"] == "ledger"
    assert [table.name for table in standin.catalog.tables("acme.latehits")] == ["ops_alerts"]


@pytest.mark.slow
def test_ten_years_of_forty_properties_fit_in_one_write(standin, warehouse):
    uploaded = []

    def skip_the_merge(job):  # The reference engine would take hours over it.
        uploaded.extend(len(table.rows) for table in standin.catalog.tables("acme.latehits"))
        job.finish(ApiError("invalid", "accepted, and not run"))
        return True

    standin.leaves_running = skip_the_merge
    days = [MARCH_1 + timedelta(n) for n in range(3650)]
    with pytest.raises(LatehitsError, match="accepted, and not run"):
        Ledger(warehouse, "ga4").write(
            DayRow(status="built", property_id=f"p{n}", day=day) for n in range(40) for day in days
        )
    assert uploaded == [0, 146_000]


def test_a_merge_that_lost_to_the_other_pipeline_is_sent_again(standin, warehouse):
    def conflict_once(job):
        if len(standin.jobs) == 1:
            message = "Could not serialize access to table acme:latehits.t due to concurrent update"
            job.finish(ApiError("invalidQuery", message))
        return job.state == "DONE"

    standin.leaves_running = conflict_once
    Ledger(warehouse, "ga4").write([alert("a")])
    assert Ledger(warehouse, "ga4").read(Told) == [alert("a")]
    assert len(standin.jobs) == 2


def test_each_refusal_names_its_cause_and_fix(standin, warehouse):
    def refusal(action):
        with pytest.raises(LatehitsError) as raised:
            action()
        return str(raised.value)

    def write():
        Ledger(warehouse, "ga4").write([alert("a")])

    listing = ShardTables(warehouse, "acme", "analytics").shards
    assert "Not found: Dataset acme.analytics. Check that name" in refusal(listing)
    standin.catalog.add_dataset("acme.analytics", "EU")
    assert "bigquery.location (US)" in refusal(listing)
    standin.catalog.denied = {"bigquery.datasets.create"}
    assert "bigquery.datasets.create denied on the project. Grant roles/" in refusal(write)
    standin.catalog.add_dataset("acme.latehits", "EU")
    assert "acme.latehits is in EU, but bigquery.location is US" in refusal(write)


def test_a_server_that_is_down_is_reported_without_a_traceback(standin, warehouse):
    warehouse.session.be_patient_for(0.2)
    standin.__exit__()
    with pytest.raises(LatehitsError, match=r"did not answer.*Check the network"):
        Ledger(warehouse, "ga4").read(DayRow)


def add_table(standin, name, rows=1, **properties):
    if "acme.raw" not in standin.catalog.datasets:
        standin.catalog.add_dataset("acme.raw")
    fields = [field("n", "INT64"), field("inserted_at", "TIMESTAMP")]
    held = [{"n": n, "inserted_at": NOON} for n in range(rows)]
    return standin.catalog.create(Table(f"acme.raw.{name}", fields, held, properties), replace=True)


def changed_days(source, change):
    before = source.shards()
    change()
    after = source.shards()
    prints = [{day: shard.fingerprint for day, shard in each.items()} for each in (before, after)]
    return {day for day, _ in prints[0].items() ^ prints[1].items()}


def test_each_day_has_its_best_shard_and_nothing_else_counts(standin, warehouse):
    for name in [
        "events_20240301",
        "events_fresh_20240301",
        "events_intraday_20240301",
        "events_fresh_20240302",
        "events_intraday_20240302",
        "events_intraday_20240303",
        "events_20240303_backup",
        "events_backup_20240304",
        "events_20240231",
        "events_00000000",
        "users_20240305",
    ]:
        add_table(standin, name, rows=3)
    add_table(standin, "events_20240303", view={"query": "select 1 as n"})
    source = ShardTables(warehouse, "acme", "raw")

    expected = {
        MARCH_1: ("events_20240301", "daily"),
        MARCH_2: ("events_fresh_20240302", "fresh"),
        MARCH_3: ("events_intraday_20240303", "intraday"),
    }
    for listing in (source.shards(), source.free_listing()):
        assert {day: (shard.name, shard.kind) for day, shard in listing.items()} == expected
    assert source.shards()[MARCH_1].size_bytes == 3 * (8 + 8)
    assert {job.labels["model"] for job in standin.jobs} == {"listing"}


def test_a_shards_fingerprint_changes_with_its_rows_and_only_then(standin, warehouse):
    add_table(standin, "events_20240301")
    streaming = add_table(standin, "events_intraday_20240302").properties
    source = ShardTables(warehouse, "acme", "raw")

    def stream(rows):
        return lambda: streaming.update(streamingBuffer={"estimatedRows": str(rows)})

    assert changed_days(source, lambda: None) == set()
    assert changed_days(source, lambda: add_table(standin, "events_20240301")) == {MARCH_1}
    assert changed_days(source, stream(5)) == {MARCH_2}
    assert changed_days(source, stream(5)) == set()
    assert changed_days(source, stream(6)) == {MARCH_2}
    assert changed_days(source, lambda: add_table(standin, "events_intraday_20240303")) == {MARCH_3}


def test_a_label_changes_no_fingerprint_but_an_update_of_the_same_size_does(standin, warehouse):
    add_table(standin, "events_20240301")
    source, client = ShardTables(warehouse, "acme", "raw"), warehouse.session.client
    table = client.get_table("acme.raw.events_20240301")
    first_release = {
        "table_id": "events_20240301",
        "creation_time": int(table.to_api_repr()["creationTime"]),
        "last_modified_time": int(table.to_api_repr()["lastModifiedTime"]),
        "row_count": 1,
        "size_bytes": 16,
    }
    assert source.shards()[MARCH_1].former_fingerprints == (
        hashlib.sha256(repr((first_release,)).encode()).hexdigest()[:16],
    )

    table.labels, table.description = {"team": "web"}, "Raw events."
    assert (
        changed_days(source, lambda: client.update_table(table, ["labels", "description"])) == set()
    )
    assert client.get_table(table).modified > table.modified
    update = "update acme.raw.events_20240301 set n = 7 where true"
    assert changed_days(source, lambda: client.query_and_wait(update)) == {MARCH_1}


@pytest.mark.slow
def test_years_of_streamed_shards_take_a_query_for_each_thousand(standin, warehouse, monkeypatch):
    monkeypatch.setattr(wire, "PAGE_SIZE", 1000)
    days = [MARCH_1 - timedelta(n) for n in range(1100)]
    for day in days:
        add_table(standin, f"events_intraday_{day:%Y%m%d}")
    assert sorted(ShardTables(warehouse, "acme", "raw").shards()) == sorted(days)
    assert [job.sql.count("'events_") for job in standin.jobs] == [0, 1000, 100]
    assert len(standin.requests) < 30


def partitioned(by="DAY", column="inserted_at"):
    return {"timePartitioning": {"type": by, "field": column}}


def test_a_partition_is_a_day_in_utc(standin, warehouse):
    table = add_table(standin, "records", rows=2, **partitioned())
    add_table(standin, "neighbour", **partitioned()).rows[0]["inserted_at"] -= timedelta(9)
    source = TablePartitions(warehouse, "acme.raw.records", "Inserted_At")

    def insert(moment):
        table.rows.append({"n": 9, "inserted_at": moment})
        standin.catalog.touch(table, [moment and moment.date()])

    assert {day: shard.size_bytes for day, shard in source.shards().items()} == {MARCH_1: 32}
    assert changed_days(source, lambda: insert(NOON + timedelta(hours=12))) == {MARCH_2}
    assert changed_days(source, lambda: insert(NOON + timedelta(hours=11))) == {MARCH_1}
    assert changed_days(source, lambda: insert(None)) == set()


def test_hours_add_up_to_days_and_streamed_rows_mark_theirs(standin, warehouse, monkeypatch):
    table = add_table(standin, "records", **partitioned("HOUR"))
    partitions = [(name, 1, 10, NOON) for name in ("2024030100", "2024030123", "2024030200")]
    view = ".INFORMATION_SCHEMA.PARTITIONS"
    monkeypatch.setitem(metadata._TABLES, view, (metadata._TABLES[view][0], lambda _: partitions))
    source = TablePartitions(warehouse, "acme.raw.records", "inserted_at")
    now = datetime.now(UTC)

    def stream(rows):
        oldest = wire.millis((now - timedelta(1)).timestamp())
        buffer = {"estimatedRows": str(rows), "estimatedBytes": "8", "oldestEntryTime": oldest}
        return lambda: table.properties.update(streamingBuffer=buffer)

    assert {day: s.size_bytes for day, s in source.shards().items()} == {MARCH_1: 20, MARCH_2: 10}
    assert changed_days(source, partitions.reverse) == set()
    assert changed_days(source, lambda: partitions.append(("2024030205", 1, 1, NOON))) == {MARCH_2}
    unsorted = ("__UNPARTITIONED__", 4, 40, NOON + timedelta(2))
    assert changed_days(source, lambda: partitions.append(unsorted)) == {MARCH_3}
    assert changed_days(source, stream(1)) >= {now.date() - timedelta(1), now.date()}
    assert changed_days(source, stream(2)).isdisjoint({MARCH_1, MARCH_2, MARCH_3})
    for name, day in [("2024030206", MARCH_2), ("__UNPARTITIONED__", now.date())]:
        assert changed_days(source, partial(partitions.append, (name, 1, 1, None))) == {day}


@pytest.mark.parametrize(
    ("by", "hours_past_march_2", "kinds"),
    [
        ("HOUR", -25, ["daily", "daily", "daily"]),
        ("HOUR", -0.5, ["partial", "daily", "daily"]),
        ("HOUR", 0.5, [None, "partial", "daily"]),
        ("DAY", 0.5, [None, "daily", "daily"]),
    ],
)
def test_a_day_that_expires_hour_by_hour_is_partial(
    standin, warehouse, by, hours_past_march_2, kinds
):
    kept_since = datetime(2024, 3, 2, tzinfo=UTC) + timedelta(hours=hours_past_march_2)
    layout = partitioned(by)
    expiry = (datetime.now(UTC) - kept_since) // timedelta(milliseconds=1)
    layout["timePartitioning"]["expirationMs"] = str(expiry)
    table = add_table(standin, "records", rows=0, **layout)
    table.rows += [{"n": n, "inserted_at": NOON + timedelta(n)} for n in range(3)]
    listed = TablePartitions(warehouse, "acme.raw.records", "inserted_at").shards()
    assert [day in listed and listed[day].kind for day in (MARCH_1, MARCH_2, MARCH_3)] == [
        kind or False for kind in kinds
    ]


@pytest.mark.parametrize(
    "layout",
    [{}, partitioned("MONTH"), partitioned(column="created_at"), partitioned(column=None)],
)
def test_a_table_whose_days_cannot_be_read_apart_is_refused(standin, warehouse, layout):
    add_table(standin, "records", **layout)
    with pytest.raises(BadInput, match=r"partition by date\(inserted_at\)"):
        TablePartitions(warehouse, "acme.raw.records", "inserted_at").shards()
    assert not standin.jobs


def test_assembling_a_pipeline_imports_no_google_client():
    script = """
import sys
from latehits.airflow.google import HookIdentity
from latehits.builtin.pipelines import builtin_pipeline
from latehits.settings import load_settings

block = {"project": "acme", "export_dataset": "raw", "connection": "no", "key_file": "no.json"}
settings = load_settings(None, {"bigquery": block, "telemetry": {"table": "acme.raw.records"}})
for name in ("ga4", "telemetry"):
    for identity in (None, HookIdentity(settings.bigquery)):
        pipeline = builtin_pipeline(name, settings, identity)
        print(pipeline.warehouse.dbt_target()["LATEHITS_DBT_PROJECT"], end=" ")
print([name for name in sys.modules if name.startswith(("google.", "airflow", "dbt"))
       and name not in before])
"""
    script = f"import sys; before = set(sys.modules)\n{script}"
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert ran.stdout == "acme acme acme acme []\n"


def dbt_signs_in_as(identity):
    """The credentials that dbt-bigquery makes from the project's own profile."""
    from dbt.adapters.bigquery import credentials as adapter
    from dbt.config.profile import read_profile
    from dbt.config.renderer import ProfileRenderer
    from dbt_common.context import set_invocation_context

    from latehits.resources import resource

    variables = identity.dbt_credentials()
    assert not any("PRIVATE KEY" in text for n, text in variables.items() if "_SECRET_" not in n)
    set_invocation_context(variables)
    output = read_profile(str(resource("dbt")))["latehits"]["outputs"]["bigquery"]
    profile = ProfileRenderer({}).render_data(output)
    del profile["type"], profile["threads"]
    adapter._create_bigquery_defaults.cache_clear()
    kind = adapter.BigQueryCredentials
    return adapter.create_google_credentials(kind.from_dict(kind.translate_aliases(profile)))


@pytest.mark.parametrize("impersonate", [None, "boss@acme.example"])
@pytest.mark.parametrize("way", ["default", "key_file", "empty", "key_path", "keyfile_dict"])
def test_dbt_is_the_same_identity(standin, monkeypatch, tmp_path, way, impersonate):
    for name in ("default", "given"):
        (tmp_path / f"{name}.json").write_text(json.dumps(key_of(name, standin)))
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(tmp_path / "default.json"))
    given = tmp_path / "given.json"
    if way in ("default", "key_file"):
        own = settings(key_file=given if way == "key_file" else None, impersonate=impersonate)
    else:
        extra = {"key_path": str(given), "keyfile_dict": given.read_text(), "empty": ""}
        add_connection(monkeypatch, **{way: extra[way]}, impersonation_chain=impersonate)
        own = settings(connection="google")
    identity = HookIdentity(own)

    signer = "default@acme.example" if way in ("default", "empty") else "given@acme.example"
    for credentials in (identity.client()._credentials, dbt_signs_in_as(identity)):
        assert credentials.service_account_email == (impersonate or signer)
        source = credentials._source_credentials if impersonate else credentials
        assert source.service_account_email == signer


def test_a_way_that_dbt_lacks_is_handed_over_as_a_token(standin, monkeypatch):
    add_connection(monkeypatch, credential_config_file=key_of("federated", standin))
    identity = HookIdentity(settings(connection="google"))
    assert dbt_signs_in_as(identity).token == "token-of-federated@acme.example"


@pytest.mark.parametrize("text", ["", "[]", "hunter2", '{"private_key": "hunter2"}', None])
def test_an_unusable_key_is_named_and_not_quoted(monkeypatch, tmp_path, text):
    file = tmp_path / "key.json"
    if text is not None:
        file.write_text(text)
    add_connection(monkeypatch, key_path=str(file))
    for identity in (
        SettingsIdentity(settings(key_file=file)),
        HookIdentity(settings(connection="google")),
    ):
        with pytest.raises(BadInput, match="key") as raised:
            identity.client()
        assert "hunter2" not in str(raised.value)


def test_a_connection_says_that_it_needs_the_google_provider(monkeypatch):
    monkeypatch.setitem(sys.modules, "airflow.providers.google.cloud.hooks.bigquery", None)
    with pytest.raises(BadInput, match="`google` extra"):
        HookIdentity(settings(connection="google")).client()


def test_a_missing_connection_is_named():
    with pytest.raises(BadInput, match="Airflow has no connection nowhere"):
        HookIdentity(settings(connection="nowhere")).client()


def test_a_users_table_has_a_version_where_metadata_follows_its_rows(standin, warehouse):
    add_table(standin, "prices", rows=2)
    add_table(standin, "seen", view={"query": "select 1 as n"})
    add_table(standin, "streamed", streamingBuffer={"estimatedRows": "1"})
    spellings = ["raw.prices", "acme.raw.prices", "`acme.raw.prices`", "`acme`.`raw`.prices"]
    [before] = set(map(warehouse.version_of, spellings))
    for name in ("raw.gone", "t.created_at", "a_cte"):
        assert warehouse.version_of(name) == ""
    for name in ("raw.seen", "raw.streamed", "`acme.raw.events_*`"):
        assert warehouse.version_of(name) is None
    assert standin.jobs == []

    warehouse.query("update raw.prices set n = 7 where true")
    assert warehouse.version_of("raw.prices") not in (before, "", None)
    standin.catalog.denied.add("bigquery.tables.get")
    assert warehouse.version_of("raw.prices") is None


def test_an_id_is_found_in_any_cell_and_deleted_as_a_parameter(standin, warehouse):
    standin.catalog.add_dataset("acme.raw")
    nested = f"[struct({warehouse.literal(AWKWARD)} as who)]"
    warehouse.query(f"create table raw.t as select 1001 as n, {nested} as m")
    cells = warehouse.query(f"select cell from raw.t as stored, {warehouse.values_in('stored')}")
    assert {row["cell"] for row in cells} == {"1001", AWKWARD}
    listed = "cast(n as string) in (select item from ids)"
    for ids, left in [([], 1), (["100", AWKWARD], 1), (["1001"], 0)]:
        warehouse.delete(Place("raw", "t"), listed, {"ids": ids})
        assert len(standin.catalog.table("acme.raw.t").rows) == left


def test_a_spend_tables_columns_cost_nothing(standin, warehouse):
    add_table(standin, "spend")
    assert NamedTable(warehouse, "raw.spend", "ga4.spend").columns() == ["n", "inserted_at"]
    assert standin.jobs == []


def test_the_oldest_partition_has_expired_while_it_is_being_trimmed(standin, warehouse):
    table = add_table(standin, "records", rows=0, **partitioned())
    table.rows += [{"n": n, "inserted_at": NOON + timedelta(n // 3)} for n in range(12)]
    source = TablePartitions(warehouse, "acme.raw.records", "inserted_at")
    own = {"property_id": "default", "kind": "daily", "reader": "r", "definition": "d"}
    loads = {
        day: Load(day=day, fingerprint=shard.fingerprint, parts=dict(shard.parts), **own)
        for day, shard in source.shards().items()
    }

    def after(change):
        warehouse.query(change)
        lookback = DateRange(MARCH_3, MARCH_3)
        timeline = Timeline(Property(source), source.shards(), lookback, NOON, loads=loads)
        return timeline.expired, timeline.newer

    assert after("delete raw.records where n = 0") == ({MARCH_1}, set())
    # Retention would not have spared the days before, so this one is restated.
    assert after("delete raw.records where n = 10") == ({MARCH_1}, {date(2024, 3, 4)})
    assert after("delete raw.records where n < 4") == ({MARCH_1, MARCH_2}, {date(2024, 3, 4)})
