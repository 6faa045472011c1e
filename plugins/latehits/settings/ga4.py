"""The GA4 pipeline: its properties, and the rules that shape its tables."""

import re
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from latehits.errors import suggestion
from latehits.settings.base import (
    Block,
    ColumnName,
    ColumnType,
    DatasetId,
    Day,
    Days,
    Location,
    Name,
    Pattern,
    PipelineSettings,
    ProjectId,
    Text,
    TimeZone,
    check_span,
    check_unique,
    lower_case,
    matching,
)
from latehits.settings.formats import FormatSettings
from latehits.settings.lists import Extendable, ListsBlock
from latehits.settings.marts import DEFAULTS, MartRules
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
Uniqueness = Annotated[Literal["property", "stream"], BeforeValidator(lower_case)]
Scope = Annotated[Literal["event", "session", "user", "item", "url"], BeforeValidator(lower_case)]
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
    end_date: Day | None = None
    """The last day of a finished export. Later shards are ignored, and none is awaited."""
    lookback_days: int | None = Field(None, ge=0, le=90)
    """Its own lookback. App streams often need a longer one."""
    export: Location | None = None
    """Its own folder of files, on DuckDB."""
    project: ProjectId | None = None
    """Its own export project, on BigQuery."""
    dataset: DatasetId | None = None
    """Its own export dataset, on BigQuery."""

    @model_validator(mode="after")
    def _ends_after_it_starts(self) -> Self:
        check_span(self.start_date, self.end_date)
        return self


class ClickId(Block):
    param: Text
    source: Text
    medium: Text
    referrers: list[Host] = []
    """Other sites that show its ads. They tell which of two click ids is this visit's."""


class SourceAliases(Block):
    source: Annotated[Text, BeforeValidator(lower_case)]
    aliases: list[Annotated[Name, BeforeValidator(lower_case)]] = Field(min_length=1)


class ChannelRule(Block):
    channel: Text
    when: dict[TouchField, Pattern] = Field(min_length=1)
    """Each pattern must match its whole value, ignoring case."""


class CustomColumn(Block):
    name: Text
    """The param, or the user property."""
    scope: Scope = "event"
    """`session` gives a session the latest value that one of its events has for the param."""
    type: ColumnType = "string"
    column: ColumnName | None = None
    """By default, `name`."""

    @model_validator(mode="before")
    @classmethod
    def _column_follows_name(cls, given: Any) -> Any:
        if isinstance(given, dict) and not given.get("column"):
            return {**given, "column": given.get("name")}
        return given


def _as_planned_type(given: Any) -> Any:
    """GA4 stores 12.0 as an integer, so a plan cannot tell the two kinds of number apart."""
    return "number" if lower_case(given) in ("int", "float") else lower_case(given or "any")


PlannedType = Annotated[
    Literal["string", "number", "any"],
    BeforeValidator(
        _as_planned_type, json_schema_input_type=Literal["string", "number", "int", "float", "any"]
    ),
]


class PlannedEvent(Block):
    event: Name
    params: dict[Name, PlannedType] = {}
    """Those that it must have, with their types."""
    property: Name | None = None
    """The id of the one property that must send it. By default, all."""


class SourceCategories(Block):
    file: Location
    """A CSV with the columns source and category."""
    replace: bool = False
    """Drop the built-in list instead of extending it."""


_THRESHOLDS = DEFAULTS["thresholds"]


class Thresholds(Block):
    min_events: int = Field(_THRESHOLDS["min_events"], ge=0)
    """Volume tests skip days smaller than this."""
    collapse_ratio: float = Field(_THRESHOLDS["collapse_ratio"], ge=0, le=1)
    """A day below this share of its expected events pages."""
    band_low: float = Field(_THRESHOLDS["band_low"], ge=0, le=1)
    """A day below this share of its expected events warns."""
    band_high: float = Field(_THRESHOLDS["band_high"], ge=1)
    """A day above this multiple of its expected events warns."""
    spike_share: float = Field(_THRESHOLDS["spike_share"], ge=0, le=1)
    """How far a share of faulty rows may rise above that of the 28 days before."""
    max_pageviews: int = Field(_THRESHOLDS["max_pageviews"], ge=1)
    """A session with more warns."""
    min_purchases: int = Field(_THRESHOLDS["min_purchases"], ge=1)
    """The fewest purchases that revenue tests judge a day by."""
    faulty_purchase_share: float = Field(_THRESHOLDS["faulty_purchase_share"], ge=0, le=1)
    """A day with more of its purchases lacking an id, or an amount, warns."""
    revenue_collapse_ratio: float = Field(_THRESHOLDS["revenue_collapse_ratio"], ge=0, le=1)
    """A day below this share of its expected revenue pages."""


