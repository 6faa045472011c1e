"""The generators, judged from outside: plain SQL over the files that they write."""

from datetime import date

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from latehits.demo.export import write_export
from latehits.demo.files import write_if_changed
from latehits.demo.schema import EXPORT_SCHEMA
from latehits.demo.telemetry import write_telemetry

FIRST, LAST = date(2025, 3, 3), date(2025, 4, 6)


def march(day):
    return date(2025, 3, day)


def rows(path):
    return pq.read_table(path).to_pylist()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    write_export(folder, FIRST, LAST)
    write_telemetry(folder, FIRST, LAST)
    return folder


@pytest.fixture(scope="module")
def ask(folder):
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
        db.execute(f"""
            set timezone = 'UTC';
            create macro param(params, name) as
                params[list_position(list_transform(params, lambda p: p.key), name)].value;
            create table events as
                select *, param(event_params, 'ga_session_id').int_value as session_id
                from '{folder}/events_*.parquet';
            create table sessions as
                select
                    user_pseudo_id, session_id, min(event_date) as day, count(*) as events,
                    count(distinct event_date) as dates, count(user_id) as identified,
                    count_if(event_name = 'session_start') as starts,
                    max(param(event_params, 'ga_session_number').int_value) as number
                from events where session_id is not null group by all;
            create table records as
                select *, to_timestamp(created_at) as created from '{folder}/telemetry_*.parquet';
        """)
        yield lambda sql: db.execute(sql).fetchone()[0]


def test_shards_have_todays_schema(folder):
    shard = pq.ParquetFile(folder / "events_20250303.parquet")
    assert shard.schema_arrow == EXPORT_SCHEMA
    assert (len(shard.schema_arrow), shard.metadata.num_columns) == (31, 192)


def test_sizes_are_as_asked_and_in_a_real_shops_proportions(ask):
    assert ask("select count(*) / 35 from sessions") == pytest.approx(150, rel=0.1)
    assert 8 < ask("select avg(events) from sessions") < 12
    assert 9 < ask("select avg(len(event_params)) from events") < 12
    assert 0.6 < ask("select avg(len(items)) from events") < 1.3
    assert ask("select count(*) / 35 from records") == pytest.approx(500, rel=0.15)


def test_weekends_are_quieter(ask):
    weekend = "isodow(strptime(day, '%Y%m%d')) > 5"
    assert (
        ask(f"select count_if({weekend}) / 2 / (count_if(not {weekend}) / 5) from sessions") < 0.85
    )


PRESENT = {
    "a returning device": "from sessions group by user_pseudo_id having count(distinct day) > 2",
    "a login in mid-session": "from sessions where identified between 1 and events - 1",
    "a login days later": """from sessions a join sessions b using (user_pseudo_id)
        where a.number = 1 and a.identified = 0 and b.identified > 0 and b.day > a.day""",
    "a session across midnight": "from sessions where dates = 2",
    "an exact duplicate": "from (select e from events e) group by e having count(*) > 1",
    "a transaction id on two days": """from events where event_name = 'purchase'
        group by ecommerce.transaction_id having count(distinct event_date) > 1""",
    "a refund of an earlier purchase": """from events r join events p
        on r.ecommerce.transaction_id = p.ecommerce.transaction_id
        where r.event_name = 'refund' and p.event_name = 'purchase'
        and r.ecommerce.refund_value = p.ecommerce.purchase_revenue
        and r.event_timestamp > p.event_timestamp""",
    "revenue in another currency": """from events
        where ecommerce.purchase_revenue <> ecommerce.purchase_revenue_in_usd""",
    "denied consent": "from events where privacy_info.analytics_storage = 'No'",
    "a bot": "from events where device.web_info.browser = 'HeadlessChrome'",
    "staff": "from events where param(event_params, 'traffic_type').string_value = 'internal'",
    "a collected click id": "from events where collected_traffic_source.gclid is not null",
    "a touch in params alone": """from events where collected_traffic_source is null
        and platform = 'WEB' and param(event_params, 'source') is not null""",
    "a touch in the URL alone": """from events where param(event_params, 'source') is null
        and param(event_params, 'page_location').string_value like '%utm_source=%'""",
    "both apps": """from events where event_name = 'screen_view' and app_info.version is not null
        and param(event_params, 'firebase_screen_class') is not null
        having count(distinct platform) = 2""",
    "an app campaign": "from events where event_name = 'firebase_campaign'",
    "app content": """from events where event_name = 'view_content'
        and param(event_params, 'publish_date').string_value::date <= date '2025-04-06'""",
    "a repeated record": "from records group by primary_key, version having count(*) > 1",
    "an old version after a newer one": """from records a join records b using (primary_key)
        where a.version < b.version and a.inserted_at > b.inserted_at""",
    "an old record that moves": """from records a join records b using (primary_key)
        where b.version > a.version and b.created::date <> a.created::date
        and b.inserted_at > a.inserted_at + interval 14 days""",
}

