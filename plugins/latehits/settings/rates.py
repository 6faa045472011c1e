"""Where exchange rates come from."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from latehits.settings.marts import Currency
from latehits.settings.spend import FileOrTable


class RatesSource(FileOrTable):
    from_currency: Currency | None = None
    """Where the rows name one currency: a rate is what one unit of this one costs in it."""
    to_currency: Currency | None = None
    """The other way round: a rate is what one unit of the row's currency costs in this one."""
    max_age_days: int = Field(7, ge=0, le=366)
    """A day with no rate takes the latest that is at most this much older."""

    @model_validator(mode="after")
    def _is_in_one_place(self) -> Self:
        if (self.file is None) == (self.table is None):
            raise ValueError("give exactly one of file and table.")
        return self


def _as_source(given: Any) -> Any:
    """A path alone stands for {file: path}."""
    return {"file": given} if isinstance(given, str) else given


Rates = Annotated[
    RatesSource | None, BeforeValidator(_as_source, json_schema_input_type=RatesSource | str | None)
]
