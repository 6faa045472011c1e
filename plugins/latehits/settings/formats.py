"""The formats that a property's events can have, and the settings of each."""

from abc import abstractmethod
from typing import Annotated, Literal, Self, get_args

from pydantic import BeforeValidator, Field, field_validator, model_validator

from latehits.settings.base import Block, Text, TimeZone, lower_case, matching
from latehits.settings.layout import Expected, Layout
from latehits.settings.marts import listed
from latehits.settings.telemetry import TableId

Format = Literal["ga4", "snowplow", "collector"]
SessionRule = Annotated[Literal["id", "id_or_gap", "gap"], BeforeValidator(lower_case)]

_ENRICHED_FIELDS = """
    app_id platform etl_tstamp collector_tstamp dvce_created_tstamp event event_id txn_id
    name_tracker v_tracker v_collector v_etl user_id user_ipaddress user_fingerprint domain_userid
    domain_sessionidx network_userid geo_country geo_region geo_city geo_zipcode geo_latitude
    geo_longitude geo_region_name ip_isp ip_organization ip_domain ip_netspeed page_url page_title
    page_referrer page_urlscheme page_urlhost page_urlport page_urlpath page_urlquery
    page_urlfragment refr_urlscheme refr_urlhost refr_urlport refr_urlpath refr_urlquery
    refr_urlfragment refr_medium refr_source refr_term mkt_medium mkt_source mkt_term mkt_content
    mkt_campaign contexts se_category se_action se_label se_property se_value unstruct_event
    tr_orderid tr_affiliation tr_total tr_tax tr_shipping tr_city tr_state tr_country ti_orderid
    ti_sku ti_name ti_category ti_price ti_quantity pp_xoffset_min pp_xoffset_max pp_yoffset_min
    pp_yoffset_max useragent br_name br_family br_version br_type br_renderengine br_lang
    br_features_pdf br_features_flash br_features_java br_features_director br_features_quicktime
    br_features_realplayer br_features_windowsmedia br_features_gears br_features_silverlight
    br_cookies br_colordepth br_viewwidth br_viewheight os_name os_family os_manufacturer
    os_timezone dvce_type dvce_ismobile dvce_screenwidth dvce_screenheight doc_charset doc_width
    doc_height tr_currency tr_total_base tr_tax_base tr_shipping_base ti_currency ti_price_base
    base_currency geo_timezone mkt_clickid mkt_network etl_tags dvce_sent_tstamp refr_domain_userid
    refr_dvce_tstamp derived_contexts domain_sessionid derived_tstamp event_vendor event_name
    event_format event_version event_fingerprint true_tstamp
""".split()  # noqa: SIM905


class StreamSettings(Block):
    """The block of a format other than GA4. Its staging model gets it under the format's name."""

    @property
    @abstractmethod
    def layout(self) -> Layout: ...

    def shares_rows_with(self, other: "StreamSettings") -> bool:
        """Whether two properties on one source would load the same rows."""
        return True


class SnowplowSettings(StreamSettings):
    app_ids: list[Text] = []
    """The apps whose events belong to this property. By default, all."""
    heartbeat_seconds: int = Field(10, ge=1, le=3600)
    """The tracker's heartbeatDelay."""
    min_visit_seconds: int = Field(5, ge=0, le=3600)
    """The tracker's minimumVisitLength."""
    arrival_column: Literal["collector_tstamp", "load_tstamp"] = "collector_tstamp"
    """What gives a row in a file its arrival day. On BigQuery, the table's partitions do."""

    @property
    def layout(self) -> Layout:
        return Layout(
            (Expected(("collector_tstamp",), True), Expected(("event_id",), True)),
            tuple(dict.fromkeys([self.arrival_column, "collector_tstamp"])),
            tuple(_ENRICHED_FIELDS),
        )

    def shares_rows_with(self, other: StreamSettings) -> bool:
        theirs = other.app_ids if isinstance(other, SnowplowSettings) else []
        return not (self.app_ids and theirs and set(theirs).isdisjoint(self.app_ids))


