"""Reads a user's CSV of source categories."""

from collections.abc import Sequence

from latehits.csv_files import Csv, Limit, parse_csv, read_csv
from latehits.errors import BadInput, suggestion
from latehits.project.custom_seeds import seed_of
from latehits.settings.ga4 import SourceCategories

CATEGORIES = ("search", "social", "video", "shopping", "ai", "none")
_COLUMNS = ("source", "category")
_LIMIT = Limit(2**20, "List only the sources that need a category.")


def merged_seed(built_in: bytes, own: SourceCategories) -> bytes:
    """The seed with the user's rows, which win over the built-in ones."""
    kept = {} if own.replace else _categories(parse_csv("The seed", built_in, _LIMIT))
    added = _categories(read_csv(own.file, _LIMIT, lambda cells: len(_positions(cells))))
    return seed_of([_COLUMNS, *sorted((kept | added).items())])


def _categories(table: Csv) -> dict[str, str]:
    positions = _positions(table.header)
    if len(positions) < len(_COLUMNS):
        raise BadInput(
            f"{table.name}: no line names the columns. Start the file with `source,category`."
        )
    found: dict[str, str] = {}
    for row in table.rows:
        source, written = (_plain(row.cell(each)) for each in positions)
        # Google's list writes SOURCE_CATEGORY_SEARCH.
        category = written.removeprefix("source_category_")
        if not source:
            raise table.fault(row, "it has no source. Fill it in, or delete the line.")
        if source.startswith(("http://", "https://", "*")):
            raise table.fault(
                row,
                f"{source} would match nothing. Write the domain alone, as example.com, which"
                " covers its subdomains.",
            )
        if category not in CATEGORIES:
            advice = suggestion(category, CATEGORIES)
            raise table.fault(row, f"{written!r} is no category. {advice}")
        if found.setdefault(source, category) != category:
            raise table.fault(row, f"{source} is already {found[source]}. Keep one line.")
    if not found:
        raise BadInput(f"{table.name} lists no source. Add one, or remove source_categories.")
    return found


def _positions(header: Sequence[str]) -> list[int]:
    names = [_plain(each).removeprefix("source_").removeprefix("source ") for each in header]
    return [names.index(each) for each in _COLUMNS if each in names]


def _plain(cell: str) -> str:
    return " ".join(cell.lower().split())
