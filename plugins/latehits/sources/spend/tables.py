"""Spend in the warehouse. Each source is a query, which is summed here by day and read by dbt."""

from abc import ABC, abstractmethod
from collections import defaultdict
from dataclasses import dataclass
from datetime import date

from latehits.errors import BadInput
from latehits.settings.spend import GoogleAds, SpendField, SpendSource
from latehits.shards import Listing, Shard, fingerprint_of, part
from latehits.sources.dated_rows import is_plausible, set_aside
from latehits.sources.spend.columns import checked_columns, micros_per_unit, name_of
from latehits.sources.tables import NamedTable
from latehits.warehouses.base import Row, Warehouse


@dataclass(frozen=True)
class _Queried(ABC):
    """Loaders and transfers rewrite days that did not change, so metadata would not do."""

    warehouse: Warehouse
    settings: SpendSource
    # That of rows that name none.
    currency: str

    # What a day's fingerprint is made of, beside its date and its campaigns.
    totals = "currency, sum(cost_micros) as a, sum(clicks) as b, sum(impressions) as c"

    @property
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def query(self) -> str:
        """With the columns that the feed's staging model reads."""

    def shards(self) -> dict[date, Shard]:
        query = self.query()
        days: dict[date, list[Row]] = defaultdict(list)
        for row in self._summed(query):
            days[row.pop("feed_date")].append(row)
        if None in days:
            raise BadInput(f"{self.name} has spend without a date. Date it, or remove it.")
        shards = {day: self._shard(day, days[day], query) for day in days if is_plausible(day)}
        aside = sum(row["source_rows"] for day in days.keys() - shards for row in days[day])
        return Listing(shards, (), [set_aside(aside, self.name, "date")] * bool(aside))

    def _shard(self, day: date, rows: list[Row], query: str) -> Shard:
        """One table may join platforms or accounts, each with a retention of its own."""
        accounts = defaultdict(list)
        for row in rows:
            accounts[repr((row["source"], row["medium"], row.get("account")))].append(row)
        parts = dict(
            part(name, sorted(map(repr, own)), sum(row["source_rows"] for row in own))
            for name, own in accounts.items()
        )
        fingerprint = fingerprint_of(sorted(map(repr, rows)))
        return Shard(
            day, "daily", fingerprint, 0, self.name, parts=parts, can_be_trimmed=True, query=query
        )

    def _summed(self, query: str) -> list[Row]:
        return self._table(self.name).query(
            f"select feed_date, source, medium, campaign, {self.totals},"
            f" count(*) as source_rows from ({query}) as feed group by all"
        )

    def _table(self, name: str) -> NamedTable:
        return NamedTable(self.warehouse, name, "ga4.spend")


class SpendTable(_Queried):
    @property
    def name(self) -> str:
        return str(self.settings.table)

    def query(self) -> str:
        table, settings = self._table(self.name), self.settings
        header = table.columns()
        found = checked_columns(header, settings, self.name)

        cost = header[found["cost"]]
        in_name = name_of(cost).unit
        currency = in_name if in_name.isalpha() else settings.currency or self.currency

        def column(field: SpendField) -> str:
            return self.warehouse.identifier(header[found[field]]) if field in found else "null"

        def text(field: SpendField, default: str | None) -> str:
            own = f"nullif(trim(cast({column(field)} as string)), '')"
            return f"coalesce({own}, {self.warehouse.literal(default or '(not set)')})"

        return (
            f"select cast({column('date')} as date) as feed_date,"
            f" {text('source', settings.source)} as source,"
            f" {text('medium', settings.medium)} as medium,"
            f" {text('campaign', None)} as campaign,"
            f" upper({text('currency', currency)}) as currency,"
            f" cast(round({column('cost')} * {micros_per_unit(cost)}e0) as int64) as cost_micros,"
            f" cast({column('clicks')} as int64) as clicks,"
            f" cast({column('impressions')} as int64) as impressions from {table.quoted}"
        )


class _Transfer(_Queried):
    """The views of Google Ads' transfer. Campaigns go by their latest name, as names change."""

    @property
    def name(self) -> str:
        return f"the Google Ads transfer in {self._ads.dataset}"

    @property
    def _ads(self) -> GoogleAds:
        assert self.settings.google_ads
        return self.settings.google_ads

    def _select(self, view: str, columns: str, joins: str = "") -> str:
        source, medium = self.settings.source or "google", self.settings.medium or "cpc"
        chosen = ", ".join(str(int(each)) for each in self._ads.accounts)
        return (
            f"select stats._DATA_DATE as feed_date, {self.warehouse.literal(source)} as source,"
            f" {self.warehouse.literal(medium)} as medium,"
            f" coalesce(campaigns.latest, cast(stats.campaign_id as string)) as campaign, {columns}"
            f" from {self._view(view)} as stats"
            f" {self._latest('Campaign', 'campaign_id', 'campaign_name', 'campaigns')} {joins}"
            + (f" where stats.customer_id in ({chosen})" if chosen else "")
        )

    def _latest(self, view: str, key: str, column: str, alias: str) -> str:
        return (
            f"left join (select {key}, max({column}) as latest from {self._view(view)}"
            f" where _DATA_DATE = _LATEST_DATE group by {key}) as {alias}"
            f" on stats.{key} = {alias}.{key}"
        )

    def _view(self, name: str) -> str:
        return self._table(f"{self._ads.dataset}.ads_{name}_{self._ads.customer_id}").quoted


class GoogleAdsSpend(_Transfer):
    totals = f"{_Transfer.totals}, account"

    def query(self) -> str:
        currency = self.warehouse.literal(self.settings.currency or self.currency)
        return self._select(
            "CampaignBasicStats",
            f"coalesce(customers.latest, {currency}) as currency,"
            " metrics_cost_micros as cost_micros, metrics_clicks as clicks,"
            " metrics_impressions as impressions, stats.customer_id as account",
            self._latest("Customer", "customer_id", "customer_currency_code", "customers"),
        )

    def _summed(self, query: str) -> list[Row]:
        """A manager account's transfer holds all of its clients."""
        rows = super()._summed(query)
        found = {f"{row['account']:010}" for row in rows}
        if len(found) > 1 and not self._ads.accounts:
            raise BadInput(
                f"{self._ads.dataset} holds the cost of several Google Ads accounts:"
                f" {', '.join(sorted(found)[:20])}. List those of this property under"
                " google_ads.accounts in ga4.spend."
            )
        if absent := sorted(set(self._ads.accounts) - found):
            raise BadInput(
                f"{self._ads.dataset} holds nothing of the Google Ads account {absent[0]}. Correct"
                " google_ads.accounts in ga4.spend, or take it out until it has run ads."
            )
        return rows


class GoogleAdsClicks(_Transfer):
    # A click's id never changes, and reading all of them would cost the most.
    totals = "count(*) as clicks"

    def query(self) -> str:
        return self._select("ClickStats", "click_view_gclid as gclid")
