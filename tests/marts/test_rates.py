"""Exchange rates in a file or a table, and the tables of spend."""

import zipfile
from datetime import date, timedelta

import duckdb
import pytest

from latehits.errors import BadInput
from latehits.settings.rates import RatesSource
from latehits.settings.spend import SpendSource
from latehits.sources.rates import Rates
from latehits.sources.spend.tables import GoogleAdsClicks, GoogleAdsSpend, SpendTable
from latehits.warehouses.duckdb import DuckDBWarehouse
from tests.marts import world
from tests.models.building import on

ECB = "Date,USD,CYP,GBP,\n2024-03-04,1.25,N/A,0.8,\n2024-03-01,1.6,N/A,0.5,\n"
IN_EUROS = {"GBP": 1.25, "USD": 0.8}


def listed(folder, content, days=(4,), currency="EUR", **options):
    if content is not None:
        (folder / "rates.csv").write_text(content)
        options["file"] = folder / "rates.csv"
    warehouse = DuckDBWarehouse(folder / "w.duckdb")
    shards = Rates(RatesSource(**options), currency, warehouse).on([*map(on, days)]).shards()
    return {
        (day - on(0)).days: {each[:3]: float(each[4:]) for each in shard.lines.split()[1:]}
        for day, shard in shards.items()
    }


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (ECB, {}),
        ("Date, USD, GBP, \n4 March 2024, 1.250, 0.800, \n", {}),
        ("Kurse\n\nDatum;USD;GBP\n04.03.2024;1,25;0,8\n", {}),
        ("date,usd,gbp\n2024-03-04,0.8,1.25", {"to_currency": "EUR"}),
        ("date,from,to,rate\n2024-03-04,USD,EUR,0.8\n2024-03-04,eur,gbp,0.8", {}),
        ("date,base,quote,rate\n2024-03-04,USD,EUR,0.8\n2024-03-04,USD,GBP,0.64", {}),
        ("day,currency,rate\n2024-03-04,USD,0.8\n2024-03-04,GBP,1.25", {"to_currency": "EUR"}),
        ("day,currency,rate\n2024-03-04,USD,1.25\n2024-03-04,GBP,0.8", {"from_currency": "EUR"}),
    ],
)
def test_each_form_gives_the_same_rates(tmp_path, content, options):
    assert listed(tmp_path, content, **options) == {4: IN_EUROS}


def test_the_history_is_read_as_it_is_downloaded(tmp_path):
    with zipfile.ZipFile(tmp_path / "history.zip", "w") as archive:
        archive.writestr("history.csv", ECB)
    assert listed(tmp_path, None, file=tmp_path / "history.zip") == {4: IN_EUROS}


def test_any_currency_of_the_file_can_be_the_reporting_one(tmp_path):
    assert listed(tmp_path, ECB, currency="GBP") == {4: {"EUR": 0.8, "USD": 0.64}}


def test_a_day_takes_the_latest_rate_within_the_limit(tmp_path):
    friday = {"GBP": 2, "USD": 0.625}
    assert listed(tmp_path, ECB, [0, 3, 11, 12]) == {3: friday, 11: IN_EUROS}
    assert listed(tmp_path, ECB, [3, 12], max_age_days=8) == {3: friday, 12: IN_EUROS}


def test_decades_of_rates_list_only_the_days_that_are_needed(tmp_path):
    days = (date(1999, 1, 4) + timedelta(each) for each in range(10_000))
    content = "Date,USD,GBP\n" + "".join(f"{day},1.25,0.8\n" for day in days)
    assert listed(tmp_path, content, [4, 9]) == {4: IN_EUROS, 9: IN_EUROS}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("day,currency,rate\n2024-03-04,USD,0.8", "does not say which way"),
        ("day,price\n2024-03-04,0.8", "needs the columns"),
        ("date,USD\n2024-03-04,0", "line 2: '0' is no rate"),
        ("date,USD\n04/03/2024,1.2", "Set date_order"),
        ("date,USD\n2024-03-04,1.2\n2024-03-04,1.3", "line 3: EUR to USD has two rates"),
        ("date,from,to,rate\n2024-03-04,Dollar,EUR,1", "'DOLLAR' is no currency"),
        ("date,from,to,rate\n2024-03-04,USD,GBP,1", "no rate of EUR, the reporting currency"),
    ],
)
def test_rates_that_could_be_misread_are_refused(tmp_path, content, message):
    with pytest.raises(BadInput, match=message):
        listed(tmp_path, content)


def test_a_table_of_rates(tmp_path):
    with pytest.raises(BadInput, match=r"fx\.daily, which ga4\.rates names"):
        listed(tmp_path, None, table="fx.daily")
    with duckdb.connect(tmp_path / "w.duckdb") as connection:
        connection.execute(
            "create schema fx; create table fx.daily as from (values"
            " (date '2024-03-01', 'EUR', 'USD', 1.250), (date '2024-03-04', 'GBP', 'EUR', 1.250)"
            ") as given (rate_date, from_currency, to_currency, rate)"
        )
    assert listed(tmp_path, None, table="fx.daily") == {4: IN_EUROS}


class Watched(DuckDBWarehouse):
    def query(self, sql, lists=None):
        self.sent.append(sql)
        return super().query(sql, lists)


@pytest.fixture
def ads(tmp_path):
    """A manager account's transfer: its second client spent 9 and had a click."""
    world.create_tables(tmp_path / "w.duckdb")
    with duckdb.connect(tmp_path / "w.duckdb") as connection:
        connection.execute(
            f"insert into ads.ads_CampaignBasicStats_{world.CUSTOMER}"
            f" values ('{on(29)}', 2223334444, 8, 9000000, 1, 1);"
            f" insert into ads.ads_ClickStats_{world.CUSTOMER}"
            f" values ('{on(29)}', 2223334444, 8, 'Theirs')"
        )
    Watched.sent = []
    return Watched(tmp_path / "w.duckdb")


def transfer(kind, warehouse, *accounts):
    given = {"dataset": "ads", "customer_id": world.CUSTOMER, "accounts": list(accounts)}
    return kind(warehouse, SpendSource(google_ads=given), "USD").shards()


def test_a_manager_accounts_clients_must_be_chosen(ads):
    with pytest.raises(BadInput, match=r"several Google Ads accounts: 0000000001, 2223334444\."):
        transfer(GoogleAdsSpend, ads)
    with pytest.raises(BadInput, match="nothing of the Google Ads account 2223334445"):
        transfer(GoogleAdsSpend, ads, "222-333-4445")
    [chosen] = transfer(GoogleAdsSpend, ads, "222-333-4444").values()
    assert [row["cost_micros"] for row in ads.query(chosen.query)] == [9_000_000]
    assert list(transfer(GoogleAdsClicks, ads, "222-333-4444")) == [on(29)]


def test_a_table_of_spend_is_read_once_and_only_in_its_own_columns(ads):
    settings = SpendSource(table="ads.print", source="paper", medium="qr")
    assert list(SpendTable(ads, settings, "USD").shards()) == [on(28)]
    [sql] = ads.sent
    assert "select *" not in sql
