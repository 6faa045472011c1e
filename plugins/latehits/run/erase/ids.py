"""The ids to erase, as people type them or save them in a CSV. No message here quotes one."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from latehits.errors import BadInput

# A query gets them all in one request, which BigQuery limits to 10 MB.
MOST_IDS = 100_000
_LARGEST_FILE = 5_000_000
_KIND_OF_COLUMN = {
    "userid": "user",
    "deviceid": "device",
    "userpseudoid": "device",
    "pseudouserid": "device",
}
_NO_ID = {"", "null", "none", "nan", "n/a", "#n/a", "undefined", "(not set)", "```"}
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[Ee]\+\d+")
# How a spreadsheet is told to leave digits alone.
_AS_TEXT = re.compile(r'="(.*)"')


class Id(NamedTuple):
    # user, device, or anonymous: a device's rows that name no user.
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
    return value


def _read(file: Path) -> Iterator[Id]:
    try:
        with file.open("rb") as opened:
            content = opened.read(_LARGEST_FILE + 1)
        if len(content) > _LARGEST_FILE:
            raise BadInput(f"{file} is over 5 MB. Keep only its ids, or split it.")
        yield from _ids_in(content.decode("utf-8-sig"), file)
    except OSError as error:
        raise BadInput(f"Cannot read {file}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise BadInput(f"{file} is not UTF-8 text. Save it as 'CSV UTF-8'.") from None
    except csv.Error as error:
        raise BadInput(f"{file} is no well-formed CSV: {error}. Check its quotes.") from None


def _ids_in(text: str, file: Path) -> Iterator[Id]:
    """Each with its kind. Titles above the column names, and other columns, are passed over."""
    lines = io.StringIO(text, newline=None).readlines()
    start, delimiter, names = _header(lines, file)
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        where = f"Line {start + reader.line_num} of {file}"
        if _names(cells) == names:  # As where two files were joined.
            continue
        # A quote that is never closed swallows the ids after it.
        if any(cell.count("\n") and cell.endswith("\n") for cell in cells):
            raise BadInput(f"{where} ends inside a quote. Close or remove the quote.")
        if any(cell.strip() for cell in cells[len(names) :]):
            raise BadInput(f"{where} has more cells than there are column names. Check it.")
        row = [(name, cell.strip()) for name, cell in zip(names, cells, strict=False)]
        for name, cell in row:
            kind = _KIND_OF_COLUMN.get(name)
            if name == "id" and "kind" in names:
                kind = dict(row).get("kind", "").lower()
            value = match[1] if (match := _AS_TEXT.fullmatch(cell)) else cell
            if kind is None or value.lower() in _NO_ID:
                continue
            if kind not in ("user", "device", "anonymous"):
                raise BadInput(f"{where} has a kind other than user or device. Correct it.")
            # In an export of the list itself, an id with no property is of every property.
            owner = dict(row).get("propertyid") or (
                "" if name == "id" and "erasedat" in names else None
            )
            yield Id(kind, _checked(value, where), owner)


def _header(lines: list[str], file: Path) -> tuple[int, str, list[str]]:
    """The number of the line that names the columns, its delimiter, and those names."""
    if not lines:
        raise BadInput(f"{file} is empty. Check the file.")
    for number, line in enumerate(lines[:50], 1):
        splits = {
            each: _names(next(csv.reader([line], delimiter=each, skipinitialspace=True), []))
            for each in ",;\t|"
        }
        for delimiter, names in sorted(splits.items(), key=lambda each: -len(each[1])):
            if _KIND_OF_COLUMN.keys() & names or {"kind", "id"} <= set(names):
                return number, delimiter, names
    raise BadInput(
        f"{file} does not say whether its ids are of users or of devices. Put a line of column"
        " names first: user_id, device_id, or both."
    )


def _names(cells: Iterable[str]) -> list[str]:
    return [re.sub(r"[\s_\ufeff-]", "", cell.lower()) for cell in cells]
