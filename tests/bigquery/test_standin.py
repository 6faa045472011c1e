"""The stand-in is what the other tests trust, so it is tested itself, through Google's client."""

from datetime import UTC, date, datetime, timedelta

import pytest
from google.api_core import exceptions
from google.cloud import bigquery

from . import rules

JAN_1, JAN_2, JAN_3 = (date(2025, 1, day) for day in (1, 2, 3))


@pytest.fixture
def run(client):
    def rows(sql, **config):
        job = client.query(sql, bigquery.QueryJobConfig(**config), job_retry=None)
        return [tuple(row.values()) for row in job.result()]

    client.create_dataset("shop")
    rows("""
        create table shop.hits partition by day as
        select date(2025, 1, n) as day, n, struct('a' as os, 'bb' as brand) as device,
            [struct('k' as key, n as value)] as params
        from unnest([1, 2, 3]) as n
    """)
    return rows


def test_a_static_merge_replaces_its_days_and_no_others(run):
    run("""
        merge `acme`.`shop`.`hits` as old using (select date '2025-01-02' as day, 20 as n) as fresh
        on false
        when not matched by source and day between '2025-01-02' and '2025-01-03' then delete
        when not matched then insert (day, n) values (day, n)
    """)
    assert run("select day, n from shop.hits order by day") == [(JAN_1, 1), (JAN_2, 20)]


def test_a_keyed_merge_takes_the_first_clause_that_applies(run):
    run(
        """
        merge shop.hits using (select key from unnest(@keys) as key) as fresh on hits.n = fresh.key
        when matched and hits.n = 1 then delete
        when matched then update set n = n * 10
        when not matched then insert (n) values (key)
        """,
        query_parameters=[bigquery.ArrayQueryParameter("keys", "INT64", [1, 2, 7])],
    )
    assert run("select n from shop.hits order by n") == [(3,), (7,), (20,)]


def test_a_script_alters_inserts_updates_and_deletes(run):
    assert run("""
        alter table shop.hits add column note string;
        insert shop.hits (day, n) values ('2025-01-03', 4);
        update shop.hits set note = 'late' where day = '2025-01-03';
        delete shop.hits where n = 2;
        select n, note from shop.hits order by n
    """) == [(1, None), (3, "late"), (4, "late")]


def test_the_time_zone_is_utc(run):
    assert run("""
        select date(moment), cast(moment as date), unix_seconds(timestamp '1970-01-01')
        from unnest([timestamp '2025-01-02 00:00:00+00']) as moment
    """) == [(JAN_2, JAN_2, 0)]


def test_long_results_come_in_pages(run):
    assert run("select n from unnest(generate_array(1, 120)) as n order by n") == [
        (n,) for n in range(1, 121)
    ]


@pytest.mark.parametrize(
    ("sql", "complaint"),
    [
        ("select list_position([1], 1)", "Function not found"),
        ("select array_min([1])", "Function not found"),
        ("select n + device.os from shop.hits", "No matching signature"),
        ("select row_number() over (order by n rows 1 preceding) from shop.hits", "framing"),
        ("select [1, null]", "null element"),
        ("create or replace table shop.hits as select 1 as n", "different partitioning"),
        (
            "merge shop.hits using (select 1 as k union all select 1) as two on n = k"
            " when matched then delete",
            "at most one source row",
        ),
    ],
)
def test_what_bigquery_refuses_is_refused(run, sql, complaint):
    with pytest.raises(exceptions.BadRequest, match=complaint):
        run(sql)


def test_a_table_is_created_once_patched_by_etag_and_expires(standin, client):
    client.create_dataset("shop")
    wanted = bigquery.Table("acme.shop.lease")
    wanted.expires = datetime.now(UTC) + timedelta(minutes=1)
    first_read = client.create_table(wanted)
    with pytest.raises(exceptions.Conflict):
        client.create_table(wanted)
    client.update_table(first_read, ["description"])
    with pytest.raises(exceptions.PreconditionFailed):
        client.update_table(first_read, ["description"])
    standin.catalog.clock = lambda: wanted.expires.timestamp() + 1
    with pytest.raises(exceptions.NotFound):
        client.get_table(wanted)


