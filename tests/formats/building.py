"""A site with every format side by side. Tests share its settings, so it is compiled once."""

import json

from tests.formats import cases, rows
from tests.support.site import Site

# The same Snowplow events, stored in each way.
WRITERS = {"parquet": rows.write_parquet, "json": rows.write_json, "tsv": rows.write_tsv}


def mixed_site(folder):
    properties = [
        {"id": "ga4", "sessions_by": "id_or_gap"},
        {"id": "own", "export": "own", **cases.COLLECTOR},
        *({"id": name, "export": name, **cases.SNOWPLOW} for name in WRITERS),
    ]
    for name in ("own", *WRITERS):
        (folder / name).mkdir(parents=True, exist_ok=True)
    (folder / "rates.csv").write_text("Date,USD\n2024-03-01,1.25\n")
    return Site(folder, ga4={"properties": properties, "rates": "rates.csv", **cases.RULES})


def write_hits(site, hits, name="hits.json"):
    lines = (json.dumps(hit, default=str) + "\n" for hit in hits)
    (site.folder / "own" / name).write_text("".join(lines))
