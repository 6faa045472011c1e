"""Turns a CSV, as people save it, into the one form that dbt reads as a seed."""

import csv
import io
import re

from latehits.errors import BadInput

# Beyond this, dbt no longer notices that a seed has changed.
_LARGEST_SEED = 2**20
_DECIMAL_COMMA = re.compile(r"-?[0-9.]+,[0-9]+")


def as_seed(name: str, content: bytes) -> bytes:
    seed = io.StringIO()
    try:
        if len(content) < _LARGEST_SEED:
            csv.writer(seed, lineterminator="\n").writerows(_table(content.decode("utf-8-sig")))
    except UnicodeDecodeError:
        raise BadInput(f"custom_models: {name} is not UTF-8. Save it as 'CSV UTF-8'.") from None
    except (ValueError, csv.Error) as error:
        raise BadInput(f"custom_models: {name}: {error}") from None
    written = seed.getvalue().encode()
    if max(len(content), len(written)) >= _LARGEST_SEED:
        raise BadInput(
            f"custom_models: {name} is over 1 MB, too much for a seed. Load it into a table, and"
            " read that with source()."
        )
    return written


def _table(text: str) -> list[list[str]]:
    text = re.sub(r'\A"?sep=."?\s*\n', "\n", text)  # Excel's hint.
    first = next((line for line in text.splitlines() if line.strip(",;\t| ")), "")
    delimiter = max(",;\t|", key=lambda each: len(next(csv.reader([first], delimiter=each))))
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    rows = [(line, cells) for line, cells in rows if any(cells)]
    if not rows:
        raise ValueError("it is empty. Give it a line of column names, or delete it.")
    (_, header), *body = rows
    named = [position for position, column in enumerate(header) if column]
    if len({header[position].lower() for position in named}) < len(named):
        raise ValueError("two columns have one name. Rename one.")
    table = [[header[position] for position in named]]
    for line, cells in body:
        if cells == header:  # Two lists pasted together.
            continue
        if any(cell for position, cell in enumerate(cells) if position not in named):
            raise ValueError(
                f"line {line} has a value under no column name. Start the file with the names, and"
                f" put quotes around a value that holds {delimiter!r}."
            )
        if number := next(filter(_DECIMAL_COMMA.fullmatch, cells), None):
            raise ValueError(
                f"line {line}: the comma in {number} can be read in two ways. Write numbers as"
                " 1234.5."
            )
        table.append([cells[position] if position < len(cells) else "" for position in named])
    return table