Place = Annotated[
    str,
    matching(
        r"""[\w $@-]{1,300}(\.[^\x00-\x1f."'\\]{1,300})*""",
        "a column's name, or a path into its JSON such as context.page.url",
    ),
]
# The first that holds a value counts.
Places = Annotated[
    list[Place],
    Field(min_length=1),
    BeforeValidator(listed, json_schema_input_type=list[str] | str),
]


class CollectorColumns(Block):
    """Where the source has each value. The first three must exist."""

    event_time: Places = ["event_time"]
    event_name: Places = ["event_name"]
    device_id: Places = ["device_id"]
    arrived_at: Places = ["arrived_at"]
    event_id: Places = ["event_id"]
    session_id: Places = ["session_id"]
    session_number: Places = ["session_number"]
    user_id: Places = ["user_id"]
    stream_id: Places = ["stream_id"]
    platform: Places = ["platform"]
    url: Places = ["url"]
    referrer: Places = ["referrer"]
    page_title: Places = ["page_title"]
    screen_name: Places = ["screen_name"]
    useragent: Places = ["useragent"]
    country: Places = ["country"]
    region: Places = ["region"]
    city: Places = ["city"]
    engagement_msec: Places = ["engagement_msec"]
    properties: Places = ["properties"]
    order_id: Places = ["order_id"]
    value: Places = ["value"]
    currency: Places = ["currency"]
    items: Places = ["items"]


_VIEWS = {
    **dict.fromkeys(["page", "$pageview", "[Amplitude] Page Viewed"], "page_view"),
    **dict.fromkeys(["screen", "$screen", "[Amplitude] Screen Viewed"], "screen_view"),
}


class CollectorSettings(StreamSettings):
    columns: CollectorColumns = Field(default_factory=CollectorColumns)
    event_names: dict[Text, Text] = Field({}, validate_default=True)
    """The source's names of events, and GA4's for them. The usual names of views need no entry."""
    times_in: TimeZone = "UTC"
    """The zone of a time that names none."""

    @field_validator("event_names")
    @classmethod
    def _with_the_views(cls, names: dict[str, str]) -> dict[str, str]:
        return _VIEWS | names

    @property
    def layout(self) -> Layout:
        required = ("event_time", "event_name", "device_id")
        expected = (
            Expected(tuple(places), role in required, f"collector.columns.{role}")
            for role, places in self.columns
            if role in required or role in self.columns.model_fields_set
        )
        return Layout(tuple(expected), (*self.columns.arrived_at, *self.columns.event_time))


class FormatSettings(Block):
    """The part of a property's settings that says what its events look like."""

    format: Annotated[Format, BeforeValidator(lower_case)] = "ga4"
    table: TableId | None = None
    """Its table on BigQuery, as project.dataset.table. Not for GA4."""
    max_days_late: int = Field(7, ge=1, le=90)
    """An event that arrives more days than this after its date is set aside. Not for GA4."""
    max_days_early: int = Field(1, ge=1, le=7)
    """The same, for an event that is dated after its arrival."""
    sessions_by: SessionRule | None = None
    """The tracker's session id, or a gap of inactivity. By default id for GA4, else id_or_gap."""
    session_gap_minutes: int = Field(30, ge=1, le=720)
    """A longer pause starts a new session, where sessions go by the gap."""
    snowplow: SnowplowSettings = Field(default_factory=SnowplowSettings)
    collector: CollectorSettings = Field(default_factory=CollectorSettings)

    @model_validator(mode="after")
    def _keys_suit_the_format(self) -> Self:
        unread = set(get_args(Format)) - {self.format}
        unread |= set() if self.stream else {"table", "max_days_late", "max_days_early"}
        for key in sorted(unread & self.model_fields_set):
            raise ValueError(f"{key} is not for the format {self.format}. Check `format`.")
        return self

    @property
    def stream(self) -> StreamSettings | None:
        """None for GA4."""
        return getattr(self, self.format, None)

    @property
    def session_rule(self) -> dict[str, object]:
        by = self.sessions_by or ("id_or_gap" if self.stream else "id")
        return {"sessions_by": by, "session_gap_minutes": self.session_gap_minutes}
