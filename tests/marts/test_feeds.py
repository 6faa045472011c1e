"""Feeds heal when they change, cost nothing otherwise, and keep what has only left their source."""

import pytest

from latehits.errors import LatehitsError
from latehits.facts import Load
from latehits.plan.state import DayState
from latehits.run.status import status_of
from tests.marts import world
from tests.marts.conftest import settings
from tests.models.building import contents, copy_of, on, planned, values
from tests.support.events import write_days
from tests.support.models import Models

FILE = "spend/spend.csv"
ADS, CLICKS = f"spend/{world.CUSTOMER}", f"ad_clicks/{world.CUSTOMER}"
USERS = "user_exports/users"
FED = ["fct_campaign_daily", "dim_user_exports"]


@pytest.fixture
def copy(site, tmp_path):
    """It shares the site's shards, and has spend of its own."""
    return copy_of(site, tmp_path, ga4=settings(site.folder))


def days(site, which):
    """By feed, its `newer` or its `expired` days."""
    feeds = (each for each in site.state().timelines if each.feed)
    return {each.feed: sorted(own) for each in feeds if (own := getattr(each, which))}


def restate(site):
    spend = world.SPEND.replace("10.00", "11.00") + f"{on(-9)},bing,cpc,x,2,USD,1\n"
    (site.folder / "spend.csv").write_text(spend)
    site.rows(f"update ads.ads_Campaign_{world.CUSTOMER} set campaign_name = 'Tarps'")


def test_spend_that_is_saved_again_with_the_same_rows_changes_nothing(copy):
    header, *rows = world.SPEND.splitlines()
    (copy.folder / "spend.csv").write_text("\r\n".join([header, *reversed(rows)]), "utf-16")
    assert days(copy, "newer") == days(copy, "expired") == {}


def test_a_source_keeps_its_days_when_entries_are_added_or_put_in_another_order(copy, site):
    (copy.folder / "more").mkdir()
    (copy.folder / "more" / "spend.csv").write_text(f"Day,Source,Medium,Cost\n{on(3)},a,b,5")
    own = settings(site.folder)
    more = {"file": "more/spend.csv", "property": "shop"}
    copy.configure(ga4=own | {"spend": [*reversed(own["spend"]), more]})
    assert days(copy, "newer") == {f"{FILE} (2)": [on(3)]}
    assert copy.state().leftovers == []


def test_spend_after_the_last_events_is_no_day_of_the_source(site):
    pipeline = site.pipeline()
    events = pipeline.list_events(on(32))
    state = pipeline.state([*events, *pipeline.list_feeds(events)])
    shop = state.events[0]
    assert shop.days[-1] == on(32)
    assert DayState.UNFINISHED not in {state.day_state(shop, day) for day in shop.days}


def test_restated_spend_reads_no_shard_and_rebuilds_no_session(copy):
    restate(copy)
    assert days(copy, "newer") == {FILE: [on(-9), on(28)], ADS: [on(28)], CLICKS: [on(27), on(28)]}
    plan = planned(copy, 1, 32, only_outstanding=True)
    assert {each.name for each in plan.models if each.shape == "dated"} == {
        *["stg_spend", "stg_ad_clicks", "int_ad_sessions", "int_spend", "fct_attribution"],
        *["int_campaign_outcomes", "fct_campaign_daily"],
    }
    assert plan.shards == {}


@pytest.fixture(scope="module")
def troubled(site, tmp_path_factory):
    """After one run in which a source is restated, one refused, one damaged and some expired."""
    folder = tmp_path_factory.mktemp("troubled")
    own = copy_of(site, folder, ga4=settings(folder))
    restate(own)
    spend = (folder / "spend.csv").read_text()
    (folder / "spend.csv").write_text(spend.replace(f"{on(40)},google,cpc,spring,1.25,USD,1\n", ""))
    own.rows("alter table ads.print rename spend to paid")
    (folder / "shop" / "users_20240305.json").unlink()
    (folder / "shop" / "users_20240306.json").write_text('{"user_id": "an')
    devices = folder / "shop" / "pseudonymous_users_20240305.json"
    devices.write_text(devices.read_text().replace("All", "Some"))
    with pytest.raises(LatehitsError) as own.raised:
        own.run(on(32))
    return own


def test_what_is_refused_is_named_and_stops_no_other_source(troubled):
    assert "ads.print has no cost column" in str(troubled.raised.value)
    assert "users_20240306.json" in str(troubled.raised.value)
    assert days(troubled, "newer") == {}
    assert days(troubled, "expired") == {FILE: [on(40)], USERS: [on(5)]}


