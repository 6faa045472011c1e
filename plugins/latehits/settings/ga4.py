"""The GA4 pipeline: its properties, and the rules that shape its tables."""

import re
from collections import Counter
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    BeforeValidator,
    Field,
    field_validator,
    model_validator,
)

from latehits.errors import suggestion
from latehits.settings.base import (
    Block,
    ColumnName,
    ColumnType,
    DatasetId,
    Day,
    Days,
    Level,
    Location,
    Name,
    Pattern,
    PipelineSettings,
    ProjectId,
    Text,
    TimeZone,
    lower_case,
    matching,
)
from latehits.settings.formats import FormatSettings
from latehits.settings.ga4_tests import by_current_names
from latehits.settings.lists import Extendable, ListsBlock
from latehits.settings.marts import MartRules
from latehits.settings.rates import Rates
from latehits.settings.spend import Spend, check_owners

Host = Annotated[
    Name,
    BeforeValidator(lower_case),
    matching(r"[^\s/:*]+", "a host name alone, such as example.com"),
]
Domain = Annotated[
    Name,
    BeforeValidator(lower_case),
    matching(r"[^\s/:*]+(\.\*)?", "a host name alone, such as example.com"),
]
TouchField = Literal["source", "medium", "campaign", "term", "content", "source_category"]
EventField = Literal[
    "app_id", "browser", "browser_version", "city", "country", "device_brand", "device_category",
    "device_language", "device_model", "event_name", "operating_system", "page_hostname",
    "page_location", "page_path", "page_referrer", "platform", "property_id", "region",
    "stream_id", "traffic_type", "user_id", "user_pseudo_id",
]  # fmt: skip
EventRule = Annotated[dict[Text, Pattern], Field(min_length=1)]
Names = Annotated[list[Name], Extendable]
Domains = Annotated[list[Domain], Extendable]
EventRules = Annotated[list[EventRule], Extendable]


class PropertySettings(FormatSettings):
    id: Annotated[str, matching(r"[A-Za-z0-9_-]{1,64}", "letters, digits, _ and -")] = "default"
    """The property_id of its rows. It is part of every key, so it cannot change later."""
    timezone: TimeZone = "UTC"
    """The property's reporting time zone."""
    start_date: Day | None = None
    """Earlier shards are ignored. By default, the first shard."""
    lookback_days: int | None = Field(None, ge=0, le=90)
    """Its own lookback. App streams often need a longer one."""
    export: Location | None = None
    """Its own folder of files, on DuckDB."""
    project: ProjectId | None = None
    """Its own export project, on BigQuery."""
    dataset: DatasetId | None = None
    """Its own export dataset, on BigQuery."""


class ClickId(Block):
    param: Text
    source: Text
    medium: Text
    referrers: list[Host] = []
    """Other sites that show its ads. They tell which of two click ids is this visit's."""


class SourceAliases(Block):
    source: Annotated[Text, BeforeValidator(lower_case)]
    aliases: list[Annotated[Name, BeforeValidator(lower_case)]] = Field(min_length=1)


_ALIASES = {
    "facebook": "fb ig instagram meta an msg th facebookads fbads metaads",
    "google": "adwords googleads gads",
    "bing": "microsoft bingads microsoftads msads",
    "twitter": "x twitterads xads",
    "linkedin": "linkedinads",
    "tiktok": "tiktokads",
    "snapchat": "snap",
}


class ChannelRule(Block):
    channel: Text
    when: dict[TouchField, Pattern] = Field(min_length=1)
    """Each pattern must match its whole value, ignoring case."""


class CustomColumn(Block):
    name: Text
    """The param, or the user property."""
    scope: Annotated[Literal["event", "user", "item", "url"], BeforeValidator(lower_case)] = "event"
    type: ColumnType = "string"
    column: ColumnName | None = None
    """By default, `name`."""

    @model_validator(mode="before")
    @classmethod
    def _column_follows_name(cls, given: Any) -> Any:
        if isinstance(given, dict) and not given.get("column"):
            return {**given, "column": given.get("name")}
        return given


