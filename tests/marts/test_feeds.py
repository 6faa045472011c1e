"""Spend and user exports heal when they change, cost nothing otherwise, and are never missing."""

import pytest

from latehits.cli.building import new_run
from latehits.errors import LatehitsError
from latehits.run import daily
from latehits.run.flow import Flow
from latehits.timeline import DayState
from tests.marts import world
from tests.marts.conftest import settings
from tests.models.building import copy_of, on, values
from tests.promise.world import differences
from tests.support.events import write_days
from tests.support.site import Site


@pytest.fixture
def copy(site, tmp_path):
    """It shares the site's shards, and has spend of its own."""
    return copy_of(site, tmp_path, ga4=settings(site.folder))


def outstanding(site):
    inventory = Flow(site.pipeline(), new_run()).inventory()
    return {name: sorted(days) for name, days in inventory.outstanding.items() if days}


def test_spend_that_is_saved_again_with_the_same_rows_changes_nothing(copy):
    header, *rows = world.SPEND.splitlines()
    (copy.folder / "spend.csv").write_text("\r\n".join([header, *reversed(rows)]), "utf-16")
    assert outstanding(copy) == {}


def test_spend_after_the_last_events_is_no_day_of_the_source(site):
    shop, _ = site.pipeline().timelines(on(32))
    assert shop.days[-1] == on(32)
    assert DayState.UNFINISHED not in {shop.state(day) for day in shop.days}


def test_restated_new_and_removed_spend_heals_to_a_rebuild_and_reads_no_shard(copy, site, tmp_path):
    spend = world.SPEND.replace("10.00", "11.00").replace(str(on(40)), str(on(-9)))
    (copy.folder / "spend.csv").write_text(spend + f"{on(9)},bing,cpc,x,2,USD,1\n")
    copy.rows(f"update ads.ads_Campaign_{world.CUSTOMER} set campaign_name = 'Tarps'")
    assert outstanding(copy) == {
        "stg_spend": [on(-9), on(9), on(28), on(40)],
        "stg_ad_clicks": [on(27), on(28)],
    }
    flow = Flow(copy.pipeline(), new_run())
    plan = flow.plan(daily.recent_order(flow.pipeline, [on(28)]))
    assert {each.name for each in plan.models if each.shape == "dated"} == {
        *["stg_spend", "stg_ad_clicks", "int_ad_sessions", "fct_campaign_daily"]
    }
    assert plan.shards == {}

    copy.run(on(32))
    assert outstanding(copy) == {}
    assert values(copy, "select sum(cost) from fct_campaign_daily where currency = 'USD'") == [
        19.75
    ]

    rebuild = Site(tmp_path / "rebuild", ga4=settings(site.folder))
    (rebuild.folder / "spend.csv").write_bytes((copy.folder / "spend.csv").read_bytes())
    world.create_tables(rebuild.warehouse)
    rebuild.rows(f"update ads.ads_Campaign_{world.CUSTOMER} set campaign_name = 'Tarps'")
    rebuild.reprocess(on(1), on(32), batch_days=32)
    assert differences(marts(copy), marts(rebuild)) == {}


def marts(site):
    for name in world.TABLES:
        site.rows(f"drop table ads.{name}")
    return site.tables()


def test_expired_user_shards_and_clicks_count_as_they_were_loaded(site, tmp_path):
    own = copy_of(site, tmp_path, ga4=settings(tmp_path))
    (tmp_path / "shop" / "users_20240305.json").unlink()
    (tmp_path / "shop" / "users_20240306.json").unlink()
    own.rows(f"delete from ads.ads_ClickStats_{world.CUSTOMER}")
    # Day 5 still has its other shard.
    assert outstanding(own) == {"stg_ga4__user_exports": [on(5)]}
    own.reprocess(on(1), on(32), batch_days=32, select="user_exports,campaigns")
    for table in ("dim_user_exports", "fct_campaign_daily"):
        query = f"select * from {table} order by all"
        assert own.rows(query) == site.rows(query)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("drop table ads.print", "Cannot read ads.print, which ga4.spend names"),
        ("update ads.print set day = null", "spend without a date"),
        ("alter table ads.print drop spend", "has no cost column among: day, campaign_name"),
    ],
)
def test_a_table_that_cannot_be_read_is_named_and_nothing_is_lost(copy, site, damage, message):
    copy.rows(damage)
    with pytest.raises(LatehitsError, match=message):
        copy.run(on(32))
    assert copy.rows("from stg_spend order by all") == site.rows("from stg_spend order by all")


def test_other_tables_are_built_and_spend_stays_while_a_file_is_refused(copy, site):
    (copy.folder / "spend.csv").write_text("Day,Source,Medium,Cost\nsoon,a,b,5")
    copy.rows("drop table fct_campaign_daily")
    with pytest.raises(LatehitsError, match="line 2: 'soon' is no date"):
        copy.reprocess(on(1), on(32), batch_days=32, select="campaigns")
    query = "from fct_campaign_daily order by all"
    assert copy.rows(query) == site.rows(query)


def test_marts_that_are_new_to_a_warehouse_leave_its_history_alone(site, tmp_path):
    own = copy_of(site, tmp_path, ga4=settings(tmp_path, spend=[], marts={}))
    new = [m.name for m in own.pipeline().graph.models.values() if "analyses" in m.groups]
    own.rows(f"delete from ops_targets where model in {tuple(new)}")
    own.rows("; ".join(f"drop table {name}" for name in new))
    write_days(tmp_path / "shop", [world.visit(80, "late")])
    flow = Flow(own.pipeline(), new_run())
    plan = flow.plan(daily.recent_order(flow.pipeline, [on(80)]))
    assert list(plan.shards) == [("shop", on(80))]
    assert set(new) - set(plan.targets) == {"fct_cohorts"}
    assert min(day for name in set(new) & set(plan.targets) for day in plan.targets[name]) > on(33)