class Ga4Rules(MartRules, ListsBlock):
    """What dbt receives. A change makes the days that it shaped stale."""

    session_max_midnights: int = Field(DEFAULTS["session_max_midnights"], ge=0, le=7)
    """How many midnights a session may cross."""
    engaged_seconds: int = Field(DEFAULTS["engaged_seconds"], ge=0, le=86_400)
    """The engagement time that makes a session engaged."""
    conversion_events: Names = DEFAULTS["conversion_events"]
    """The events that count as conversions. Case matters."""
    purchase_events: Names = DEFAULTS["purchase_events"]
    """The events that count as purchases."""
    background_events: Names = DEFAULTS["background_events"]
    """Events that neither start nor lengthen a session."""
    session_id_from_user_property: bool = DEFAULTS["session_id_from_user_property"]
    """Take a missing ga_session_id from the user property, which can outlive its session."""
    last_non_direct_days: Days = DEFAULTS["last_non_direct_days"]
    """How far back a direct session looks for a source to credit."""
    look_back_days: Days = DEFAULTS["look_back_days"]
    """How far back a session looks for its device's user id."""
    look_ahead_days: Days = DEFAULTS["look_ahead_days"]
    """How far ahead a session looks for its device's user id."""
    repeat_days: Days = DEFAULTS["repeat_days"]
    """How long a transaction id that comes again counts as a repeat."""
    repeats_within: Uniqueness = DEFAULTS["repeats_within"]
    """Where a transaction id is unique."""
    own_domains: list[Domain] = []
    """Referrers that are your own, and so no source."""
    payment_providers: Domains = DEFAULTS["payment_providers"]
    """Referrers that are a step of checkout, and so no source."""
    sign_in_providers: Domains = DEFAULTS["sign_in_providers"]
    """Referrers that are a step of signing in, and so no source."""
    source_from_referrer: bool = DEFAULTS["source_from_referrer"]
    """A landing with no recorded source is a referral from its referrer."""
    tags_in_fragment: bool = DEFAULTS["tags_in_fragment"]
    """Read UTMs and click ids after the # of a URL whose query has none."""
    routes_in_fragment: bool = DEFAULTS["routes_in_fragment"]
    """Keep a route such as #/cart in page_path."""
    click_ids_beat_utms: bool = DEFAULTS["click_ids_beat_utms"]
    """A click id overrules a tagged medium that is not a paid one."""
    click_ids: Annotated[list[ClickId], Extendable] = Field(
        DEFAULTS["click_ids"], validate_default=True
    )
    """URL params that stand for a source and a medium."""
    source_aliases: Annotated[list[SourceAliases], Extendable] = Field(
        DEFAULTS["source_aliases"], validate_default=True
    )
    """The names of one ad platform, which meet each other's spend in fct_campaign_daily."""
    channel_rules: list[ChannelRule] = []
    """Channels of your own, tried before the built-in ones."""
    bot_rules: EventRules = DEFAULTS["bot_rules"]
    """Events that match every pattern of a rule are flagged as bots."""
    internal_rules: EventRules = DEFAULTS["internal_rules"]
    """The same, for your own traffic."""
    strip_url_params: Names = DEFAULTS["strip_url_params"]
    """Params that are removed from URLs."""
    exclude_events: list[Name] = []
    """Events that are not loaded."""
    exclude_hostnames: list[Host] = []
    """Hosts whose events are not loaded."""
    custom_columns: list[CustomColumn] = []
    """Params and user properties that become columns."""
    tracking_plan: list[PlannedEvent] = Field([], max_length=500)
    """Events that must come, and their params. `latehits tracking-plan` writes the first one."""
    unwatched_names: Names = DEFAULTS["unwatched_names"]
    """Events and params that may vanish without a warning."""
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
    def _names_fit_together(self) -> Self:
        ids = [each.id for each in self.properties]
        check_unique("property id", ids)
        check_unique("custom column", (str(each.column) for each in self.custom_columns))
        check_owners(self.spend, ids)
        for name in (each.property for each in self.tracking_plan):
            if name and name not in ids:
                raise ValueError(f"tracking_plan: {name} is no property. {suggestion(name, ids)}")
        return self

    def dbt_vars(self) -> dict[str, Any]:
        return self.model_dump(mode="json", include=set(Ga4Rules.model_fields))
