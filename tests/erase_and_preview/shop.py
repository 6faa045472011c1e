"""Four days of a shop, small enough to count by eye."""

import duckdb

from tests.cli.calling import latehits
from tests.models.building import at
from tests.support.events import event, item, page_view, purchase

ANN, PHONE, LAPTOP = "ann-secret", "phone-secret", "laptop-secret"
FROM_BING = "/?utm_source=bing&utm_medium=organic"
FROM_PAPER = "/?utm_source=paper&utm_medium=qr"

ANNS = [
    *[page_view(at(1), FROM_BING, device=PHONE, session=1)] * 2,
    page_view(at(2), device=PHONE, session=2, user=ANN),
    purchase(at(2, "10:05"), "t1", 70.0, items=[item("a", 70.0)], device=PHONE, session=2),
    page_view(at(3), device=LAPTOP, session=3, user=ANN),
    # Only her user id finds this one.
    event("sign_up", at(3), device=None, session=None, user=ANN),
]
OTHERS = [
    page_view(at(1), FROM_PAPER, device="bobs", session=1),
    event("begin_checkout", at(1, "10:01"), device="bobs", session=1),
    page_view(at(2), FROM_BING, device="cys", session=2),
    page_view(at(3), device="bobs", session=3, user="bob"),
    # A repeat of her purchase, which a warning stores, and which counts once hers is gone.
    purchase(at(4), "t1", 30.0, device="bobs", session=4),
]
ROWS = ANNS + OTHERS


def call(site, *arguments):
    return latehits(*arguments, "--config", site.config)


def everything(path):
    """Every table of every schema, the ledger's too, as sorted text."""
    with duckdb.connect(path, read_only=True) as db:
        names = db.sql(
            "select table_schema || '.' || table_name from information_schema.tables"
        ).fetchall()
        return {
            name: sorted(row for (row,) in db.sql(f"select to_json(t) from {name} as t").fetchall())
            for (name,) in names
        }


def holders(path, word):
    return {name for name, rows in everything(path).items() if any(word in row for row in rows)}
