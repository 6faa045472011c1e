"""Spend in the warehouse. Each source is a query, which is summed here by day and read by dbt."""

from abc import ABC, abstractmethod
from collections import defaultdict
from dataclasses import dataclass
from datetime import date

from latehits.errors import BadInput, LatehitsError
from latehits.settings.spend import GoogleAds, SpendField, SpendSource
from latehits.shards import Shard, fingerprint_of
from latehits.sources.spend.columns import checked_columns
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
        if not (query := self.query()):
            return {}
        days = defaultdict(list)
        for row in self._run(
            f"select feed_date, source, medium, campaign, {self.totals}"
            f" from ({query}) as feed group by all"
        ):
            days[row.pop("feed_date")].append(repr(row))
        if None in days:
            raise BadInput(f"{self.name} has spend without a date. Date it, or remove it.")
        return {
            day: Shard(day, "daily", fingerprint_of(sorted(rows)), 0, self.name, query=query)
            for day, rows in days.items()
        }

    def _run(self, sql: str) -> list[Row]:
        try:
            return self.warehouse.query(sql)
        except LatehitsError as error:
            raise type(error)(f"Cannot read {self.name}, which ga4.spend names. {error}") from None

    def _quoted(self, dotted: str) -> str:
        return ".".join(map(self.warehouse.identifier, dotted.rsplit(".", 2)))


class SpendTable(_Queried):
    @property
    def name(self) -> str:
        return str(self.settings.table)

    def query(self) -> str:
        table, settings = self._quoted(self.name), self.settings
        if not (sample := self._run(f"select * from {table} limit 1")):
            return ""
        header = list(sample[0])
        found = checked_columns(header, settings, self.name)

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
            f" upper({text('currency', settings.currency or self.currency)}) as currency,"
            f" cast(round({column('cost')} * 1e6) as int64) as cost_micros,"
            f" cast({column('clicks')} as int64) as clicks,"
            f" cast({column('impressions')} as int64) as impressions from {table}"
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
        return (
            f"select stats._DATA_DATE as feed_date, {self.warehouse.literal(source)} as source,"
            f" {self.warehouse.literal(medium)} as medium,"
            f" coalesce(campaigns.latest, cast(stats.campaign_id as string)) as campaign, {columns}"
            f" from {self._view(view)} as stats"
            f" {self._latest('Campaign', 'campaign_id', 'campaign_name', 'campaigns')} {joins}"
        )

    def _latest(self, view: str, key: str, column: str, alias: str) -> str:
        return (
            f"left join (select {key}, max({column}) as latest from {self._view(view)}"
            f" where _DATA_DATE = _LATEST_DATE group by {key}) as {alias}"
            f" on stats.{key} = {alias}.{key}"
        )

    def _view(self, name: str) -> str:
        return self._quoted(f"{self._ads.dataset}.ads_{name}_{self._ads.customer_id}")


class GoogleAdsSpend(_Transfer):
    def query(self) -> str:
        currency = self.warehouse.literal(self.settings.currency or self.currency)
        return self._select(
            "CampaignBasicStats",
            f"coalesce(customers.latest, {currency}) as currency,"
            " metrics_cost_micros as cost_micros, metrics_clicks as clicks,"
            " metrics_impressions as impressions",
            self._latest("Customer", "customer_id", "customer_currency_code", "customers"),
        )


class GoogleAdsClicks(_Transfer):
    # A click's id never changes, and reading all of them would cost the most.
    totals = "count(*) as clicks"

    def query(self) -> str:
        return self._select("ClickStats", "click_view_gclid as gclid")
