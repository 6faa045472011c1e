"""Snowplow's and a collector's tables on the stand-in, beside the same rows on DuckDB."""

from datetime import UTC

import pytest

from tests.formats import cases
from tests.formats.building import write_hits
from tests.formats.rows import loaded_table, table_of, write_parquet
from tests.models.building import at, on
from tests.support.events import page_view, write_days
from tests.support.site import Site

from . import rules
from .engines import bigquery_tables, copy_shards, differences, duckdb_tables
from .path_support import site_on
from .standin.arrow import table_from_arrow

PROPERTIES = [
    {"id": "ga4", "sessions_by": "id_or_gap"},
    {"id": "snow", "export": "snow", "table": "acme.analytics.snow", **cases.SNOWPLOW},
    {"id": "own", "export": "own", "table": "acme.analytics.own", **cases.COLLECTOR},
]


@pytest.mark.slow
def test_both_engines_agree_and_every_job_keeps_the_rules(standin, tmp_path, monkeypatch):
    site = Site(tmp_path, ga4={"properties": PROPERTIES, **cases.RULES})
    (tmp_path / "own").mkdir()
    # A partitioning column is a timestamp, so the file must name the zone too.
    zoned = [r | {"arrived_at": r["arrived_at"].replace(tzinfo=UTC)} for r in cases.COLLECTOR_ROWS]
    write_hits(site, zoned)
    write_parquet(tmp_path / "snow", cases.SNOWPLOW_ROWS)
    write_days(site.export, [page_view(at(day), session=None) for day in (2, 3)])
    copy_shards(site.export, standin)
    snowplow = loaded_table(cases.SNOWPLOW_ROWS)
    # As the new loader partitions it.
    snowplow = snowplow.append_column("load_tstamp", snowplow["collector_tstamp"])
    standin.catalog.create(table_from_arrow("acme.analytics.snow", snowplow, "load_tstamp"))
    hits = table_of(cases.COLLECTOR_ROWS)
    standin.catalog.create(table_from_arrow("acme.analytics.own", hits, "arrived_at"))

    ga4 = {"properties": PROPERTIES, **cases.RULES}
    google = site_on(standin, monkeypatch, tmp_path / "google", ga4=ga4)
    # The second batch brings the late rows, and reads drafts beside what is published.
    google.reprocess(on(1), on(5), batch_days=3)
    site.reprocess(on(1), on(5))

    built, embedded = bigquery_tables(standin), duckdb_tables(site.warehouse)
    assert len(built["stg_arrivals__events"]) == len(cases.SNOWPLOW_ROWS) + len(
        cases.COLLECTOR_ROWS
    )
    found = differences(built, embedded)
    # Each engine spells the JSON of products in its own way.
    for cells in found.pop("stg_snowplow__arrivals", {}).values():
        assert {column for column, _ in cells} <= {"items_json"}
    assert found == {}
    assert rules.refused(standin.jobs) == []
    assert rules.too_complex(standin.jobs) == []
    assert rules.unpruned(standin.jobs) == []
