"""Where ad spend comes from."""

from collections.abc import Sequence
from itertools import combinations
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from latehits.errors import suggestion
from latehits.settings.base import Block, Location, Text, matching
from latehits.settings.marts import Currency, listed

SpendField = Literal[
    "date", "source", "medium", "campaign", "campaign_id", "account", "cost", "currency", "clicks",
    "impressions",
]  # fmt: skip
_PROJECT = r"(?:[a-z][a-z0-9.:-]*\.)?"
TableName = Annotated[
    str, matching(rf"{_PROJECT}\w+\.[\w-]+", "dataset.table, or project.dataset.table")
]


CustomerId = Annotated[
    str,
    matching(r"[0-9]{3}-?[0-9]{3}-?[0-9]{4}", "ten digits, such as 123-456-7890"),
    AfterValidator(lambda text: text.replace("-", "")),
]


class GoogleAds(Block):
    dataset: Annotated[str, matching(rf"{_PROJECT}\w+", "dataset, or project.dataset")]
    """Where the BigQuery transfer writes."""
    customer_id: CustomerId
    """The one that its tables are named after."""
    accounts: Annotated[
        list[CustomerId], BeforeValidator(listed, json_schema_input_type=list[str] | str)
    ] = []
    """Of a manager account's clients, those that advertise this property."""


class FileOrTable(Block):
    file: Location | None = None
    """A CSV file. For spend, also a folder of them."""
    table: TableName | None = None
    """A table or a view in the warehouse."""
    date_order: Literal["day_first", "month_first"] | None = None
    """For a file whose dates, such as 01/02/2024, do not tell."""
    decimal_mark: Literal[".", ","] | None = None
    """For a file whose amounts, such as 1,234, do not tell."""


class SpendSource(FileOrTable):
    google_ads: GoogleAds | None = None
    property: str | None = None
    """The id of the property that it advertises. Needed where there are several."""
    source: Text | None = None
    """The utm_source of rows that name none."""
    medium: Text | None = None
    """The utm_medium of rows that name none."""
    currency: Currency | None = None
    """That of rows that name none. By default, ga4.currency."""
    columns: dict[SpendField, Text] = {}
    """The names of columns that are not found by their usual ones."""

    @model_validator(mode="after")
    def _is_in_one_place(self) -> Self:
        if sum(each is not None for each in (self.file, self.table, self.google_ads)) != 1:
            raise ValueError("give each entry exactly one of file, table and google_ads.")
        return self


def _as_entries(given: Any) -> Any:
    """A path alone stands for {file: path}, and one entry for a list of one."""
    entries = [given] if isinstance(given, str | dict) else given
    if not isinstance(entries, list):
        return entries
    return [{"file": each} if isinstance(each, str) else each for each in entries]


Spend = Annotated[
    list[SpendSource],
    BeforeValidator(
        _as_entries, json_schema_input_type=list[SpendSource | str] | SpendSource | str
    ),
]


def check_owners(spend: Sequence[SpendSource], property_ids: Sequence[str]) -> None:
    """Each entry counts once, for one property."""
    for each in spend:
        if each.property is None and len(property_ids) > 1:
            raise ValueError("there are several properties. Give each entry of spend a `property`.")
        if each.property not in (None, *property_ids):
            advice = suggestion(str(each.property), property_ids)
            raise ValueError(f"spend names {each.property!r}, which is no property. {advice}")
    if any(_overlap(*pair) for pair in combinations(spend, 2)):
        raise ValueError("spend lists one place twice, which would double its cost. Remove one.")


def _overlap(one: SpendSource, other: SpendSource) -> bool:
    if one.property and other.property and one.property != other.property:
        return False
    if (ours := one.google_ads) and (theirs := other.google_ads):
        is_shared = not (ours.accounts and theirs.accounts) or {*ours.accounts} & {*theirs.accounts}
        transfers = {(each.dataset, each.customer_id) for each in (ours, theirs)}
        return len(transfers) == 1 and bool(is_shared)
    return (one.file, one.table) == (other.file, other.table)
