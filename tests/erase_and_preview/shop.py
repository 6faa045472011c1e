"""Four days of a shop, small enough to count by eye."""

import json

import duckdb

from tests.models.building import at
from tests.support.events import event, item, page_view, purchase, write_days
from tests.support.site import NO_MARTS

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
# Of days before and after the events.
USER_EXPORTS = {
    "users_20240227.json": ("user_id", [ANN, "bob"]),
    "pseudonymous_users_20240306.json": ("pseudo_user_id", [PHONE, "cys"]),
}
GA4 = {"marts": NO_MARTS | {"user_exports": True}}
CHANGED = GA4 | {
    "conversion_events": ["purchase", "begin_checkout", "begin_chekout"],
    "channel_rules": [
        {"channel": "Print", "when": {"medium": "qr"}},
        {"channel": "Engines", "when": {"source_category": "search", "campaign": "none such"}},
    ],
    "bot_rules": {"add": [{"browser": "Chrom"}]},
    "internal_rules": [{"event_name": "begin_checkout"}],
}
# They alone count what a shard held.
COUNTING = ("stg_ga4__events", "int_ga4__daily_counts")


def write_export(folder, rows):
    """With the user exports of those who have rows. Returns the first and the last day."""
    for name, (column, ids) in USER_EXPORTS.items():
        lines = [json.dumps({column: each}) for each in ids if repr(each) in repr(rows)]
        (folder / name).write_text("\n".join(lines))
    return write_days(folder, rows)


def without_counts(site):
    return {name: rows for name, rows in site.tables().items() if name not in COUNTING}


def everything(path):
    """Every table of every schema, the ledger's too, as sorted text."""
    with duckdb.connect(path, read_only=True) as db:
        names = db.sql(
            "select table_schema || '.' || table_name from information_schema.tables"
            " where table_name != 'journal'"
        ).fetchall()
        return {
            name: sorted(row for (row,) in db.sql(f"select to_json(t) from {name} as t").fetchall())
            for (name,) in names
        }


def holders(path, word):
    return {name for name, rows in everything(path).items() if any(word in row for row in rows)}