def test_the_marts_equal_a_rebuild_in_which_nothing_has_left(troubled, tmp_path):
    # Spring's 11 and 1.25, the radio's 3.50, Bing's 2, and Google Ads' 2.
    cost = "select sum(cost) from fct_campaign_daily where currency = 'USD'"
    assert values(troubled, cost) == [19.75]
    rebuilt = Models(tmp_path, ga4=settings(tmp_path))
    write_days(tmp_path / "shop", world.SHOP)
    write_days(tmp_path / "club", world.COHORT)
    world.write_user_shards(tmp_path / "shop")
    devices = tmp_path / "shop" / "pseudonymous_users_20240305.json"
    devices.write_text(devices.read_text().replace("All", "Some"))
    world.create_tables(rebuilt.warehouse)
    restate(rebuilt.site)
    tables = [*FED, "stg_spend", "stg_ga4__user_exports"]
    assert contents(troubled, tables) == contents(rebuilt.load(on(1), on(32)), tables)


def test_a_reprocess_keeps_expired_days_unless_it_prunes(troubled):
    expired = {("shop", FILE, on(40)), ("shop", USERS, on(5))}
    assert planned(troubled, 1, 40).pruned == []
    assert {each.key for each in planned(troubled, 1, 40, prune=True).pruned} == expired


def test_pruning_takes_out_one_sources_rows_and_not_its_neighbours(site, tmp_path):
    own = copy_of(site, tmp_path, ga4=settings(tmp_path))
    own.rows("delete from ads.print")
    (tmp_path / "spend.csv").write_text("Day,Source,Medium,Cost\nsoon,a,b,5")
    with pytest.raises(LatehitsError, match="line 2: 'soon' is no date"):
        own.reprocess(on(28), on(28), select="stg_spend", prune=True)
    sources = f"select distinct feed_source from stg_spend where spend_date = '{on(28)}' order by 1"
    assert values(own, sources) == [ADS, FILE]


def test_rows_that_name_no_source_stay_until_they_are_loaded_again(site, tmp_path):
    """As format 2 staged them. It kept no load of a user shard that had expired."""
    own = copy_of(site, tmp_path, ga4=settings(tmp_path))
    tables = ["stg_spend", "stg_ad_clicks", "stg_ga4__user_exports"]
    for table in tables:
        own.rows(f"alter table {table} drop feed_source")
    own.rows(f"delete from {Load.table} where feed = '{USERS}' and day = '{on(5)}'")
    (tmp_path / "shop" / "users_20240305.json").unlink()
    own.rows(f"delete from ads.print; update {Load.table} set definition = 'x' where feed != ''")
    own.reprocess(on(1), on(40), batch_days=40, only_outstanding=True)
    staged = [f"(select * exclude feed_source from {table})" for table in tables]
    assert contents(own, [*FED, *staged]) == contents(site, [*FED, *staged])
    assert status_of(own.pipeline()).is_up_to_date


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("drop table ads.print", "Cannot read ads.print, which ga4.spend names"),
        ("update ads.print set day = null", "spend without a date"),
        ("alter table ads.print drop spend", "has no cost column among: day, campaign_name"),
    ],
)
def test_a_table_that_cannot_be_read_is_named_and_not_pruned(copy, damage, message):
    copy.rows(damage)
    [fault] = status_of(copy.pipeline()).faults
    assert message in fault
    assert planned(copy, 1, 32, prune=True).pruned == []


def test_marts_that_are_new_to_a_warehouse_leave_its_history_alone(site, tmp_path):
    own = copy_of(site, tmp_path, ga4=settings(tmp_path))
    new = [m.name for m in own.pipeline().graph.models.values() if "analyses" in m.groups]
    own.rows(f"delete from ops_targets where model in {tuple(new)}")
    own.rows(f"delete from {Load.table} where feed != ''")
    views = values(own, "select view_name from duckdb_views()")
    own.rows("; ".join(f"drop {'view' if name in views else 'table'} {name}" for name in new))
    write_days(tmp_path / "shop", [world.visit(80, "late")])
    plan = planned(own, 80, 80, kind="daily")
    assert list(plan.shards) == [("shop", on(80))]
    assert set(new) - set(plan.targets) == {
        "fct_cohorts",
        "stg_ga4__user_exports",
        "dim_user_exports",
    }
    marts = [name for name in new if name.startswith("fct_")]
    assert min(day for name in marts for day in plan.targets.get(name, ())) > on(33)
