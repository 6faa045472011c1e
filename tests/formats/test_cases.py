"""What Snowplow's and a collector's events mean, beside GA4's in one warehouse."""

import shutil

import pytest

from latehits.errors import BadInput
from latehits.facts import Load
from tests.formats import cases
from tests.formats.building import WRITERS, mixed_site, write_hits
from tests.formats.rows import event, write_json
from tests.models.building import at, contents, on, planned, values
from tests.support.events import page_view, write_days

CLOCKLESS = [
    cases.hit("no clock", time, arrived=arrived)
    for time in ("0001-01-01 00:00:00", "1970-01-01 00:00:00")
    for arrived in (time, at(2))
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = mixed_site(tmp_path_factory.mktemp("formats"))
    for name, write in WRITERS.items():
        write(site.folder / name, cases.SNOWPLOW_ROWS)
    for number in range(3):
        write_hits(site, [*cases.COLLECTOR_ROWS[number::3], *CLOCKLESS], f"{number}.json")
    times = [at(2), at(2, "10:20:00"), at(2, "12:00:00")]
    write_days(site.export, [page_view(time, device="old", session=None) for time in times])
    site.reprocess(on(1), on(6))
    return site


def of(site, device, columns, table="fct_sessions", owner="tsv"):
    order = {"fct_sessions": "session_started_at"}.get(table, "all")
    return values(
        site,
        f"select {columns} from {table}"
        f" where property_id = '{owner}' and user_pseudo_id = '{device}' order by {order}",
    )


def staged(site, device, columns, owner="tsv"):
    return of(site, device, columns, "stg_arrivals__events", owner)


def test_parquet_json_and_tsv_give_the_same_events(site):
    parquet, json, tsv = (
        values(
            site,
            "select * exclude (property_id, event_key) from stg_arrivals__events"
            f" where property_id = '{name}' order by all",
        )
        for name in WRITERS
    )
    assert len(tsv) == len(cases.SNOWPLOW_ROWS)
    assert parquet == tsv
    assert json == tsv


def test_pings_give_engaged_time_and_are_not_views(site):
    assert of(site, "reader", "pageviews, engagement_time_msec, tracker_session_id") == [
        (2, 5000 + 10_000 + 5000, "reader-1")
    ]
    assert of(site, "owl", "session_date, pageviews, engagement_time_msec") == [(on(1), 1, 15_000)]


def test_a_late_event_lands_on_its_own_date_up_to_the_limit(site):
    columns = "event_date, arrival_date, left_out"
    assert staged(site, "late", columns) == [(on(1), on(4), None)]
    assert staged(site, "too late", columns) == [(on(5), on(5), "too_late")]
    assert staged(site, "too early", columns) == [(on(2), on(2), "too_early")]
    assert of(site, "too late", "events") == []


def test_what_is_set_aside_is_reported_and_nothing_else_is(site):
    assert {(each.test, each.property_id, each.day) for each in site.checks()} == {
        ("events_set_aside", "own", on(2)),
        ("orders_without_rate", "own", on(2)),
        *(("events_set_aside", name, day) for name in WRITERS for day in (on(2), on(5))),
    }


def test_a_clock_that_was_never_set_gives_no_day_and_no_session(site):
    shards = site.pipeline().list_events()[1]
    assert [note[:12] for note in shards.set_aside] == ["2 row(s) of "] * 3
    assert min(shards.shards) >= on(1)
    assert set(staged(site, "no clock", "event_date, left_out is not null", "own")) == {
        (on(2), True)
    }
    assert of(site, "no clock", "events", owner="own") == []


def test_the_ledger_accounts_for_every_row(site):
    days = [each for each in site.pipeline().ledger.read(Load) if each.source_id == "tsv"]
    assert sum(each.source_rows or 0 for each in days) == len(cases.SNOWPLOW_ROWS)
    # Three copies, two set aside and one excluded.
    assert sum(each.loaded_rows or 0 for each in days) == len(cases.SNOWPLOW_ROWS) - 6


def test_natural_duplicates_merge_and_synthetic_ones_do_not(site):
    assert of(site, "resent", "page_title", "fct_pageviews") == ["first"]
    assert of(site, "reused id", "pageviews") == [2]
    assert of(site, "no print", "page_path", "fct_pageviews") == ["/a", "/b"]


def test_sessions_go_by_the_id_and_else_by_the_gap(site):
    assert of(site, "two apps", "pageviews, stream_id") == [(2, "shop")]
    assert of(site, "anonymous-1", "pageviews") == [1]
    assert of(site, "gaps", "pageviews") == [2, 1]
    assert of(site, "bridged", "session_date, pageviews") == [(on(1), 3)]
    assert of(site, "old", "pageviews", owner="ga4") == [2, 1]
    assert of(site, "phone", "screen_views, landing_screen, ga_session_number") == [(1, "Home", 4)]


@pytest.mark.parametrize(
    ("device", "expected"),
    [
        ("mail", ("news", "email", "Email")),
        ("ad", ("bing", "cpc", "Paid Search")),
        ("search", ("google", "organic", "Organic Search")),
        ("sister", ("(direct)", "(none)", "Direct")),
    ],
)
def test_traffic_goes_through_the_channel_rules(site, device, expected):
    assert of(site, device, "source, medium, channel") == [expected]


def test_bots_are_flagged(site):
    flagged = "select distinct user_pseudo_id from fct_sessions where is_bot order by 1"
    assert values(site, flagged) == ["crawler", "iab", "yauaa"]
    assert of(site, "cubot", "device_category, operating_system") == [("mobile", "Android")]


def test_both_generations_of_ecommerce(site):
    amounts = "transaction_id, currency, revenue, revenue_usd, refund_usd, total_item_quantity"
    assert of(site, "shop", amounts, "fct_transactions") == [
        ("n1", "USD", 0, 0, 5, None),
        ("n1", "USD", 20, 20, 0, 3),
    ]
    assert of(site, "old shop", amounts, "fct_transactions") == [("o1", "EUR", 10, 12.5, 0, 4)]
    assert of(site, "converted", amounts, "fct_transactions") == [("o2", "EUR", 10, 11, 0, None)]
    assert values(
        site,
        "select transaction_id, item_number, item_id, item_revenue, item_revenue_usd"
        " from fct_transaction_items where property_id = 'tsv' order by all",
    ) == [
        ("n1", 1, "pen", 5, 5),
        ("n1", 2, "mug", 15, 15),
        ("o1", 1, "a", 5, 6.25),
        ("o1", 2, "b", 5, 6.25),
    ]
    assert of(site, "shop", "has_add_to_cart") == [True]


def test_an_events_own_fields_are_its_params(site):
    assert staged(site, "member", "event_name, plan_id") == [
        ("sign_up", "gold"),
        ("struct_purchase", None),
    ]


def test_a_collectors_columns_are_mapped(site):
    assert staged(site, "clocks", "event_at, left_out", "own") == [
        *((at(2, f"10:00:0{second}"), None) for second in range(4)),
        (None, "no_time"),
    ]
    assert of(site, "twice", "pageviews, channel", owner="own") == [(1, "Email")]
    bought = of(site, "buyer", "currency, revenue, revenue_usd, plan_id", "fct_transactions", "own")
    assert bought == [("GBP", 9.5, None, "7")]


def test_a_day_of_one_format_restages_no_other(site, tmp_path):
    shutil.copytree(site.folder, tmp_path, dirs_exist_ok=True)
    changed = mixed_site(tmp_path)
    write_json(tmp_path / "json", [*cases.SNOWPLOW_ROWS, event("new", at(2))])
    plan = planned(changed, 1, 6, only_outstanding=True)
    assert {name: set(plan.targets.get(name, ())) for name in plan.graph.readers} == {
        "stg_ga4__events": set(),
        "stg_collector__arrivals": set(),
        "stg_snowplow__arrivals": {on(2)},
    }


def test_a_changed_rate_heals_from_staged_rows_whose_source_has_shrunk_or_gone(site, tmp_path):
    shutil.copytree(site.folder, tmp_path, dirs_exist_ok=True)
    changed = mixed_site(tmp_path)
    for pattern in ("export/*", "own/[01].json", "parquet/*", "json/*"):
        for file in tmp_path.glob(pattern):
            file.unlink()
    (tmp_path / "rates.csv").write_text(f"Date,USD,GBP\n{on(1)},1.5,0.75\n1999-01-04,1.2,0.7")
    changed.run(on(6))
    assert of(changed, "buyer", "revenue_base", owner="own") == [19]
    assert of(changed, "old shop", "revenue_base", "dim_users", "json") == [15]
    assert "orders_without_rate" not in {each.test for each in changed.checks()}
    assert values(changed, "select min(rate_date) from stg_rates") == [on(1)]
    assert contents(changed, ["stg_arrivals__events"]) == contents(site, ["stg_arrivals__events"])

    # Nor does a reprocess read what is left, unless it is told that the source is right.
    assert ("own", on(2)) not in planned(changed, 1, 6).shards
    assert planned(changed, 1, 6, prune=True).shards["own", on(2)].name == "2.json"


def test_a_property_cannot_change_its_format(site, tmp_path):
    shutil.copytree(site.folder, tmp_path, dirs_exist_ok=True)
    changed = mixed_site(tmp_path)
    changed.rows("update ops_shards set reader = 'stg_ga4__events' where property_id = 'own'")
    with pytest.raises(BadInput, match="own was not loaded as collector"):
        changed.state()
