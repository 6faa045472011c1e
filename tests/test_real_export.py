"""Google's public sample, 2020-12-19 to 2021-01-19. LATEHITS_REAL_EXPORT names its folder."""

import json
import os
from datetime import date

import duckdb
import pytest

from latehits.airflow.local import LocalAirflow
from latehits.dates import DateRange
from tests.models.building import values
from tests.support.models import Models
from tests.support.site import ALL_MARTS, Site

EXPORT = os.environ.get("LATEHITS_REAL_EXPORT")
pytestmark = [
    pytest.mark.skipif(not EXPORT, reason="LATEHITS_REAL_EXPORT is not set"),
    pytest.mark.xdist_group("real_export"),
]
FIRST, LAST = date(2020, 12, 19), date(2021, 1, 19)
# From plain SQL over the files.
FIGURES = {
    "count(*) from stg_ga4__events": 1_111_755,
    "count(*) from int_ga4__events_sessionized": 1_111_755,
    "count(*) from stg_ga4__event_items": 1_020_551,
    "count(*) from fct_pageviews": 366_341,
    "sum(pageviews) from fct_sessions": 366_341,
    "count(*) from fct_sessions": 113_944,
    "count(*) from dim_users": 93_693,
    "sum(gross_revenue_usd) from fct_sessions": 56_796,
    "count(*) from fct_transactions": 972,
    "sum(revenue_usd) from fct_transactions": 56_161,
    "sum(revenue_usd) from fct_sessions": 56_161,
    "sum(revenue_usd) from dim_users": 56_161,
    "sum(revenue_usd) from fct_channel_daily": 56_161,
    "sum(revenue_usd) from fct_traffic_daily": 56_161,
    "sum(revenue_usd) from fct_campaign_daily": 56_161,
    "round(sum(revenue_usd * time_decay_weight), 2) from fct_attribution": 56_161,
    "users from fct_active_users where period = 'day' and period_start = '2021-01-19'": 3_713,
}


def figures(site):
    return {sql: site.rows(f"select (select {sql}) as n")[0]["n"] for sql in FIGURES}


def checksums(site):
    names = site.rows("select table_name from duckdb_tables() where table_name not like 'ops%'")
    return {
        name: site.rows(f"select count(*), sum(hash(t)) from {name} as t")
        for row in names
        for name in row.values()
    }


@pytest.fixture(scope="module")
def by_command(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("command"), export=EXPORT, ga4=ALL_MARTS)
    result = site.cli("reprocess", FIRST, LAST)
    assert result.returncode == 0, result.stderr
    return site


@pytest.mark.slow
def test_the_command_gives_the_reference_figures(by_command):
    assert figures(by_command) == FIGURES


def test_steps_that_one_page_fires_count_in_the_funnels_order(tmp_path):
    """In 256 of 533 sessions, add_shipping_info is stamped up to 0.92 s before begin_checkout."""
    steps = ["begin_checkout", "add_shipping_info"]
    funnels = [
        {"name": "default", "steps": steps},
        {"name": "exact", "steps": steps, "tolerance_seconds": 0},
    ]
    models = Models(tmp_path, ga4={"funnels": funnels})
    for day in DateRange(date(2021, 1, 12), LAST):
        # Only the devices that check out, which keeps it quick.
        duckdb.sql(
            f"from '{EXPORT}/events_{day:%Y%m%d}*.parquet'"
            " qualify bool_or(event_name = 'begin_checkout') over (partition by user_pseudo_id)"
        ).write_parquet(f"{models.export}/events_{day:%Y%m%d}.parquet")
    assert values(
        models.load(date(2021, 1, 12), LAST),
        "select sum(sessions) from fct_funnel_daily group by funnel, step_number"
        " order by funnel, step_number",
    ) == [533, 533, 533, 277]


RAW = f"""
    with raw as (
        select *, strptime(event_date, '%Y%m%d')::date as day, day - dayofweek(day)::int as week,
            [p.value.int_value for p in event_params if p.key = 'ga_session_id'][1] as visit,
            [p.value.int_value for p in event_params if p.key = 'ga_session_number'][1] as nth
        from read_parquet('{EXPORT}/events_*.parquet')
    )
"""
ANSWERS = {
    "select period_start, users from fct_active_users where period = 'week'": """
        select week, count(distinct user_pseudo_id) from raw group by 1""",
    "select item_id, sum(views) from fct_item_daily where views > 0 and item_id = item_key"
    " group by 1": """
        select item.item_id, count(*) from (select unnest(items) as item from raw
        where event_name = 'view_item') where item.item_id != '(not set)' group by 1""",
    "select cohort_week, week_start, sum(users) from fct_cohorts where users > 0 group by 1, 2": """
        , new as (
            select user_pseudo_id, min(week) as cohort from (
                select user_pseudo_id, min(week) as week, min(event_timestamp) as began,
                    bool_or(nth = 1 or event_name = 'first_visit') as is_first
                from raw group by user_pseudo_id, visit
            ) group by 1 having arg_min(is_first, began)
        )
        select cohort, week, count(distinct user_pseudo_id) from new join raw using (user_pseudo_id)
        group by 1, 2""",
    "select sum(sessions) from fct_funnel_daily where step = 'purchase'": """
        select count(distinct (user_pseudo_id, visit))
        from (from raw where event_name = 'view_item') a
        join (from raw where event_name = 'add_to_cart') b using (user_pseudo_id, visit)
        join (from raw where event_name = 'begin_checkout') c using (user_pseudo_id, visit)
        join (from raw where event_name = 'purchase') d using (user_pseudo_id, visit)
        where a.event_timestamp <= b.event_timestamp + 1000000
            and b.event_timestamp <= c.event_timestamp + 1000000
            and c.event_timestamp <= d.event_timestamp + 1000000""",
}


@pytest.mark.slow
@pytest.mark.parametrize("answer", ANSWERS)
def test_the_analysts_marts_equal_plain_sql_over_the_files(by_command, answer):
    expected = sorted(values(by_command, RAW + ANSWERS[answer]))
    assert expected
    assert sorted(values(by_command, answer)) == expected


@pytest.mark.slow
def test_the_dag_gives_the_same_tables_in_one_batch(by_command, tmp_path):
    site = Site(tmp_path, export=EXPORT, ga4=ALL_MARTS)
    airflow = LocalAirflow(tmp_path / "airflow", site.config)
    airflow.migrate()
    conf = {"start_date": str(FIRST), "end_date": str(LAST), "batch_days": 32}
    airflow.run("dags", "test", "ga4_reprocess", "--conf", json.dumps(conf))
    assert figures(site) == FIGURES
    assert checksums(site) == checksums(by_command)


@pytest.mark.slow
def test_7_day_batches_give_the_same_tables(by_command, tmp_path):
    site = Site(tmp_path, export=EXPORT, ga4=ALL_MARTS)
    site.reprocess(FIRST, LAST, batch_days=7)
    assert checksums(site) == checksums(by_command)


@pytest.mark.slow
def test_a_history_and_then_daily_runs_give_the_same_tables(by_command, tmp_path):
    site = Site(tmp_path, export=EXPORT, ga4=ALL_MARTS)
    site.reprocess(FIRST, date(2021, 1, 9))
    for day in DateRange(date(2021, 1, 10), LAST):
        site.run(day)
    assert checksums(site) == checksums(by_command)
