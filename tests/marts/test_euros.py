"""Money, ROAS, funnels and trackers, on each engine, against the values in euros.py."""

import json
import re

import duckdb
import pyarrow as pa
import pytest

from latehits.resources import resource
from tests.formats import trackers
from tests.formats.rows import loaded_table, table_of
from tests.marts import euros
from tests.models.building import of_device, on, sessions, values
from tests.support.models import Models
from tests.support.site import Site

ON_BIGQUERY = [pytest.mark.slow, pytest.mark.xdist_group("euros")]


class OnBigQuery:
    """One real build on the stand-in. Its tables are copied out, to be asked the same questions."""

    def __init__(self, folder, patch):
        from tests.bigquery.engines import copy_shards
        from tests.bigquery.path_support import key_of
        from tests.bigquery.standin import StandIn
        from tests.bigquery.standin.arrow import table_from_arrow

        google = {"project": "acme", "export_dataset": "analytics", "key_file": "key.json"}
        site = Site(folder, bigquery=google, ga4=euros.settings(folder))
        euros.write_inputs(folder)
        with StandIn() as standin:
            patch.setenv("BIGQUERY_EMULATOR_HOST", standin.url)
            (folder / "key.json").write_text(json.dumps(key_of("loader", standin)))
            copy_shards(site.export, standin)
            standin.catalog.add_dataset("acme.logs")
            for name, (kind, rows, arrived, _) in euros.STREAMS.items():
                table = loaded_table(rows) if kind == "snowplow" else table_of(self._flat(rows))
                standin.catalog.create(table_from_arrow(f"acme.logs.{name}", table, arrived))
            site.reprocess(euros.FIRST_DAY, euros.LAST_DAY)
        self.jobs, self._db = standin.jobs, duckdb.connect()
        self._tables = {each.name: each for each in standin.catalog.tables("acme.latehits")}
        for name, table in self._tables.items():
            if table.rows:
                columns = {
                    f["name"]: [row.get(f["name"]) for row in table.rows] for f in table.fields
                }
                self._db.register(name, pa.table(columns))

    @staticmethod
    def _flat(rows):
        """Loaders store an object as JSON text."""
        return [
            {k: json.dumps(v) if isinstance(v, dict) else v for k, v in r.items()} for r in rows
        ]

    def rows(self, sql):
        result = self._db.execute(sql)
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def failures(self, test):
        return self._tables[f"ops_{test}"].rows


@pytest.fixture(scope="module")
def on_duckdb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("euros")
    models = Models(folder, ga4=euros.settings(folder))
    euros.write_inputs(folder)
    return models.load(euros.FIRST_DAY, euros.LAST_DAY)


