"""Reads a user's CSV of source categories."""

import csv
import io
from collections.abc import Iterator

from latehits.errors import BadInput, suggestion
from latehits.settings.ga4 import SourceCategories

CATEGORIES = ("search", "social", "video", "shopping", "ai", "none")
_LARGEST_FILE = 2**20


def merged_seed(built_in: bytes, own: SourceCategories) -> bytes:
    """The seed with the user's rows, which win over the built-in ones."""
    try:
        if own.file.stat().st_size > _LARGEST_FILE:
            raise ValueError("it is over 1 MB. List only the sources that need a category.")
        added = _categories(own.file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise BadInput(f"Cannot read {own.file}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise BadInput(f"{own.file} is not UTF-8. Save it as 'CSV UTF-8'.") from None
    except (ValueError, csv.Error) as error:
        raise BadInput(f"{own.file}: {error}") from None
    merged = ({} if own.replace else _categories(built_in.decode())) | added
    seed = io.StringIO()
    csv.writer(seed, lineterminator="\n").writerows(
        [("source", "category"), *sorted(merged.items())]
    )
    return seed.getvalue().encode()


def _categories(text: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for line, source, written in _rows(text):
        # Google's list writes SOURCE_CATEGORY_SEARCH.
        category = written.removeprefix("source_category_")
        if not source:
            raise ValueError(f"line {line} has no source. Fill it in, or delete the line.")
        if source.startswith(("http://", "https://", "*")):
            raise ValueError(
                f"line {line}: {source} would match nothing. Write the domain alone, as"
                " example.com, which covers its subdomains."
            )
        if category not in CATEGORIES:
            raise ValueError(
                f"line {line}: {written!r} is no category. {suggestion(category, CATEGORIES)}"
            )
        if found.setdefault(source, category) != category:
            raise ValueError(f"line {line}: {source} is already {found[source]}. Keep one line.")
    if not found:
        raise ValueError("it lists no source. Add one, or remove source_categories.")
    return found


def _rows(text: str) -> Iterator[tuple[int, str, str]]:
    """Line, source and category of each row under the header, whose delimiter is the file's."""
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        rows = ([" ".join(cell.lower().split()) for cell in row] for row in reader)
        for row in rows:
            header = [cell.removeprefix("source_").removeprefix("source ") for cell in row]
            if {"source", "category"} <= set(header):
                for cells in filter(any, rows):
                    if cells != row:  # Two lists pasted together repeat the header.
                        named = dict(zip(header, cells, strict=False))
                        yield reader.line_num, named.get("source", ""), named.get("category", "")
                return
    raise ValueError("no line names the columns. Start the file with `source,category`.")
