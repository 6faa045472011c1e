"""The ids to erase, as people type them or save them in a CSV. No message here quotes one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from latehits.csv_files import Limit, read_csv
from latehits.errors import BadInput

# `anonymous` stands for a device's rows that name no user.
KINDS = ("user", "device", "anonymous")
# A query gets them all in one request, which BigQuery limits to 10 MB.
MOST_IDS = 100_000
_LIMIT = Limit(5_000_000, "Keep only its ids, or split it.")
_KIND_OF_COLUMN = {
    "userid": "user",
    "deviceid": "device",
    "userpseudoid": "device",
    "pseudouserid": "device",
}
_NO_ID = {"", "null", "none", "nan", "n/a", "#n/a", "undefined", "(not set)", "```"}
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[Ee]\+\d+")
_DECIMAL_COMMA = re.compile(r"\d+,\d+")
# How a spreadsheet is told to leave digits alone.
_AS_TEXT = re.compile(r'="(.*)"')


class Id(NamedTuple):
    kind: str
    value: str
    # Empty for every property. None leaves it to where the id is found.
    property_id: str | None = None

    def __repr__(self) -> str:
        return f"Id({self.kind})"


def given_ids(
    users: Iterable[str], devices: Iterable[str], file: Path | None, property_id: str | None
) -> set[Id]:
    ids = {Id("user", _checked(each, "A --user-id")) for each in users}
    ids |= {Id("device", _checked(each, "A --device-id")) for each in devices}
    ids |= set(_read(file)) if file else set()
    if not ids and file:
        raise BadInput(f"{file} has no id below its column names. Check the file.")
    if not ids:
        raise BadInput("Say whom to erase, with --user-id, --device-id or --file.")
    if len(ids) > MOST_IDS:
        raise BadInput(f"{len(ids):,} ids are over the limit of {MOST_IDS:,}. Split the list.")
    return {e._replace(property_id=property_id) if e.property_id is None else e for e in ids}


def _checked(text: str, where: str) -> str:
    value = text.strip()
    if not value:
        raise BadInput(f"{where} is empty. Give the id as the tables have it.")
    if not value.isprintable():
        raise BadInput(f"{where} has a line break or an invisible character in it. Remove that.")
    if _ROUNDED.fullmatch(value):
        raise BadInput(
            f"{where} is a number that a spreadsheet has rounded, like 1.23E+15, so its digits are"
            " lost. Import the column as text, and save the list again."
        )
    if _DECIMAL_COMMA.fullmatch(value):
        raise BadInput(
            f"{where} is a number with a decimal comma, as a spreadsheet makes of a device id."
            " Import the column as text, and save the list again."
        )
    return value


def _read(file: Path) -> Iterator[Id]:
    """Titles above the column names, and other columns, are passed over."""
    table = read_csv(file, _LIMIT, lambda cells: len(_id_columns(_names(cells))))
    names = _names(table.header)
    if not (columns := _id_columns(names)):
        raise BadInput(
            f"{file} does not say whether its ids are of users or of devices. Put a line of column"
            " names first: user_id, device_id, or both."
        )
    for row in table.rows:
        cells = [m[1] if (m := _AS_TEXT.fullmatch(cell)) else cell for cell in row.cells]
        named = dict(zip(names, cells, strict=False))
        # In an export of the list itself, an id with no property is of every property.
        owner = named.get("propertyid") or ("" if "erasedat" in names else None)
        for name, value in zip(names, cells, strict=False):
            if name in columns and value.lower() not in _NO_ID:
                kind = _KIND_OF_COLUMN.get(name) or named.get("kind", "").lower()
                if kind not in KINDS:
                    raise table.fault(row, "its kind is neither user nor device. Correct it.")
                yield Id(kind, _checked(value, f"{file}, line {row.line}: an id"), owner)


def _id_columns(names: Sequence[str]) -> set[str]:
    return {*names} & {*_KIND_OF_COLUMN, *["id"] * ("kind" in names)}


def _names(cells: Iterable[str]) -> list[str]:
    return [re.sub(r"[\s_-]", "", cell.lower()) for cell in cells]
