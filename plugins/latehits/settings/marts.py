"""The marts that answer analysts' questions: which are built, and by what rules."""

from collections import Counter
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, field_validator

from latehits.settings.base import Block, Days, Name, Pattern, Text, lower_case, matching

Currency = Annotated[
    str, matching(r"[A-Za-z]{3}", "a three-letter code such as USD"), AfterValidator(str.upper)
]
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
    attribution: bool = True
    funnels: bool = True
    traffic: bool = True
    active_users: bool = True
    cohorts: bool = True
    items: bool = True
    campaigns: bool = True
    user_exports: bool = False
    """Load the users_ and pseudonymous_users_ shards that lie beside the events."""


class Attribution(Block):
    days: Days = 30
    """How many dates before a conversion's own a session counts as a touch."""
    half_life_days: float = Field(7, ge=0.01, le=730)
    """The age at which a touch has half the time-decay weight."""
    credit_direct: bool = False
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
    tolerance_seconds: float = Field(1, ge=0, le=3600)
    """A step may be stamped this long before the one that it follows."""


_CHECKOUT = ("view_item", "add_to_cart", "begin_checkout", "purchase")


class MartRules(Block):
    marts: Marts = Field(default_factory=Marts)
    """Switches each group of marts on or off. One that is off costs nothing."""
    attribution: Attribution = Field(default_factory=Attribution)
    funnels: list[Funnel] = Field(
        [Funnel(name="checkout", steps=[Step(event=each) for each in _CHECKOUT])], max_length=20
    )
    """The funnels of fct_funnel_daily. A list replaces the default."""
    week_starts_on: Annotated[Literal["sunday", "monday"], BeforeValidator(lower_case)] = "sunday"
    """For active users and cohorts."""
    item_key: ItemKey = Field(["item_id"], min_length=1)
    """The fields that make two items the same in fct_item_daily."""
    currency: Currency = "USD"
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
