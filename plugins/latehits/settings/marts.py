"""The marts that answer analysts' questions: which are built, and by what rules."""

from collections import Counter
from typing import Annotated, Any, Literal

import yaml
from pydantic import AfterValidator, BeforeValidator, Field, field_validator

from latehits.resources import resource
from latehits.settings.base import Block, Days, Name, Pattern, Text, lower_case, matching

# They stand in the dbt project, because dbt run by hand needs them too.
_PROJECT = yaml.safe_load((resource("dbt") / "dbt_project.yml").read_bytes())
DEFAULTS: dict[str, Any] = _PROJECT["vars"]["latehits_defaults"]
TELEMETRY_DEFAULTS: dict[str, Any] = _PROJECT["vars"]["latehits_telemetry_defaults"]

Currency = Annotated[
    str, matching(r"[A-Za-z]{3}", "a three-letter code such as USD"), AfterValidator(str.upper)
]
Weekday = Annotated[Literal["sunday", "monday"], BeforeValidator(lower_case)]
ItemField = Annotated[
    Literal["item_id", "item_name", "item_variant", "item_brand", "item_category"],
    BeforeValidator(lower_case),
]


def listed(given: Any) -> Any:
    """One entry stands for a list of one."""
    return [given] if isinstance(given, str | int) else given


ItemKey = Annotated[
    list[ItemField], BeforeValidator(listed, json_schema_input_type=list[ItemField] | ItemField)
]


class Marts(Block):
    attribution: bool = DEFAULTS["marts"]["attribution"]
    funnels: bool = DEFAULTS["marts"]["funnels"]
    traffic: bool = DEFAULTS["marts"]["traffic"]
    active_users: bool = DEFAULTS["marts"]["active_users"]
    cohorts: bool = DEFAULTS["marts"]["cohorts"]
    items: bool = DEFAULTS["marts"]["items"]
    campaigns: bool = DEFAULTS["marts"]["campaigns"]
    metrics: bool = DEFAULTS["marts"]["metrics"]
    """The semantic models and metrics, and their calendar dim_dates."""
    tracking: bool = DEFAULTS["marts"]["tracking"]
    """The catalogue of events and params, and the tests that read it."""
    user_exports: bool = DEFAULTS["marts"]["user_exports"]
    """Load the users_ and pseudonymous_users_ shards that lie beside the events."""


class Attribution(Block):
    days: Days = DEFAULTS["attribution"]["days"]
    """How many dates before a conversion's own a session counts as a touch."""
    half_life_days: float = Field(DEFAULTS["attribution"]["half_life_days"], ge=0.01, le=730)
    """The age at which a touch has half the time-decay weight."""
    credit_direct: bool = DEFAULTS["attribution"]["credit_direct"]
    """Credit Direct sessions like any other. Otherwise only where the whole path is Direct."""


class Step(Block):
    event: Name
    """Case matters."""
    page: Pattern | None = None
    """A pattern for the event's whole page path, ignoring case."""
    name: Text | None = None
    """By default, `event`."""


def _as_step(given: Any) -> Any:
    return given if isinstance(given, dict | Step) else {"event": given}


class Funnel(Block):
    name: Text
    steps: list[Annotated[Step, BeforeValidator(_as_step, json_schema_input_type=Step | str)]] = (
        Field(min_length=2, max_length=20)
    )
    """Within one session. A step is an event's name, or {event, page, name}."""
    order: Annotated[Literal["given", "any"], BeforeValidator(lower_case)] = "given"
    """With any, a session counts at a step if it did that step and those before it, whenever."""
    tolerance_seconds: float = Field(DEFAULTS["funnels"][0]["tolerance_seconds"], ge=0, le=3600)
    """A step may be stamped this long before the one that it follows."""


class MartRules(Block):
    marts: Marts = Field(default_factory=Marts)
    """Switches each group of marts on or off. One that is off costs nothing."""
    attribution: Attribution = Field(default_factory=Attribution)
    funnels: list[Funnel] = Field(DEFAULTS["funnels"], max_length=20, validate_default=True)
    """The funnels of fct_funnel_daily. A list replaces the default."""
    week_starts_on: Weekday = DEFAULTS["week_starts_on"]
    """For active users and cohorts."""
    item_key: ItemKey = Field(DEFAULTS["item_key"], min_length=1)
    """The fields that make two items the same in fct_item_daily."""
    currency: Currency = DEFAULTS["currency"]
    """The reporting currency: that of each `_base` column, and of amounts that name none."""

    @field_validator("funnels")
    @classmethod
    def _named_once(cls, funnels: list[Funnel]) -> list[Funnel]:
        if not funnels:
            raise ValueError("is empty. To build none, write marts: {funnels: false}.")
        [(name, times)] = Counter(each.name for each in funnels).most_common(1)
        if times > 1:
            raise ValueError(f"the funnel {name} is listed {times} times. Rename one.")
        return funnels