ABSENT = {
    "a row in the wrong shard": """from events
        where strftime(make_timestamp(event_timestamp), '%Y%m%d') <> event_date""",
    "a long session with no start": "from sessions where events > 3 and starts = 0",
    "a lost session id": "from events where (user_pseudo_id is null) <> (session_id is null)",
    "no session despite consent": """from events
        where (session_id is null) <> (privacy_info.analytics_storage = 'No')""",
    "a day with a spike of lost devices": """from events
        group by event_date having avg((user_pseudo_id is null)::int) > 0.08""",
    "a day far from its weekday's average": """from (
            select count(*) / avg(count(*)) over (
                partition by isodow(strptime(event_date, '%Y%m%d'))) as ratio
            from events group by event_date)
        where ratio not between 0.75 and 1.25""",
    "visit numbers out of order": """from sessions a join sessions b using (user_pseudo_id)
        where a.session_id < b.session_id and a.number >= b.number""",
    "revenue that its items do not explain": """from events where event_name = 'purchase' and
        ecommerce.purchase_revenue is distinct from
        list_sum(list_transform(items, lambda i: i.price * i.quantity))""",
    "a malformed payload": "from records where not json_valid(data)",
    "a record from the future or long ago": """from records
        where created not between inserted_at - interval 40 days and inserted_at""",
    "one version with two contents": """from records
        group by primary_key, version having count(distinct (device_id, data, created_at)) > 1""",
}


@pytest.mark.parametrize("case", PRESENT)
def test_the_data_holds(ask, case):
    assert ask(f"select exists (select 1 {PRESENT[case]})")


@pytest.mark.parametrize("case", ABSENT)
def test_the_data_is_free_of(ask, case):
    assert not ask(f"select exists (select 1 {ABSENT[case]})")


def test_traffic_spreads_over_many_channels(ask):
    channel = "session_traffic_source_last_click.cross_channel_campaign.default_channel_group"
    assert ask(f"select count(distinct {channel}) from events") >= 10


@pytest.mark.parametrize("write", [write_export, write_telemetry])
class TestEachGenerator:
    def test_a_day_depends_on_the_seed_but_not_on_the_range(self, write, folder, tmp_path):
        (alone,) = write(tmp_path, march(12), march(12))
        assert alone.read_bytes() == (folder / alone.name).read_bytes()
        assert write(tmp_path, march(12), march(12), seed=2) == [alone]

    def test_an_unchanged_file_is_left_alone(self, write, tmp_path):
        (path,) = write(tmp_path, FIRST, FIRST)
        before = path.stat()
        assert write(tmp_path, FIRST, FIRST) == []
        assert (path.stat().st_mtime_ns, path.stat().st_ino) == (before.st_mtime_ns, before.st_ino)
        assert list(tmp_path.iterdir()) == [path]

    def test_a_reversed_range_is_refused(self, write, tmp_path):
        with pytest.raises(ValueError, match="is after the end"):
            write(tmp_path, LAST, FIRST)


def test_late_rows_restate_a_shard_for_three_days(tmp_path):
    def shard(as_of):
        write_export(tmp_path, march(3), march(3), sessions_per_day=600, as_of=as_of)
        columns = ["user_pseudo_id", "event_timestamp", "event_name"]
        table = pq.read_table(tmp_path / "events_20250303.parquet", columns=columns)
        return {tuple(row.values()) for row in table.to_pylist()}

    first, second, third, fourth = (shard(march(day)) for day in (3, 4, 5, 6))
    assert first < second < third < fourth == shard(None)
    assert 0.92 < len(first) / len(fourth) < 0.99


def test_a_later_day_rewrites_only_the_recent_shards(tmp_path):
    write_export(tmp_path, march(1), march(9), sessions_per_day=600, as_of=march(5))
    assert max(path.name for path in tmp_path.iterdir()) == "events_20250305.parquet"
    changed = write_export(tmp_path, march(1), march(9), sessions_per_day=600, as_of=march(6))
    assert [path.stem[-2:] for path in changed] == ["03", "04", "05", "06"]


def test_the_smallest_site_still_has_a_shard_every_day(tmp_path):
    assert len(write_export(tmp_path, march(1), march(7), sessions_per_day=1)) == 7


def test_each_telemetry_file_holds_one_day_of_insertions(folder):
    days = {row["inserted_at"].date() for row in rows(folder / "telemetry_20250312.parquet")}
    assert days == {march(12)}


def test_a_failed_write_keeps_the_old_file(tmp_path):
    batch, path = pa.record_batch({"n": [1]}), tmp_path / "day.parquet"
    write_if_changed(path, batch.schema, [batch])

    def failing():
        yield pa.record_batch({"n": [2]})
        raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        write_if_changed(path, batch.schema, failing())
    assert rows(path) == [{"n": 1}]
    assert list(tmp_path.iterdir()) == [path]
