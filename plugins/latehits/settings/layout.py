"""What a format expects of the columns of its source."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple, Protocol, runtime_checkable

_MOST_COLUMNS_NAMED = 20


class Expected(NamedTuple):
    # Columns, or paths into their JSON, of which one will do.
    places: tuple[str, ...]
    is_required: bool
    # The setting that names it, if any does.
    setting: str = ""


def located(place: str, columns: Collection[str]) -> tuple[str, list[str]] | None:
    """The column that holds a place, and the keys that lead to it. A name may hold dots itself."""
    known = {name.lower() for name in columns}
    column, *keys = [place] if place.lower() in known else place.split(".")
    return (column, keys) if column.lower() in known else None


@dataclass(frozen=True)
class Layout:
    expected: tuple[Expected, ...]
    # In a file, a row arrived at the first of these that holds a time.
    arrival_columns: tuple[str, ...]
    # The fields of a tab-separated file that has no header, where the format has such files.
    headerless_fields: tuple[str, ...] = ()

    def lacking(self, present: Collection[str], *, only_required: bool = False) -> str:
        """What to say of a source with these columns, after its name. Empty if it lacks none."""
        missing = [
            " or ".join(each.places) + (f" ({each.setting})" if each.setting else "")
            for each in self.expected
            if each.is_required or not only_required
            if not any(located(place, present) for place in each.places)
        ]
        if not missing:
            return ""
        some = ", ".join(name[:40] for name in sorted(present)[:_MOST_COLUMNS_NAMED])
        more = ", ..." * (len(present) > _MOST_COLUMNS_NAMED)
        return (
            f"has no column {', '.join(missing)}. It has {some}{more}."
            " Check the property's format and the names of its columns."
        )


@runtime_checkable
class HasLayout(Protocol):
    """A source whose columns differ from one owner to the next."""

    @property
    def name(self) -> str: ...

    @property
    def layout(self) -> Layout: ...

    def columns(self) -> set[str]: ...