@pytest.fixture(scope="module")
def on_bigquery(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        return OnBigQuery(tmp_path_factory.mktemp("euros"), patch)


@pytest.fixture(params=["on_duckdb", pytest.param("on_bigquery", marks=ON_BIGQUERY)])
def site(request):
    return request.getfixturevalue(request.param)


def orders(site, device, columns):
    return of_device(site, device, "fct_transactions", columns, "transaction_at")


def failing(site, test, *columns):
    return sorted(tuple(row[each] for each in columns) for row in site.failures(test))


@pytest.mark.parametrize("device", euros.AMOUNTS)
def test_an_order_in_each_currency(site, device):
    _, *amounts = euros.AMOUNTS[device]
    assert orders(site, device, "revenue_usd, revenue_base") == [tuple(amounts)]
    assert sessions(site, device, "transactions, revenue_usd, revenue_base") == [(1, *amounts)]


def test_a_purchase_with_no_amount_is_not_a_free_one(site):
    assert orders(site, "no amount", "revenue") + orders(site, "free", "revenue") == [None, 0]


def test_what_cannot_be_converted_is_named_with_its_cure(site):
    advice = "No rate from GBP to EUR on {}. Add it to the file or table that ga4.rates names."
    assert failing(site, "orders_without_rate", "orders", "amount", "advice") == [
        (1, 8, advice.format(on(12)))
    ]
    assert failing(site, "spend_without_rate", "cost", "advice") == [(5, advice.format(on(13)))]


def test_a_refund_is_positive(site):
    assert orders(site, "refunded", "refund, refund_usd, refund_base") == [(30, 37.5, 30)]


def test_items_are_converted_at_their_orders_rate(site):
    assert values(
        site,
        "select item_key, revenue_usd, revenue_base, refund_base from fct_item_daily"
        " where property_id = 'shop' order by 1",
    ) == [("boot", 62.5, 50, 0), ("hat", 0, 0, 30)]


@pytest.mark.parametrize("device", euros.APP_ORDERS)
def test_an_order_that_both_the_store_and_the_app_log_counts_once(site, device):
    _, *expected = euros.APP_ORDERS[device]
    assert sessions(site, device, "transactions, revenue_base") == [tuple(expected)]


MARTS = {
    "fct_transactions": "revenue_{}",
    "fct_channel_daily": "revenue_{}",
    "fct_traffic_daily": "revenue_{}",
    "fct_campaign_daily": "revenue_{}",
    "dim_users": "revenue_{}",
    "fct_cohorts": "revenue_{}",
    "fct_sessions": "revenue_{}",
    "fct_item_daily": "revenue_{}",
    "fct_attribution": "revenue_{} * linear_weight",
}


@pytest.mark.parametrize("mart", MARTS)
def test_twelve_orders_in_euros_are_600_and_no_dollars(site, mart):
    base, usd = (MARTS[mart].format(unit) for unit in ("base", "usd"))
    rows = f"from {mart} where property_id = 'twelve'"
    assert values(site, f"select sum({base}) {rows}") == [600]
    assert values(site, f"select distinct {usd} {rows} and {base} > 0") == [None]


@pytest.mark.parametrize(
    ("unit", "total", "without_session", "of_the_store"),
    [
        # The orders in AMOUNTS, in APP_ORDERS and in CAMPAIGNS, and the one with no session.
        ("base", 360.33 + 125 + 642 + 4, 4, 50),
        ("usd", 405.75 + 1.25 * (125 + 642) + 5, 5, 62.5),
    ],
)
def test_the_marts_reconcile_in_both_currencies(site, unit, total, without_session, of_the_store):
    short_of = {"fct_sessions": without_session, "fct_cohorts": without_session}
    short_of["fct_attribution"] = of_the_store  # in_app_purchase is no conversion by default.
    for mart, measure in MARTS.items():
        if mart != "fct_item_daily":
            found = values(
                site, f"select sum({measure.format(unit)}) from {mart} where property_id = 'shop'"
            )
            assert found == [pytest.approx(total - short_of.get(mart, 0))], mart


@pytest.mark.parametrize("model", ["first", "last", "linear", "position", "time_decay"])
def test_each_attribution_model_shares_out_each_days_revenue(site, model):
    apart = f"abs(coalesce(sum({model}_revenue_base), 0) - coalesce(sum(revenue_base), 0))"
    assert max(values(site, f"select {apart} from fct_campaign_daily group by date_day")) < 1e-4


def by(site, grain, measures, days):
    rows = f"fct_campaign_daily where property_id = 'shop' and day(date_day) in ({days})"
    return values(site, f"select {grain}, {measures} from {rows} group by {grain} order by {grain}")


def test_spend_meets_its_sessions(site):
    assert by(
        site, "source, campaign", "sum(cost_base), sum(revenue_base) / sum(cost_base)", 7
    ) == [
        ("facebook", "hats", 100, 2),
        ("google", "boots", 100, 3),
        ("google", "max", 30, 3),
        ("network", "deals", 4, 3),
    ]


def test_spend_has_the_channel_of_its_sessions_or_else_of_the_rules(site):
    assert by(site, "channel", "sum(cost_base), sum(revenue_base)", "7, 20") == [
        ("Cross-network", 30, 90),
        ("Direct", None, 150),
        ("Paid Other", 4, 12),
        ("Paid Search", 100, 300),
        ("Paid Social", 100 + 10, 200),
    ]


def test_roas_under_each_attribution_model(site):
    credits = ", ".join(f"sum({each}_revenue_base)" for each in ("first", "linear", "last"))
    assert by(site, "campaign", f"sum(cost_base), {credits}", "8, 9") == [
        ("news", None, 0, 20, 40),
        ("winter sale", 25, 0, 0, 0),
        ("winter_sale", 20, 40, 20, 0),
    ]


def test_cost_that_meets_no_session_is_shown_with_the_nearest_names(site):
    assert values(
        site,
        "select campaign, unmatched_cost_base from fct_campaign_daily"
        " where unmatched_cost_base > 0 order by 1",
    ) == [("launch", 10), ("winter sale", 25)]
    assert failing(site, "spend_without_sessions", "campaign", "cost", "nearest_campaigns") == [
        ("launch", 11, None),
        ("winter sale", 25, "bing / cpc / winter_sale"),
    ]
    assert failing(site, "spend_without_sessions", "advice")[0][0].startswith(
        "EUR 25 of bing / cpc / winter sale meets no session. The nearest are bing / cpc / winter_"
    )


def test_the_manuals_query_gives_roas_by_channel(site):
    page = (resource("dbt").parent / "docs" / "marts.md").read_text()
    query = re.search(r"```sql\n(select channel,[^`]*fct_campaign_daily[^`]*)```", page)[1]
    # Boots, and the half of one order that winter_sale earned.
    assert {"channel": "Paid Search", "cost": 145, "revenue": 320, "roas": 320 / 145} in site.rows(
        query
    )


@pytest.mark.parametrize(
    ("funnel", "in_order", "at_all"),
    [
        ("default", [4, 2, 1], [4, 3, 3]),
        ("exact", [4, 0, 0], [4, 3, 3]),
        ("any", [4, 3, 2], [4, 3, 3]),
        ("return", [2, 2, 1], [2, 2, 2]),
    ],
)
def test_steps_within_a_second_count_in_the_funnels_order(site, funnel, in_order, at_all):
    assert values(
        site,
        "select sum(sessions), sum(sessions_with_step) from fct_funnel_daily"
        f" where funnel = '{funnel}' group by step_number order by step_number",
    ) == list(zip(in_order, at_all, strict=True))


@pytest.mark.parametrize("device", euros.LANDINGS)
def test_a_landings_channel(site, device):
    assert sessions(site, device, "channel") == [euros.LANDINGS[device][1]]


@pytest.mark.parametrize("device", euros.AGENTS)
def test_crawlers_are_bots_and_people_are_not(site, device):
    assert sessions(site, device, "is_bot") == [euros.AGENTS[device][1]]


@pytest.mark.parametrize("device", ["consents", "consents at night"])
def test_a_visitor_who_consents_keeps_one_session(site, device):
    assert values(
        site,
        "select user_pseudo_id, channel, pageviews, revenue_base from fct_sessions"
        f" where tracker_session_id = '{device}-1'",
    ) == [(device, "Email", 2, 60)]


@pytest.mark.parametrize(("device", "msec"), [("one screen", 12_000), ("two screens", 14_000)])
def test_a_screens_summary_gives_engaged_time(site, device, msec):
    assert sessions(site, device, "engagement_time_msec, is_engaged") == [(msec, True)]


def test_a_collectors_amounts_may_be_text(site):
    found = [orders(site, f"text {n}", "revenue, currency")[0] for n in range(len(euros.WRITTEN))]
    assert found == [each[1:] for each in euros.WRITTEN]
    assert orders(site, "numeric column", "revenue") == [1.299]


def test_other_trackers_views_need_no_setting(site):
    assert values(
        site,
        "select user_pseudo_id, pageviews, channel from fct_sessions where property_id = 'views'"
        " order by 1",
    ) == [
        ("$pageview", 1, "Email"),
        ("[Amplitude] Page Viewed", 1, "Email"),
        ("link_click", 0, "Direct"),
        ("page", 1, "Email"),
    ]


def test_a_source_with_events_and_no_view_warns(site):
    assert failing(site, "events_without_views", "property_id", "failed_on") == [("own", on(4))]


@pytest.mark.parametrize("vendor", trackers.EXPORTS)
def test_a_vendors_export_loads_with_the_manuals_settings(site, vendor):
    assert values(
        site,
        "select channel, campaign, landing_page, events, pageviews, stitched_user_id, revenue_base"
        f" from fct_sessions where property_id = '{vendor}' order by session_started_at",
    ) == [
        ("Email", "spring", "/sale", 3, 1, "ann", 40),
        ("Direct", "(direct)", "/", 1, 1, "ann", 0),
    ]
    assert values(
        site,
        "select transaction_id, item_id, quantity, item_revenue_base from fct_transaction_items"
        f" where property_id = '{vendor}'",
    ) == [("A-1", "mug", 2, 40)]


@pytest.mark.parametrize("day", [5, 9, 14])
def test_each_date_follows_from_the_dates_within_its_models_reach(on_duckdb, day):
    assert on_duckdb.beyond_reach(on(day)) == []


@pytest.mark.slow
@pytest.mark.xdist_group("euros")
def test_every_job_keeps_bigquerys_rules(on_bigquery):
    from tests.bigquery import rules

    jobs = on_bigquery.jobs
    assert rules.refused(jobs) + rules.too_complex(jobs) + rules.unpruned(jobs) == []