class SourceCategories(Block):
    file: Location
    """A CSV with the columns source and category."""
    replace: bool = False
    """Drop the built-in list instead of extending it."""


class Thresholds(Block):
    min_events: int = Field(100, ge=0)
    """Volume tests skip days smaller than this."""
    collapse_ratio: float = Field(0.5, ge=0, le=1)
    """A day below this share of its expected events pages."""
    band_low: float = Field(0.6, ge=0, le=1)
    """A day below this share of its expected events warns."""
    band_high: float = Field(2.0, ge=1)
    """A day above this multiple of its expected events warns."""
    spike_share: float = Field(0.1, ge=0, le=1)
    """How far a share of faulty rows may rise above that of the 28 days before."""
    max_pageviews: int = Field(1000, ge=1)
    """A session with more warns."""
    min_purchases: int = Field(10, ge=1)
    """The fewest purchases that revenue tests judge a day by."""
    faulty_purchase_share: float = Field(0.25, ge=0, le=1)
    """A day with more of its purchases lacking an id, or an amount, warns."""
    revenue_collapse_ratio: float = Field(0.1, ge=0, le=1)
    """A day below this share of its expected revenue pages."""


class Ga4Rules(MartRules, ListsBlock):
    """What dbt receives. A change makes the days that it shaped stale."""

    session_max_midnights: int = Field(1, ge=0, le=7)
    """How many midnights a session may cross."""
    engaged_seconds: int = Field(10, ge=0, le=86_400)
    """The engagement time that makes a session engaged."""
    conversion_events: Names = ["purchase", "sign_up", "generate_lead"]
    """The events that count as conversions. Case matters."""
    purchase_events: Names = [
        "purchase", "in_app_purchase", "app_store_subscription_convert",
        "app_store_subscription_renew",
    ]  # fmt: skip
    """The events that count as purchases."""
    background_events: Names = ["notification_receive", "notification_dismiss", "app_remove"]
    """Events that neither start nor lengthen a session."""
    session_id_from_user_property: bool = False
    """Take a missing ga_session_id from the user property, which can outlive its session."""
    last_non_direct_days: Days = 30
    """How far back a direct session looks for a source to credit."""
    look_back_days: Days = 90
    """How far back a session looks for its device's user id."""
    look_ahead_days: Days = 10
    """How far ahead a session looks for its device's user id."""
    repeat_days: Days = 90
    """How long a transaction id that comes again counts as a repeat."""
    repeats_within: Annotated[Literal["property", "stream"], BeforeValidator(lower_case)] = (
        "property"
    )
    """Where a transaction id is unique."""
    own_domains: list[Domain] = []
    """Referrers that are your own, and so no source."""
    payment_providers: Domains = [
        "paypal.com", "stripe.com", "klarna.com", "adyen.com", "afterpay.com", "mollie.com",
        "pay.google.com", "shop.app",
    ]  # fmt: skip
    """Referrers that are a step of checkout, and so no source."""
    sign_in_providers: Domains = [
        "accounts.google.*", "accounts.youtube.com", "appleid.apple.com", "account.apple.com",
        "idmsa.apple.com", "login.microsoftonline.com", "login.microsoft.com", "login.live.com",
        "account.live.com", "login.windows.net", "b2clogin.com",
    ]  # fmt: skip
    """Referrers that are a step of signing in, and so no source."""
    source_from_referrer: bool = True
    """A landing with no recorded source is a referral from its referrer."""
    tags_in_fragment: bool = True
    """Read UTMs and click ids after the # of a URL whose query has none."""
    routes_in_fragment: bool = False
    """Keep a route such as #/cart in page_path."""
    click_ids_beat_utms: bool = True
    """A click id overrules a tagged medium that is not a paid one."""
    click_ids: Annotated[list[ClickId], Extendable] = [
        ClickId(param="gclid", source="google", medium="cpc", referrers=["youtube"]),
        ClickId(param="gbraid", source="google", medium="cpc"),
        ClickId(param="wbraid", source="google", medium="cpc"),
        ClickId(param="dclid", source="doubleclick", medium="cpm"),
        ClickId(param="msclkid", source="bing", medium="cpc", referrers=["yahoo", "duckduckgo"]),
        ClickId(param="ttclid", source="tiktok", medium="cpc"),
        ClickId(param="twclid", source="twitter", medium="cpc", referrers=["t.co", "x.com"]),
        ClickId(param="li_fat_id", source="linkedin", medium="cpc", referrers=["lnkd.in"]),
        ClickId(param="sccid", source="snapchat", medium="cpc"),
        ClickId(param="rdt_cid", source="reddit", medium="cpc"),
        ClickId(param="epik", source="pinterest", medium="cpc"),
        ClickId(param="yclid", source="yandex", medium="cpc", referrers=["ya.ru"]),
    ]
    """URL params that stand for a source and a medium."""
    source_aliases: Annotated[list[SourceAliases], Extendable] = [
        SourceAliases(source=source, aliases=aliases.split())
        for source, aliases in _ALIASES.items()
    ]
    """The names of one ad platform, which meet each other's spend in fct_campaign_daily."""
    channel_rules: list[ChannelRule] = []
    """Channels of your own, tried before the built-in ones."""
    bot_rules: EventRules = [{"browser": ".*(headless|bot|crawler|spider|lighthouse|phantomjs).*"}]
    """Events that match every pattern of a rule are flagged as bots."""
    internal_rules: EventRules = [{"traffic_type": "internal"}]
    """The same, for your own traffic."""
    strip_url_params: Names = [
        "gclid", "gbraid", "wbraid", "dclid", "msclkid", "fbclid", "srsltid", "_ga", "_gl",
    ]  # fmt: skip
    """Params that are removed from URLs."""
    exclude_events: list[Name] = []
    """Events that are not loaded."""
    exclude_hostnames: list[Host] = []
    """Hosts whose events are not loaded."""
    custom_columns: list[CustomColumn] = []
    """Params and user properties that become columns."""
    thresholds: Thresholds = Field(default_factory=Thresholds)

    @model_validator(mode="after")
    def _rules_name_known_fields(self) -> Self:
        custom = [str(each.column) for each in self.custom_columns if each.scope != "item"]
        known = [*get_args(EventField), *custom]
        for name in ("bot_rules", "internal_rules"):
            for field in (field for rule in getattr(self, name) for field in rule):
                if field not in known and not re.fullmatch(r"(param|user_property)\..+", field):
                    raise ValueError(
                        f"{name}: {field!r} is no column. For a param, write param.{field}."
                        f" {suggestion(field, known)}"
                    )
        return self


class Ga4Settings(Ga4Rules, PipelineSettings):
    export: Location | None = None
    """The folder of shards, on DuckDB."""
    properties: list[PropertySettings] = Field([PropertySettings()], min_length=1)
    source_categories: SourceCategories | None = None
    spend: Spend = []
    """Where the cost in fct_campaign_daily comes from."""
    rates: Rates = None
    """Where exchange rates come from, for amounts that are not in the reporting currency."""

    @model_validator(mode="after")
    def _spend_has_its_property(self) -> Self:
        check_owners(self.spend, [each.id for each in self.properties])
        return self

    @field_validator("test_levels")
    @classmethod
    def _by_current_names(cls, levels: dict[str, Level]) -> dict[str, Level]:
        return by_current_names(levels)

    @model_validator(mode="after")
    def _names_are_unique(self) -> Self:
        for what, names in [
            ("property id", [each.id for each in self.properties]),
            ("custom column", [str(each.column) for each in self.custom_columns]),
        ]:
            for name, times in Counter(names).items():
                if times > 1:
                    raise ValueError(f"the {what} {name} is used {times} times. Rename one.")
        return self

    def dbt_vars(self) -> dict[str, Any]:
        return self.model_dump(mode="json", include=set(Ga4Rules.model_fields))