@pytest.mark.parametrize(
    ("condition", "days"),
    [
        (
            "day between '2025-01-01' and date_add(date '2025-01-01', interval 1 day)",
            (JAN_1, JAN_2),
        ),
        ("day > '2025-01-01' and '2025-01-03' >= day and n > 0", (JAN_2, JAN_3)),
        ("day in ('2025-01-03', '2025-01-01')", (JAN_1, JAN_3)),
        ("day = '2025-01-01' or day = '2025-01-02'", (JAN_1, JAN_2)),
        ("day = '2025-01-01' or n = 2", (None, None)),
        ("day >= (select date '2025-01-02')", (None, None)),
        ("date_add(day, interval n day) = '2025-01-02'", (None, None)),
    ],
)
def test_only_constants_bound_a_scan(standin, run, condition, days):
    run(f"with imported as (select * from shop.hits) select n from imported where {condition}")
    [scan] = standin.jobs[-1].scans
    assert (scan.first_day, scan.last_day) == days


def test_a_list_of_days_is_not_billed_for_the_days_between(standin, run):
    run("select n from shop.hits where day in ('2025-01-01', '2025-01-03')")
    assert standin.jobs[-1].bytes_processed == 2 * (8 + 8)


def test_a_filter_above_a_window_over_all_days_prunes_nothing(standin, run):
    run("""
        select * from (select day, row_number() over (order by n) as position from shop.hits)
        where day = '2025-01-02'
    """)
    assert not standin.jobs[-1].scans[0].is_pruned


def test_only_the_leaf_columns_used_are_read_and_billed(standin, run):
    run("""
        with imported as (select * from shop.hits where day >= '2025-01-02')
        select device.brand, (select max(key) from unnest(params)) as key from imported
    """)
    job = standin.jobs[-1]
    assert job.scans[0].columns == {"day", "device.brand", "params.key"}
    assert job.bytes_processed == 2 * (8 + (2 + 2) + (2 + 1))


@pytest.mark.parametrize(
    ("sql", "scans"),
    [
        ("with unused as (select n from shop.hits) select 1", 0),
        ("select (select max(n) from shop.hits) from shop.hits where false", 2),
        (
            "with one as (select n from shop.hits), two as (select n from one join one b using (n))"
            " select n from two union all select n from two union all select n from one",
            5,
        ),
        ("insert shop.hits select * from shop.hits", 1),
        ("merge shop.hits using shop.hits as b on false when matched then delete", 2),
    ],
)
def test_a_cte_is_scanned_again_at_each_reference(standin, run, sql, scans):
    run(sql)
    assert standin.jobs[-1].expanded_scans["acme.shop.hits"] == scans


@pytest.mark.parametrize(("passes", "complaints"), [(1, (0, 0)), (9, (0, 2)), (10, (1, 2))])
def test_one_pass_over_all_shards_counts_as_one_scan(standin, run, passes, complaints):
    run("create table shop.events_1 (n int64); create table shop.events_2 (n int64)")
    run(
        "with shards as (select n from shop.events_1 union all select n from shop.events_2)"
        " select n from shop.hits" + " union all select n from shards" * passes
    )
    jobs = standin.jobs[-1:]
    assert rules.scan_count(jobs[0].statements[0]) == 1 + passes
    assert (len(rules.too_complex(jobs)), len(rules.shards_scanned_again(jobs))) == complaints


def test_a_repeated_query_sees_new_rows_and_new_random_values(run):
    count, fresh = "select count(*) from shop.hits", "select generate_uuid()"
    assert run(count) == [(3,)]
    run("delete shop.hits where n = 1")
    assert run(count) == [(2,)]
    assert run(fresh) != run(fresh)
