"""The GA4 pipeline: its properties, and the rules that shape its tables."""

from collections import Counter
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from latehits.settings.base import (
    Block,
    ColumnName,
    ColumnType,
    DatasetId,
    Day,
    Days,
    Location,
    Lowered,
    PipelineSettings,
    ProjectId,
    Text,
    TimeZone,
    lower_case,
    matching,
)


def _re2_pattern(pattern: str) -> str:
    import duckdb  # Both engines use RE2, which refuses much that Python's `re` accepts.

    try:
        with duckdb.connect() as connection:
            connection.execute("select regexp_matches('', ?)", [pattern])
    except duckdb.Error as error:
        raise ValueError(f"{pattern!r} is not an RE2 regular expression ({error}).") from None
    return pattern


Pattern = Annotated[Text, AfterValidator(_re2_pattern)]
Host = Annotated[Lowered, matching(r"[^\s/:*]+", "a host name alone, such as example.com")]
TouchField = Literal["source", "medium", "campaign", "term", "content", "source_category"]
EventField = Literal[
    "app_id", "browser", "browser_version", "city", "country", "device_brand", "device_category",
    "device_language", "device_model", "event_name", "operating_system", "page_hostname",
    "page_location", "page_path", "page_referrer", "platform", "property_id", "region",
    "stream_id", "traffic_type", "user_id", "user_pseudo_id",
]  # fmt: skip
EventRule = Annotated[dict[EventField, Pattern], Field(min_length=1)]


class PropertySettings(Block):
    id: Annotated[str, matching(r"[A-Za-z0-9_-]{1,64}", "letters, digits, _ and -")] = "default"
    """The property_id of its rows. It is part of every key, so it cannot change later."""
    timezone: TimeZone = "UTC"
    """The property's reporting time zone."""
    start_date: Day | None = None
    """Earlier shards are ignored. By default, the first shard."""
    lookback_days: int | None = Field(None, ge=0, le=90)
    """Its own lookback. App streams often need a longer one."""
    export: Location | None = None
    """Its own folder of shards, on DuckDB."""
    project: ProjectId | None = None
    """Its own export project, on BigQuery."""
    dataset: DatasetId | None = None
    """Its own export dataset, on BigQuery."""


class ClickId(Block):
    param: Text
    source: Text
    medium: Text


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
    band_low: float = Field(0.6, ge=0, le=1)
    band_high: float = Field(2.0, ge=1)
    spike_share: float = Field(0.1, ge=0, le=1)
    max_pageviews: int = Field(1000, ge=1)


class Ga4Rules(Block):
    """What dbt receives. A change makes the days that it shaped stale."""

    session_max_midnights: int = Field(1, ge=0, le=7)
    engaged_seconds: int = Field(10, ge=0, le=86_400)
    conversion_events: list[Text] = ["purchase", "sign_up", "generate_lead"]
    last_non_direct_days: Days = 30
    look_back_days: Days = 90
    look_ahead_days: Days = 10
    repeat_days: Days = 90
    own_domains: list[Host] = []
    payment_providers: list[Host] = [
        "paypal.com", "stripe.com", "klarna.com", "adyen.com", "afterpay.com", "mollie.com",
        "pay.google.com", "shop.app",
    ]  # fmt: skip
    click_ids: list[ClickId] = [
        ClickId(param="gclid", source="google", medium="cpc"),
        ClickId(param="gbraid", source="google", medium="cpc"),
        ClickId(param="wbraid", source="google", medium="cpc"),
        ClickId(param="dclid", source="doubleclick", medium="cpm"),
        ClickId(param="msclkid", source="bing", medium="cpc"),
    ]
    channel_rules: list[ChannelRule] = []
    bot_rules: list[EventRule] = [
        {"browser": ".*(headless|bot|crawler|spider|lighthouse|phantomjs).*"}
    ]
    internal_rules: list[EventRule] = [{"traffic_type": "internal"}]
    strip_url_params: list[Text] = [
        "gclid", "gbraid", "wbraid", "dclid", "msclkid", "fbclid", "srsltid", "_ga", "_gl",
    ]  # fmt: skip
    exclude_events: list[Text] = []
    exclude_hostnames: list[Host] = []
    custom_columns: list[CustomColumn] = []
    thresholds: Thresholds = Field(default_factory=Thresholds)


class Ga4Settings(Ga4Rules, PipelineSettings):
    export: Location | None = None
    """The folder of shards, on DuckDB."""
    properties: list[PropertySettings] = Field([PropertySettings()], min_length=1)
    source_categories: SourceCategories | None = None

    @model_validator(mode="after")
    def _names_are_unique(self) -> Self:
        for what, names in [
            ("property id", [each.id for each in self.properties]),
            ("custom column", [each.column for each in self.custom_columns]),
        ]:
            for name, times in Counter(names).items():
                if times > 1:
                    raise ValueError(f"the {what} {name} is used {times} times. Rename one.")
        return self

    def dbt_vars(self) -> dict[str, Any]:
        return self.model_dump(mode="json", include=set(Ga4Rules.model_fields))
